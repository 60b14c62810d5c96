#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "problem/prepared_edges.h"

namespace gromov {

/// weight sum_ijkl e(E_ik, E'_jl) T_ij T_kl between two graphs. See prepared_edges.h.
///
/// The norms' part of a gradient is the same for all plans with the same marginals. It is added
/// only `with_norms`.
class EdgeTerm {
 public:
  /// One of the graphs: its edges, or null if it has none, and its nodes' weights.
  struct Side {
    const PreparedEdges* edges;
    std::span<const double> weights;
  };

  /// The arguments outlive their use. At least one has edges.
  void assign(Side first, Side second, double weight);

  const PreparedEdges& g() const { return *edges_[0]; }
  const PreparedEdges& h() const { return *edges_[1]; }

  /// The norms' part of the term, for a plan whose sums are the weights.
  double norms_at_weights() const { return weight_ * (g().mean_norm + h().mean_norm); }
  /// No two pairs of nodes cost more than this.
  double largest_cost() const;

  /// Adds to a gradient what it changes by when `change` is added to the plan.
  void add_gradient(std::span<const PlanEntry> change, bool with_norms, Grid& gradient);
  void add_gradient(const Grid& change, bool with_norms, Grid& gradient);
  /// The same for `mass` times the product of the weights.
  void add_product_gradient(double mass, bool with_norms, Grid& gradient);

  /// The symmetric form whose diagonal is the term, as a sum of products of masses and costs.
  double interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const;
  /// interaction(plan, plan)
  double value(std::span<const PlanEntry> plan) const;

  /// weight e(E_ik, E'_jl)
  double cost(int i, int k, int j, int l) const {
    return cost_of(g().kinds.between[i][k], h().kinds.between[j][l]);
  }

  /// Whether the data is symmetric and without loops. An exchange's curvature is then -4 overlap().
  bool is_plain() const { return sides() == 1 && !g().has_loops && !h().has_loops; }
  /// What cost() falls short of its two norms by. It is 0 unless both pairs have an edge.
  double overlap(int i, int k, int j, int l) const {
    const int a = g().kinds.between[i][k];
    const int b = h().kinds.between[j][l];
    return is_tabulated() ? overlaps_[a][b] : overlap_of(a, b);
  }

  /// Calls work(curvature), where curvature(i, j, k, l) is the term at the change by which unit
  /// masses at (i, j) and (k, l) exchange their columns.
  template <class Work>
  void with_exchange_curvature(Work work) const {
    const View<const std::int32_t> a = g().kinds.between.view();
    const View<const std::int32_t> b = h().kinds.between.view();
    if (is_tabulated() && is_plain()) {
      const ConstView overlaps = overlaps_.view();
      return work([=](int i, int j, int k, int l) { return -4 * overlaps[a[i][k]][b[j][l]]; });
    }
    work([=, this](int i, int j, int k, int l) {
      const auto bend = [&](int kind) {
        if (kind == 0) return 0.0;
        return overlap_of(kind, b[j][l]) + overlap_of(kind, b[l][j]) - overlap_of(kind, b[j][j]) -
               overlap_of(kind, b[l][l]);
      };
      return bend(a[i][i]) + bend(a[k][k]) - bend(a[i][k]) - bend(a[k][i]);
    });
  }

 private:
  /// Asymmetric data counts once as it is and once transposed.
  int sides() const { return g().is_symmetric() && h().is_symmetric() ? 1 : 2; }
  bool is_tabulated() const { return costs_.rows() > 0; }

  // Between kinds, and times the weight.
  double cost_of(int a, int b) const {
    return is_tabulated() ? costs_[a][b] : weight_ * edge_cost(g().kinds, a, h().kinds, b);
  }
  double overlap_of(int a, int b) const {
    return weight_ * (g().kinds.norms[a] + h().kinds.norms[b]) - cost_of(a, b);
  }

  double directed_interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const;
  void clear_sums();
  /// For a change whose row sums and column sums are in `sums_`.
  void add_norms(Grid& gradient);
  void for_shared_channels(auto visit) const;

  std::array<const PreparedEdges*, 2> edges_{};
  std::array<std::span<const double>, 2> weights_;
  std::unique_ptr<const PreparedEdges> none_;  ///< Stands in for a graph without edges.
  double weight_ = 0;
  /// cost_of() and overlap_of() for all kinds; empty where those are too many.
  Grid costs_;
  Grid overlaps_;

  std::array<std::vector<double>, 2> sums_;
  std::array<std::vector<double>, 2> norm_terms_;
  std::vector<double> line_;
};

}  // namespace gromov
