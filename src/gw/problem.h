#pragma once

#include <span>

#include "base/grid.h"
#include "gromov/plan.h"
#include "gw/matrix_updates.h"
#include "gw/objective.h"
#include "gw/prepared_graph.h"

namespace gromov {

/// The cost of plans between two prepared graphs: f(T) = <linear, T> + Q(T, T), with Q symmetric.
///
/// The squared and the KL loss have the form u(a) + v(b) - cross_weight a factor(b) (Peyre, Cuturi,
/// Solomon 2016), which turns a gradient into matrix products. Its separable terms, from u and v,
/// are the same for all plans with the same marginals, so they are left out unless those are free.
class Problem {
 public:
  /// The arguments outlive their use. `given_cost` is read only for NodeCost::given, and is in the
  /// order of the prepared nodes.
  void assign(const PreparedGraph& g, const PreparedGraph& h, const Objective& objective,
              ConstView given_cost = {});

  const PreparedGraph& g() const { return *g_; }
  const PreparedGraph& h() const { return *h_; }
  const Objective& objective() const { return objective_; }

  /// The feature term, times 1 - alpha. It is also the gradient at the zero matrix.
  const Grid& linear() const { return linear_; }

  /// Adds to a gradient what it changes by when `change` is added to the plan.
  void add_gradient(std::span<const PlanEntry> change, Grid& gradient);

  /// The gradient at a dense plan with the graphs' weights as marginals.
  void dense_gradient(const Grid& plan, Grid& gradient);

  /// f(plan), from the gradient there. Its rounding error is up to noise().
  double value(const Plan& plan, const Grid& gradient) const;
  double value(const Grid& plan, const Grid& gradient) const;
  double noise(double value) const;

  double cross_weight() const { return is_kl() ? 1 : 2; }
  ConstView column_factor(int side) const { return is_kl() ? h_->log_side(side) : h_->side(side); }

  /// f(plan) as a sum of non-negative terms, so accurate however small it is.
  double accurate_value(const Plan& plan) const;

  /// Q(a, b).
  double interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const;

  /// For q = 2 the gradient at the product of the weights; for other q its analogue.
  void product_cost(Grid& cost);

  /// The gradient at a plan that has all its mass on one pair of nodes.
  void anchored_cost(int row, int column, Grid& cost);

  /// A cost whose optimal transport is a lower bound of f. Needs the graphs' profiles.
  void profile_cost(Grid& cost) const;

 private:
  /// Asymmetric structures count once as they are and once transposed.
  int sides() const { return g_->is_symmetric() && h_->is_symmetric() ? 1 : 2; }
  bool is_kl() const { return objective_.variant.loss == Loss::kl; }

  void compute_linear(ConstView given_cost);
  void add_separable_terms(std::span<const PlanEntry> change, Grid& gradient);
  double directed_interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const;

  const PreparedGraph* g_ = nullptr;
  const PreparedGraph* h_ = nullptr;
  Objective objective_;
  Grid linear_;
  double separable_at_product_ = 0;

  TripleProduct product_;
  Grid separable_;
  Plan entries_;
};

}  // namespace gromov
