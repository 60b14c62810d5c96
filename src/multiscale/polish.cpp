#include "multiscale/polish.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/select.h"
#include "multiscale/points.h"

namespace gromov::multiscale {
namespace {

struct PlacedEntry : SidePart {
  float position;
  int index;  ///< In the plan.

  auto key() const { return std::tuple(position, part, index); }
};

/// Cuts across the longest of a few lines between random entries, at a random place near the
/// middle, so that no two passes have the same seams.
int cut_at_random(std::span<PlacedEntry> entries, const LinearCost& cost, int most, Random random) {
  constexpr int kLines = 3;
  const auto size = static_cast<int>(entries.size());
  std::vector<float> direction;
  float longest = 0;
  for (int line = 0; line < kLines; ++line) {
    const PlacedEntry from = entries[random.below(size)];
    const PlacedEntry to = entries[random.below(size)];
    std::vector<float> step = cost.direction(from, to);
    const float length = cost.position(to, step) - cost.position(from, step);
    if (line > 0 && length <= longest) continue;
    longest = length;
    direction = std::move(step);
  }
  for (PlacedEntry& entry : entries) entry.position = cost.position(entry, direction);
  checkpoint();
  const int least = size <= 2 * most ? std::max(size - most, size / 3) : size / 3;
  const int cut = least + random.below(size - 2 * least + 1);
  move_least_to_front(entries, cut, &PlacedEntry::key);
  return cut;
}

}  // namespace

Plan polish(const Plan& plan, int side, const LinearCost& cost, int block_size, Strays strays,
            Random& random, Threads threads) {
  Plan polished;
  std::vector<PlacedEntry> entries;
  entries.reserve(plan.size());
  for (int k = 0; k < std::ssize(plan); ++k) {
    const int own = part_of(plan[k], side) == kNoPart ? 1 - side : side;
    // Only where both sides have unmatched mass can a block exchange a whole match for another.
    if (own == side || cost.level().unmatched[side] > 0) {
      entries.push_back({{own, part_of(plan[k], own)}, 0, k});
    } else {
      polished.push_back(plan[k]);
    }
  }
  if (entries.empty()) return polished;
  const auto size = static_cast<int>(entries.size());
  const double entries_per_part = static_cast<double>(plan.size()) / cost.level().size();
  const auto most = static_cast<int>(block_size * std::clamp(entries_per_part, 1.0, 2.0));
  const std::uint64_t seed = random.bits();
  // A block has over most / 4 entries, so no two begin in the same stretch of that many.
  const int stretch = most / 4;
  std::vector<Plan> solved(size / stretch + 1);
  split_recursively(size, threads.worth(1e4 * size), [&](int begin, int end) {
    const std::span group(entries.begin() + begin, entries.begin() + end);
    if (end - begin > most) {
      return begin +
             cut_at_random(group, cost, most, Random(extend_hash(extend_hash(seed, begin), end)));
    }
    Plan block;
    for (const PlacedEntry& entry : group) block.push_back(plan[entry.index]);
    solved[begin / stretch] = solve_block(block, cost, strays);
    return end;
  });
  polished.reserve(plan.size());
  for (const Plan& block : solved) polished.insert(polished.end(), block.begin(), block.end());
  return polished;
}

}  // namespace gromov::multiscale
