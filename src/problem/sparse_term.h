#pragma once

#include <array>
#include <span>
#include <vector>

#include <algorithm>
#include "graph/neighbours.h"
#include "gromov/plan.h"

namespace gromov {

/// weight sum_ijkl e(E_ik, E'_jl)^exponent T_ij T_kl in time and memory that follow the edges. It
/// compares edge data, or two adjacency matrices.
class SparseTerm {
 public:
  SparseTerm(std::array<AttributedEdges, 2> edges, std::array<Index, 2> sizes, double weight,
             double exponent);

  /// The term at a plan, as each pair of nodes sees it: half of its gradient.
  class Losses {
   public:
    /// For `scale` times the plan, whose entries with a negative end are left out.
    Losses(const SparseTerm& term, const Plan& plan, double scale);
    /// Adds `factor` times the losses between the row and the columns, which are sorted.
    void add(int row, std::span<const int> columns, double factor, double* out) const;
    /// Calls visit(entry, loss) for each entry that is not left out.
    void for_each(auto visit) const;
    /// The term itself.
    double value() const;

   private:
    const SparseTerm* term_;
    Buckets<PlanEntry> by_row_;
    std::array<std::vector<double>, 2> own_;  ///< What a node's edges cost if they meet none.
  };

 private:
  double cost(Index a, Index b) const;

  std::array<AttributedEdges, 2> edges_;
  std::array<Index, 2> sizes_;
  double weight_;
  double exponent_;
  int directions_;
  std::array<std::vector<Neighbours>, 2> neighbours_;  ///< By side, then direction.
  std::array<std::vector<double>, 2> alone_;           ///< By edge: its cost against no edge.
};

void SparseTerm::Losses::for_each(auto visit) const {
  std::vector<int> columns;
  std::vector<double> losses;
  for (int row = 0; row < term_->sizes_[0]; ++row) {
    columns.clear();
    for (const PlanEntry& entry : by_row_.of(row)) columns.push_back(entry.column);
    std::ranges::sort(columns);
    losses.assign(columns.size(), 0);
    add(row, columns, 1, losses.data());
    for (const PlanEntry& entry : by_row_.of(row)) {
      visit(entry, losses[std::ranges::lower_bound(columns, entry.column) - columns.begin()]);
    }
  }
}

}  // namespace gromov
