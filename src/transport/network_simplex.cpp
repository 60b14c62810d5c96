#include "transport/network_simplex.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/cancellation.h"
#include "kernels/dispatch.h"
#include "kernels/simplex.h"

namespace gromov {

std::int64_t NetworkSimplex::optimise(ConstView cost) {
  const auto cheapest_arc = kernels<SimplexKernels>().cheapest_arc;
  const int nodes = cost.rows + cost.columns;
  // Pricing a block should take about as long as a pivot, whose work grows with the nodes.
  const int block_rows = std::max(1, (2 * nodes + 512) / cost.columns);
  const double rounding = (16 + nodes / 4.0) * std::numeric_limits<double>::epsilon();

  compute_potentials(cost);
  std::int64_t pivots = 0;
  int pivots_since_exact = 0;
  int rows_without_pivot = 0;
  for (int begin = 0, blocks = 1; rows_without_pivot < cost.rows; ++blocks) {
    if (blocks % 256 == 0) {
      checkpoint();
      blocks = 0;
    }
    const int end = std::min(begin + block_rows, cost.rows);
    const auto [row, column, reduced_cost] =
        cheapest_arc(cost, begin, end, &potential_[tree_.row_node(0)], potential_.data());
    rows_without_pivot += end - begin;
    begin = end == cost.rows ? 0 : end;
    if (reduced_cost < -rounding * largest_potential_) {
      pivot(row, column, reduced_cost);
      ++pivots;
      ++pivots_since_exact;
      rows_without_pivot = 0;
    }
    // Updated potentials drift, and their scale is only ever raised: the verdict needs fresh ones.
    if (pivots_since_exact >= (rows_without_pivot < cost.rows ? nodes : 1)) {
      compute_potentials(cost);
      pivots_since_exact = rows_without_pivot = 0;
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
