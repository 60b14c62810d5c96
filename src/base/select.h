#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>

#include "base/random.h"

namespace gromov {

/// Moves the `count` items with the least keys to the front, in linear time if the keys differ.
/// Unlike std::nth_element, it leaves both parts in the same order with every standard library.
template <class Item, class Key = std::identity>
void move_least_to_front(std::span<Item> items, std::size_t count, Key key = {}) {
  Random random(0);
  while (count > 0 && count < items.size()) {
    std::swap(items[random.below(static_cast<int>(items.size()))], items.back());
    const auto pivot = std::invoke(key, items.back());
    std::size_t less = 0;
    for (Item& item : items.first(items.size() - 1)) {
      const bool is_less = std::invoke(key, item) < pivot;
      std::swap(item, items[less]);
      less += is_less;
    }
    std::swap(items[less], items.back());
    if (count <= less) {
      items = items.first(less);
    } else {
      items = items.subspan(less + 1);
      count -= less + 1;
    }
  }
}

}  // namespace gromov
