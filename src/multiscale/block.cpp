#include "multiscale/block.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "gromov/transport.h"

namespace gromov {
namespace {

/// Relative to a node's weight. Less than this is rounding, which would split ever more entries if
/// it were carried from one solve to the next.
constexpr double kRounding = 1e-13;

struct Marginal {
  std::vector<int> nodes;
  Vector masses;
};

Marginal sum_by_node(std::vector<Share>& shares) {
  std::ranges::stable_sort(shares, {}, &Share::node);
  Marginal marginal{{}, Vector::Zero(std::ssize(shares))};
  for (const auto [node, mass] : shares) {
    if (marginal.nodes.empty() || marginal.nodes.back() != node) marginal.nodes.push_back(node);
    marginal.masses[std::ssize(marginal.nodes) - 1] += mass;
  }
  marginal.masses.conservativeResize(std::ssize(marginal.nodes));
  return marginal;
}

}  // namespace

void solve_block(Block block, AnchoredCost& cost, Strays strays, Plan& plan) {
  checkpoint();
  const Marginal rows = sum_by_node(block[0]);
  const Marginal columns = sum_by_node(block[1]);
  Matrix costs = cost.between(rows.nodes, columns.nodes);
  if (strays == Strays::isolated) costs = costs.cwiseSqrt().cwiseSqrt();
  const TransportResult solved =
      transport(costs, rows.masses, columns.masses / columns.masses.sum() * rows.masses.sum());
  for (const auto [i, j, mass] : solved.plan) {
    const int row = rows.nodes[i];
    const int column = columns.nodes[j];
    const double whole = std::min(cost.graph(0).weights()[row], cost.graph(1).weights()[column]);
    if (mass <= kRounding * whole) continue;
    plan.push_back({row, column, std::abs(mass - whole) <= kRounding * whole ? whole : mass});
  }
}

}  // namespace gromov
