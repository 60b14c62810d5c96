#include "gw/linear_step.h"

#include <algorithm>

#include "kernels/dispatch.h"
#include "kernels/simplex.h"

namespace gromov {

void LinearStep::assign(const Problem& problem) {
  problem_ = &problem;
  if (is_semirelaxed()) {
    extended_weights_[1].assign(problem.h().size(), 0);
  } else if (mass() == 1) {
    solver_.set_marginals(problem.g().weights, problem.h().weights);
  } else {
    for (const int side : {0, 1}) {
      std::vector<double>& weights = extended_weights_[side];
      weights = (side == 0 ? problem.g() : problem.h()).weights;
      weights.push_back(1 - mass());
      for (double& weight : weights) weight /= 2 - mass();
    }
    solver_.set_marginals(extended_weights_[0], extended_weights_[1]);
    extended_cost_.assign_zeros(problem.g().size() + 1, problem.h().size() + 1);
  }
}

void LinearStep::restart_in_order() {
  if (!is_semirelaxed()) solver_.restart_in_order();
}

void LinearStep::restart_greedily(const Grid& cost) {
  if (!is_semirelaxed()) solver_.restart_greedily(solver_cost(cost));
}

void LinearStep::make_exact() {
  if (!is_semirelaxed()) solver_.make_exact();
}

const Plan& LinearStep::solve(const Grid& cost) {
  if (!is_semirelaxed() && mass() == 1) return solver_.solve(cost.view());
  vertex_.clear();
  if (is_semirelaxed()) {
    const double* zeros = extended_weights_[1].data();
    for (int row = 0; row < cost.rows(); ++row) {
      const ConstView line{cost[row], 1, cost.columns(), 0};
      const int column = kernels<SimplexKernels>().cheapest_arc(line, 0, 1, zeros, zeros).column;
      vertex_.push_back({row, column, problem_->g().weights[row]});
    }
  } else {
    for (const auto [row, column, share] : solver_.solve(solver_cost(cost))) {
      if (row == cost.rows() || column == cost.columns()) continue;
      vertex_.push_back({row, column, share * (2 - mass())});
    }
  }
  return vertex_;
}

ConstView LinearStep::solver_cost(const Grid& cost) {
  if (mass() == 1) return cost.view();
  for (int row = 0; row < cost.rows(); ++row) {
    std::copy_n(cost[row], cost.columns(), extended_cost_[row]);
  }
  // Mass between the two added nodes would let more than mass() be matched. Any cost that the
  // solver can tell from 0 prevents it.
  const double largest = kernels<SimplexKernels>().largest_size(cost.view());
  extended_cost_[cost.rows()][cost.columns()] = largest > 0 ? largest : 1;
  return extended_cost_.view();
}

}  // namespace gromov
