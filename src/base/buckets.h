#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace gromov {

/// Items by a number below `count`, as a sparse matrix holds its rows.
template <class Item>
class Buckets {
 public:
  Buckets() = default;
  /// for_each(add) calls add(bucket, item) for each item, and is called twice.
  Buckets(std::size_t count, auto for_each) : first_(count + 1) {
    for_each([&](int bucket, const Item&) { ++first_[bucket]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    items_.resize(first_.back());
    for_each([&](int bucket, const Item& item) { items_[--first_[bucket]] = item; });
  }

  /// In the reverse of the order in which they were added.
  std::span<const Item> of(int bucket) const {
    return {items_.data() + first_[bucket], items_.data() + first_[bucket + 1]};
  }

 private:
  std::vector<std::size_t> first_;
  std::vector<Item> items_;
};

}  // namespace gromov
