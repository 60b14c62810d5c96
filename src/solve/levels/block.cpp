#include "solve/levels/block.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "gromov/transport.h"
#include "transport/linear_solver.h"

namespace gromov::multiscale {
namespace {

/// Up to here, the linear solver's flows in a block of a few thousand parts are right to within
/// 1/4.
constexpr double kLargestIntegralTotal = 0x1p33;

BlockSide sum_by_part(const Plan& block, int side) {
  std::vector<std::pair<unsigned, double>> shares;
  shares.reserve(block.size());
  for (const PlanEntry& entry : block) shares.emplace_back(part_of(entry, side), entry.mass);
  std::ranges::sort(shares);
  BlockSide marginal;
  std::vector<double> sums;
  for (const auto& [key, mass] : shares) {
    const auto part = static_cast<int>(key);
    if (marginal.parts.empty() || marginal.parts.back() != part) {
      marginal.parts.push_back(part);
      sums.push_back(0);
    }
    sums.back() += mass;
  }
  marginal.masses = Eigen::Map<const Vector>(sums.data(), std::ssize(sums));
  return marginal;
}

double without_rounding(PlanEntry entry, const Level& level) {
  if (level.is_integral) return std::round(entry.mass);
  double whole = std::numeric_limits<double>::infinity();
  if (entry.row != kNoPart) whole = level.sides[0].masses[entry.row];
  if (entry.column != kNoPart) whole = std::min(whole, level.sides[1].masses[entry.column]);
  if (entry.mass <= kRounding * whole) return 0;
  return std::abs(entry.mass - whole) <= kRounding * whole ? whole : entry.mass;
}

/// Rounding gives whole masses back exactly, so they can take the fastest solver.
Plan solve_integral(ConstView costs, BlockSide rows, BlockSide columns) {
  const double total = rows.masses.sum();
  rows.masses /= total;
  columns.masses /= total;
  LinearSolver solver;
  solver.set_marginals({rows.masses.data(), rows.parts.size()},
                       {columns.masses.data(), columns.parts.size()});
  solver.restart_greedily(costs);
  if (!solver.is_exact()) solver.solve(costs);
  solver.make_exact();
  Plan plan = solver.solve(costs);
  for (auto& [row, column, mass] : plan) {
    row = rows.parts[row];
    column = columns.parts[column];
    mass = std::round(mass * total);
  }
  return plan;
}

/// Keeps even the lightest masses accurate.
Plan solve_fractional(ConstView costs, const BlockSide& rows, const BlockSide& columns,
                      const Level& level) {
  const Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> matrix(
      costs.data, costs.rows, costs.columns, Eigen::OuterStride<>(costs.stride));
  Plan plan =
      transport(matrix, rows.masses, columns.masses * (rows.masses.sum() / columns.masses.sum()))
          .plan;
  for (PlanEntry& entry : plan) {
    entry = {rows.parts[entry.row], columns.parts[entry.column], entry.mass};
    entry.mass = without_rounding(entry, level);
  }
  return plan;
}

Plan to_cheapest_columns(const Grid& costs, const BlockSide& rows, const BlockSide& columns) {
  Plan plan;
  for (int i = 0; i < costs.rows() && rows.parts[i] != kNoPart; ++i) {
    const auto cheapest = std::min_element(costs[i], costs[i] + costs.columns()) - costs[i];
    plan.push_back({rows.parts[i], columns.parts[cheapest], rows.masses[i]});
  }
  return plan;
}

}  // namespace

std::array<BlockSide, 2> sides_of(const Plan& block) {
  return {sum_by_part(block, 0), sum_by_part(block, 1)};
}

Plan solve_block(const Plan& block, const LinearCost& cost, Strays strays) {
  checkpoint();
  const auto [rows, columns] = sides_of(block);
  if (rows.parts.front() == kNoPart && cost.model().has_free_columns) return {};
  Grid costs = cost.between(rows.parts, columns.parts);
  if (cost.model().has_free_columns) return to_cheapest_columns(costs, rows, columns);
  if (strays == Strays::isolated) {
    for (double& value : costs.values()) value = std::sqrt(std::sqrt(std::max(value, 0.0)));
  }
  Plan plan = cost.level().is_integral && rows.masses.sum() <= kLargestIntegralTotal
                  ? solve_integral(costs.view(), rows, columns)
                  : solve_fractional(costs.view(), rows, columns, cost.level());
  std::erase_if(plan, [](const PlanEntry& entry) { return entry.mass == 0; });
  return plan;
}

}  // namespace gromov::multiscale
