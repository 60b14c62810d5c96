#include "solve/levels/polish.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/select.h"
#include "geometry/float_points.h"

namespace gromov::multiscale {
namespace {

struct PlacedEntry : SidePart {
  float position;
  int index;  ///< In the plan.

  auto key() const { return std::tuple(position, part, index); }
};

/// Cuts across the longest of a few lines between random entries, at a random place near the
/// middle, so that no two passes have the same seams.
int cut_at_random(std::span<PlacedEntry> entries, const LinearCost& cost, int most, double blur,
                  Random random) {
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
  // Uniform noise with `blur` as its standard deviation, in the root of the cost's unit.
  const double reach = blur * std::sqrt(12 * std::max(longest, 1e-30F));
  for (PlacedEntry& entry : entries) {
    entry.position = cost.position(entry, direction);
    if (blur > 0) entry.position += static_cast<float>(reach * random.uniform());
  }
  checkpoint();
  const int least = size <= 2 * most ? std::max(size - most, size / 3) : size / 3;
  const int cut = least + random.below(size - 2 * least + 1);
  move_least_to_front(entries, cut, &PlacedEntry::key);
  return cut;
}

}  // namespace

std::vector<Plan> blocks_of(const Plan& plan, int side, const LinearCost& cost, int block_size,
                            double blur, Random& random, Threads threads) {
  std::vector<PlacedEntry> entries;
  entries.reserve(plan.size());
  for (int k = 0; k < std::ssize(plan); ++k) {
    const int own = part_of(plan[k], side) == kNoPart ? 1 - side : side;
    entries.push_back({{own, part_of(plan[k], own)}, 0, k});
  }
  const auto size = static_cast<int>(entries.size());
  const double entries_per_part = static_cast<double>(size) / cost.level().size();
  const auto most = static_cast<int>(block_size * std::clamp(entries_per_part, 1.0, 2.0));
  const std::uint64_t seed = random.bits();
  // A block has over most / 4 entries, so no two begin in the same stretch of that many.
  const int stretch = most / 4;
  std::vector<Plan> blocks(size / stretch + 1);
  split_recursively(size, threads.worth(2000.0 * size), [&](int begin, int end) {
    const std::span group(entries.begin() + begin, entries.begin() + end);
    if (end - begin > most) {
      const Random own(extend_hash(extend_hash(seed, begin), end));
      return begin + cut_at_random(group, cost, most, blur, own);
    }
    for (const PlacedEntry& entry : group) blocks[begin / stretch].push_back(plan[entry.index]);
    return end;
  });
  std::erase_if(blocks, [](const Plan& block) { return block.empty(); });
  return blocks;
}

Plan polish(const Plan& plan, int side, const LinearCost& cost, int block_size, Strays strays,
            Random& random, Threads threads) {
  const Level& level = cost.level();
  Plan polished;
  Plan open;
  for (const PlanEntry& entry : plan) {
    // Only where both sides have unmatched mass can a block exchange a whole match for another.
    const bool stays = part_of(entry, side) == kNoPart && level.unmatched[side] == 0;
    (stays && level.size() > block_size ? polished : open).push_back(entry);
  }
  if (cost.model().has_free_columns) {  // A row may go to any column near its present one.
    side = 1;
    for (int column = 0; column < level.sides[1].size(); ++column)
      open.push_back({kNoPart, column, 0});
  }
  if (level.size() <= block_size) return solve_block(open, cost, strays);
  std::vector<Plan> blocks = blocks_of(open, side, cost, block_size, 0, random, threads);
  threads.worth(1e4 * static_cast<double>(open.size()))
      .for_each(static_cast<int>(blocks.size()),
                [&](int k, int) { blocks[k] = solve_block(blocks[k], cost, strays); });
  polished.reserve(plan.size());
  for (const Plan& block : blocks) polished.insert(polished.end(), block.begin(), block.end());
  return polished;
}

}  // namespace gromov::multiscale
