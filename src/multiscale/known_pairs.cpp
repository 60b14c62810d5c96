#include "multiscale/known_pairs.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "multiscale/points.h"
#include "transport/plans.h"

namespace gromov::multiscale {
namespace {

/// More pairs than this would slow the search, and steer it no better.
constexpr int kMostSteering = 32;
/// A node term below this share of the structure's would drown in the rounding of the new data.
constexpr double kLeastNodeShare = 1e-6;
/// What an exchange leaves of an entry, as a share of it, is only rounding up to here.
constexpr double kResidue = 1e-12;

void pin(Plan& plan, Landmark pair, bool is_matching) {
  std::vector<std::size_t> of_row;
  std::vector<std::size_t> of_column;
  for (std::size_t k = 0; k < plan.size(); ++k) {
    const bool is_in_row = plan[k].row == pair.row;
    if (plan[k].mass == 0 || is_in_row == (plan[k].column == pair.column)) continue;
    (is_in_row ? of_row : of_column).push_back(k);
  }
  if (is_matching && of_row.size() + of_column.size() == 1) {  // The other node was unmatched.
    PlanEntry& entry = plan[(of_row.empty() ? of_column : of_row).front()];
    entry = {pair.row, pair.column, entry.mass};
    return;
  }
  while (!of_row.empty() && !of_column.empty()) {
    const PlanEntry in_row = plan[of_row.back()];
    const PlanEntry in_column = plan[of_column.back()];
    const double moved = std::min(in_row.mass, in_column.mass);
    for (std::vector<std::size_t>* line : {&of_row, &of_column}) {
      double& mass = plan[line->back()].mass;
      mass = mass - moved <= kResidue * mass ? 0 : mass - moved;
      if (mass == 0) line->pop_back();
    }
    plan.push_back({pair.row, pair.column, moved});
    plan.push_back({in_column.row, in_row.column, moved});
  }
}

}  // namespace

void steer_by_pairs(Model& model, std::array<NodePoints, 2>& nodes, DistancePair& distances,
                    std::span<const Landmark> pairs) {
  if (pairs.empty() || model.structure_weight == 0) return;
  const int count = std::min(static_cast<int>(pairs.size()), kMostSteering);
  const bool keeps_data = model.node.weight > kLeastNodeShare * model.structure_weight;
  // Node data lies about 1 apart, and so do the distances in the model's unit.
  const double square =
      keeps_data
          ? std::pow(1 + model.structure_weight / model.node.weight, 1 / model.node.exponent) - 1
          : 1;
  if (!keeps_data) model.node = {model.structure_weight, 1};
  const double scale = std::sqrt(square / count / model.directions) / model.unit;
  const int first = keeps_data ? nodes[0].data.columns() : 0;
  std::vector<double> levels;
  for (const int side : {0, 1}) {
    FloatGrid data;
    data.assign_zeros(nodes[side].data.rows(), first + count * model.directions);
    for (int node = 0; node < data.rows(); ++node)
      std::copy_n(nodes[side].data[node], first, data[node]);
    for (int k = 0; k < count * model.directions; ++k) {
      const Landmark pair = pairs[k % count * pairs.size() / count];
      const std::array source{side == 0 ? pair.row : pair.column};
      const Matrix& row = distances[side].measure(source, k / count);
      if (side == 0) levels.push_back(row.mean());
      for (int node = 0; node < data.rows(); ++node) {
        data[node][first + k] = as_coordinate(scale * (row(0, node) - levels[k]));
      }
    }
    nodes[side].data = std::move(data);
  }
}

Plan merged_by_position(Plan plan) {
  sort_by_position(plan);
  Plan merged;
  for (const PlanEntry& entry : plan) {
    if (!merged.empty() && merged.back().row == entry.row && merged.back().column == entry.column) {
      merged.back().mass += entry.mass;
    } else {
      merged.push_back(entry);
    }
  }
  return merged;
}

void pin_pairs(Plan& plan, std::span<const Landmark> pairs, bool is_matching) {
  if (pairs.empty()) return;
  for (const Landmark pair : pairs) {
    checkpoint();
    pin(plan, pair, is_matching);
  }
  std::erase_if(plan, [](const PlanEntry& entry) { return entry.mass == 0; });
  plan = merged_by_position(std::move(plan));
}

}  // namespace gromov::multiscale
