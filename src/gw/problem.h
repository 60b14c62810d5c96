#pragma once

#include <span>
#include <vector>

#include "base/grid.h"
#include "gromov/plan.h"
#include "gw/objective.h"
#include "gw/prepared_graph.h"

namespace gromov {

/// The cost of plans between two prepared graphs: f(T) = <linear, T> + Q(T, T), with Q symmetric.
///
/// For q = 2, gradients leave out the terms that depend on the row or on the column alone. Those
/// are the same for every plan, and vanish on a change that keeps the marginals.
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
  void add_gradient(const Plan& change, Grid& gradient);

  /// The same with no term left out, for changes that alter the marginals. Slower for q = 2.
  void add_whole_gradient(std::span<const PlanEntry> change, Grid& gradient) const;

  /// f(plan), from the gradient there. Its rounding error is up to noise().
  double value(const Plan& plan, const Grid& gradient) const;
  double noise(double value) const { return 1e-14 * (left_out_ + value); }

  /// f(plan) as a sum of non-negative terms, so accurate however small it is.
  double accurate_value(const Plan& plan) const;

  /// Q(a, b).
  double interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const;

  /// For q = 2 the gradient at the product of the weights; for other q its analogue.
  void product_cost(Grid& cost) const;

  /// The gradient at a plan that has all its mass on one pair of nodes.
  void anchored_cost(int row, int column, Grid& cost) const;

  /// A cost whose optimal transport is a lower bound of f. Needs the graphs' profiles.
  void profile_cost(Grid& cost) const;

 private:
  /// Asymmetric structures count once as they are and once transposed.
  int sides() const { return g_->is_symmetric() && h_->is_symmetric() ? 1 : 2; }

  void compute_linear(ConstView given_cost);
  void add_product(int side, const Plan& change, Grid& gradient);
  double directed_interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const;

  const PreparedGraph* g_ = nullptr;
  const PreparedGraph* h_ = nullptr;
  Objective objective_;
  Grid linear_;
  double left_out_ = 0;

  Grid panel_;
  Plan panel_entries_;
};

}  // namespace gromov
