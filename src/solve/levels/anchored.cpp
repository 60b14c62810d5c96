#include "solve/levels/anchored.h"

#include <algorithm>
#include <utility>

#include "base/sampling.h"
#include "base/select.h"
#include "geometry/float_points.h"
#include "solve/levels/polish.h"

namespace gromov::multiscale {
namespace {

constexpr int kBlockSize = 128;
/// The refinement ends with a round that lowers the anchored cost by less than this share.
constexpr double kLeastRoundGain = 0.002;
/// The graphs pass for copies while isolating strays leaves less than this share of the cost.
constexpr double kCopyRatio = 0.9;

/// For each side, the distances between its parts and `count` entries drawn from the plan.
std::array<FloatGrid, 2> distances_to_anchors(const Plan& plan, int count,
                                              const Hierarchy& hierarchy,
                                              const GeometryPair& geometries, double unit,
                                              Random& random, Threads threads) {
  std::vector<double> matched;
  for (const PlanEntry& entry : plan) matched.push_back(is_match(entry) ? entry.mass : 0);
  const std::vector<int> anchors = draw_evenly(matched, count, random);
  const int directions = directions_of(geometries);
  std::array<FloatGrid, 2> coordinates;
  for (const int side : {0, 1}) {
    const std::vector<int>& nodes = hierarchy.nodes[side];
    const auto size = static_cast<int>(nodes.size());
    coordinates[side].reshape(size, count * directions);
    for (int first = 0; first < count * directions; first += kRowBatch) {
      std::array<int, kRowBatch> batch{};
      for (int k = 0; k < kRowBatch; ++k) {
        const PlanEntry& anchor = plan[anchors[first % count + k]];
        batch[k] = nodes[part_of(anchor, side)];
      }
      const Matrix& rows = geometries[side]->rows(batch, first / count);
      threads.worth(200.0 * size).for_bands(size, kBand, [&](int begin, int end) {
        for (int part = begin; part < end; ++part) {
          for (int k = 0; k < kRowBatch; ++k) {
            coordinates[side][part][first + k] = as_coordinate(rows(k, nodes[part]) / unit);
          }
        }
      });
    }
  }
  return coordinates;
}

/// Removes and returns the dearest quarter of the entries.
Plan take_dearest(Plan& plan, const LinearCost& cost) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t k = 0; k < plan.size(); ++k) {
    if (k % kBand == 0) checkpoint();
    ranked.emplace_back(-cost.at(plan[k].row, plan[k].column), k);
  }
  const auto end = ranked.begin() + std::ssize(ranked) / 4;
  move_least_to_front(std::span(ranked), ranked.size() / 4);
  Plan dearest;
  for (const auto& [negated_cost, k] : std::span(ranked.begin(), end)) {
    dearest.push_back(plan[k]);
    plan[k].mass = 0;
  }
  std::erase_if(plan, [](const PlanEntry& entry) { return entry.mass == 0; });
  return dearest;
}

/// Between copies, a wrong plan moves chains of nodes by one place each, and no block can undo a
/// chain that leaves it. A concave cost turns a chain into one long jump per block. The entries
/// that jump are few, so blocks of them reach farther.
Plan isolate_strays(Plan plan, const LinearCost& cost, Random& random, Threads threads) {
  Plan settled;
  for (int side = 0; plan.size() > kBlockSize; side = 1 - side) {
    plan = polish(plan, side, cost, kBlockSize, Strays::isolated, random, threads);
    Plan dearest = take_dearest(plan, cost);
    settled.insert(settled.end(), plan.begin(), plan.end());
    plan = std::move(dearest);
  }
  plan = polish(plan, 0, cost, kBlockSize, Strays::isolated, random, threads);
  settled.insert(settled.end(), plan.begin(), plan.end());
  return settled;
}

}  // namespace

void refine_by_anchors(Candidate& candidate, const Hierarchy& hierarchy, const Model& model,
                       const GeometryPair& geometries, double q, const Budget& budget,
                       Random& random, Threads threads) {
  const Level& level = hierarchy.levels.back();
  Plan& plan = candidate.plan;
  bool may_be_copies = !model.is_penalised() &&
                       (level.is_partial() || level.sides[0].size() == level.sides[1].size());
  const bool is_guided = q != 2;
  Plan previous;
  for (int round = 0; round < budget.anchored_rounds && (may_be_copies || is_guided); ++round) {
    LinearCost cost(model, level);
    cost.assign(distances_to_anchors(plan, budget.anchors * (is_guided ? 2 : 1), hierarchy,
                                     geometries, model.unit, random, threads),
                q, candidate.overlap);
    const double before = cost.of(plan);
    // The last round may only have fitted its own anchors.
    if (round > 0 && cost.of(previous) < before) {
      plan = std::move(previous);
      return;
    }
    previous = plan;
    if (may_be_copies) {
      Plan isolated = isolate_strays(plan, cost, random, threads);
      may_be_copies = cost.of(isolated) < kCopyRatio * before;
      if (may_be_copies) plan = std::move(isolated);
    }
    if (!may_be_copies && !is_guided) return;
    for (const int side : {0, 1}) {
      plan = polish(plan, side, cost, kBlockSize, Strays::absorbed, random, threads);
    }
    if (cost.of(plan) >= (1 - kLeastRoundGain) * before) return;
  }
}

}  // namespace gromov::multiscale
