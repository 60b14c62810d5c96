#include "multiscale/polish.h"

#include <algorithm>
#include <compare>
#include <utility>

#include "multiscale/points.h"

namespace gromov::multiscale {
namespace {

struct PlacedEntry {
  float position;
  int part;
  int index;  ///< In the plan.

  auto operator<=>(const PlacedEntry&) const = default;
};

/// Cuts across the longest of a few lines between random entries, at a random place near the
/// middle, so that no two passes have the same seams.
int cut_at_random(std::span<PlacedEntry> entries, int side, const LinearCost& cost, int most,
                  Random random) {
  constexpr int kLines = 3;
  const auto size = static_cast<int>(entries.size());
  std::vector<float> direction;
  float longest = 0;
  for (int line = 0; line < kLines; ++line) {
    const int from = entries[random.below(size)].part;
    const int to = entries[random.below(size)].part;
    std::vector<float> step = cost.direction(side, from, to);
    const float length = cost.position(side, to, step) - cost.position(side, from, step);
    if (line > 0 && length <= longest) continue;
    longest = length;
    direction = std::move(step);
  }
  for (PlacedEntry& entry : entries) entry.position = cost.position(side, entry.part, direction);
  checkpoint();
  const int least = size <= 2 * most ? std::max(size - most, size / 3) : size / 3;
  const int cut = least + random.below(size - 2 * least + 1);
  std::ranges::nth_element(entries, entries.begin() + cut);
  return cut;
}

}  // namespace

Plan polish(const Plan& plan, int side, const LinearCost& cost, int block_size, Strays strays,
            Random& random, Threads threads) {
  Plan polished;
  std::vector<PlacedEntry> entries;
  entries.reserve(plan.size());
  for (int k = 0; k < std::ssize(plan); ++k) {
    const int part = part_of(plan[k], side);
    if (part == kNoPart) {
      polished.push_back(plan[k]);
    } else {
      entries.push_back({0, part, k});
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
      return begin + cut_at_random(group, side, cost, most,
                                   Random(extend_hash(extend_hash(seed, begin), end)));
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
