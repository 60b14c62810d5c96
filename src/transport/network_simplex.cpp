#include "transport/network_simplex.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "kernels/dispatch.h"
#include "kernels/simplex.h"

namespace gromov {

std::int64_t NetworkSimplex::optimise(ConstView cost) {
  shortlists_.resize(cost.rows);
  for (std::int64_t pivots = 0;; pivots += pivot_on_shortlists(cost)) {
    // Updated potentials drift, and their scale is only ever raised: the verdict needs fresh ones.
    compute_potentials(cost);
    threads_.worth(2.0 * cost.rows * cost.columns)
        .for_bands(cost.rows, 64, [&](int begin, int end) {
          for (int row = begin; row < end; ++row) draw_shortlist(cost, row);
        });
    if (!is_worth_a_pivot(cheapest_listed_arc(0, cost.rows))) return pivots;
  }
}

void NetworkSimplex::draw_shortlist(ConstView cost, int row) {
  if (row % 64 == 63 || cost.columns > 10'000) checkpoint();
  kernels<SimplexKernels>().draw_shortlist(cost[row], cost.columns, potential_.data(),
                                           shortlists_[row]);
}

PricedArc NetworkSimplex::cheapest_listed_arc(int begin, int end) const {
  return kernels<SimplexKernels>().cheapest_listed_arc(
      shortlists_.data(), begin, end, &potential_[tree_.row_node(0)], potential_.data());
}

/// Whether the reduced cost is negative beyond the rounding of the potentials.
bool NetworkSimplex::is_worth_a_pivot(const PricedArc& arc) const {
  return arc.reduced_cost < -potential_rounding(std::ssize(potential_)) * largest_potential_;
}

/// Takes the best listed arc of each block of rows in turn, until a whole sweep finds none.
std::int64_t NetworkSimplex::pivot_on_shortlists(ConstView cost) {
  const auto nodes = static_cast<int>(potential_.size());
  const int block_rows = static_cast<int>(std::sqrt(nodes));
  std::int64_t pivots = 0;
  for (std::int64_t sweep = 0, before = -1; pivots > before; ++sweep) {
    before = pivots;
    for (int begin = 0; begin < cost.rows; begin += block_rows) {
      const int end = std::min(begin + block_rows, cost.rows);
      const PricedArc arc = cheapest_listed_arc(begin, end);
      if (!is_worth_a_pivot(arc)) continue;
      pivot(arc.row, arc.column, arc.reduced_cost);
      if (++pivots % 256 == 0) checkpoint();
      if (pivots % nodes == 0) compute_potentials(cost);
      draw_shortlist(cost, begin + static_cast<int>(sweep % (end - begin)));
    }
  }
  return pivots;
}

void NetworkSimplex::compute_potentials(ConstView cost) {
  potential_.assign(tree_.preorder().size(), 0);
  largest_potential_ = 0;
  for (const int node : tree_.preorder().subspan(1)) {
    const BasisArc arc = tree_.arc_above(node);
    const double step = cost[arc.row][arc.column];
    potential_[node] = potential_[tree_.parent(node)] + (tree_.is_row(node) ? step : -step);
    largest_potential_ = std::max(largest_potential_, std::abs(potential_[node]));
  }
}

void NetworkSimplex::pivot(int row, int column, double reduced_cost) {
  const int moved = tree_.exchange(row, column);
  const double shift = tree_.is_row(moved) ? reduced_cost : -reduced_cost;
  for (const int node : tree_.subtree(moved)) potential_[node] += shift;
  largest_potential_ = std::max({largest_potential_, -reduced_cost, std::abs(potential_[moved])});
}

}  // namespace gromov
