#include "multiscale/polish.h"

#include <algorithm>
#include <compare>
#include <utility>

#include "base/cancellation.h"
#include "multiscale/block.h"

namespace gromov {
namespace {

struct PlacedEntry {
  float position;
  int node;
  int index;  ///< In the plan.

  auto operator<=>(const PlacedEntry&) const = default;
};

/// Cuts across the line between two random entries, at a random place near the middle, so that no
/// two passes have the same seams.
template <class Visit>
void for_each_group(std::span<PlacedEntry> entries, const AnchoredCost::Coordinates& points,
                    Random& random, Visit& visit) {
  const auto size = static_cast<int>(entries.size());
  if (size <= kBlockNodes) return visit(entries);
  Eigen::RowVectorXf direction = points.row(entries[random.below(size)].node);
  direction -= points.row(entries[random.below(size)].node);
  for (PlacedEntry& entry : entries) entry.position = points.row(entry.node).dot(direction);
  checkpoint();
  std::sort(entries.begin(), entries.end());
  const int cut = size / 3 + random.below(size / 3);
  for_each_group(entries.first(cut), points, random, visit);
  for_each_group(entries.subspan(cut), points, random, visit);
}

}  // namespace

Plan polish(const Plan& plan, int side, AnchoredCost& cost, Random& random) {
  std::vector<PlacedEntry> entries(plan.size());
  for (int k = 0; k < std::ssize(plan); ++k) {
    entries[k] = {0, side == 0 ? plan[k].row : plan[k].column, k};
  }
  Plan polished;
  auto solve = [&](std::span<const PlacedEntry> group) {
    Block block;
    for (const PlacedEntry& entry : group) {
      const auto [row, column, mass] = plan[entry.index];
      block[0].push_back({row, mass});
      block[1].push_back({column, mass});
    }
    solve_block(std::move(block), cost, Strays::absorbed, polished);
  };
  for_each_group(entries, cost.coordinates(side), random, solve);
  return polished;
}

}  // namespace gromov
