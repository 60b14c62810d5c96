#pragma once

#include <cstdint>
#include <vector>

#include "base/threads.h"
#include "base/view.h"
#include "kernels/simplex.h"
#include "transport/spanning_tree.h"

namespace gromov {

/// The primal network simplex for dense bipartite problems, in double precision.
///
/// Reading the cost matrix is the main expense, so pivots are chosen from a shortlist of arcs per
/// row, and each pivot renews only one list.
class NetworkSimplex {
 public:
  /// The threads renew all lists at once.
  void set_threads(Threads threads) { threads_ = threads; }

  void set_basis(const Supplies& supplies, const Basis& basis) { tree_.assign(supplies, basis); }

  /// Continues from the last basis until no reduced cost is negative beyond the rounding of the
  /// potentials. Costs are finite. Returns the number of pivots.
  std::int64_t optimise(ConstView cost);

  const SpanningTree& tree() const { return tree_; }

  /// After optimise(): row_potential(i) + column_potential(j) <= cost[i][j].
  double row_potential(int row) const { return potential_[tree_.row_node(row)]; }
  double column_potential(int column) const { return -potential_[column]; }
  double largest_potential() const { return largest_potential_; }

 private:
  void draw_shortlist(ConstView cost, int row);
  PricedArc cheapest_listed_arc(int begin, int end) const;
  bool is_worth_a_pivot(const PricedArc& arc) const;
  std::int64_t pivot_on_shortlists(ConstView cost);
  void compute_potentials(ConstView cost);
  void pivot(int row, int column, double reduced_cost);

  Threads threads_;
  SpanningTree tree_;
  /// By node, with the columns' negated, so that a pivot shifts a whole subtree by one number.
  std::vector<double> potential_;
  double largest_potential_ = 0;
  std::vector<Shortlist> shortlists_;  ///< By row.
};

}  // namespace gromov
