#include "gw/descent.h"

#include <algorithm>
#include <utility>

#include "base/cancellation.h"
#include "transport/plans.h"

namespace gromov {
namespace {

constexpr double kRelativeTolerance = 1e-9;

}  // namespace

void Descent::assign(Problem& problem) {
  problem_ = &problem;
  linear_solver_.set_marginals(problem.g().weights, problem.h().weights);
  add_plans_.reshape(problem.g().size(), problem.h().size());
  iterations_ = 0;
}

void Descent::start_from_product() {
  problem_->product_cost(scratch());
  // The nodes are sorted by mean distance, which solves this step but for the features.
  if (problem_->objective().node_cost == NodeCost::euclidean) {
    linear_solver_.restart_greedily(scratch().view());
  } else {
    linear_solver_.restart_in_order();
  }
  take_first_step();
}

double Descent::start_from_scratch_cost() {
  linear_solver_.restart_greedily(scratch().view());
  take_first_step();
  return inner_product(scratch().view(), plan_);
}

void Descent::take_first_step() {
  set_plan(linear_solver_.solve(scratch().view()));
  ++iterations_;
  --iterations_left_;
}

double Descent::exact_scratch_cost() {
  linear_solver_.make_exact();
  return inner_product(scratch().view(), linear_solver_.solve(scratch().view()));
}

void Descent::start_from_plan(const Plan& plan) {
  set_plan(plan);
  linear_solver_.restart_greedily(gradient_.view());
}

void Descent::set_plan(const Plan& plan) {
  plan_ = plan;
  gradient_.assign(problem_->linear());
  problem_->add_gradient(plan_, gradient_);
  value_ = problem_->value(plan_, gradient_);
  iterations_left_ = problem_->objective().max_iterations;
}

bool Descent::run() {
  for (; iterations_left_ > 0; --iterations_left_) {
    if (++iterations_ % 16 == 0 || gradient_.size() > 10'000) checkpoint();
    if (!step()) return true;
  }
  return false;
}

bool Descent::run_exactly() {
  if (!run()) return false;
  if (linear_solver_.is_exact()) return true;
  linear_solver_.make_exact();
  --iterations_;  // The last step is taken again.
  return run();
}

bool Descent::step() {
  const Plan& vertex = linear_solver_.solve(gradient_.view());
  add_plans_(vertex, -1, plan_, direction_);
  if (direction_.empty()) return false;

  // Along the direction the value changes by slope t + curvature t^2.
  trial_gradient_.assign(gradient_);
  problem_->add_gradient(direction_, trial_gradient_);
  const double slope = inner_product(gradient_.view(), direction_);
  const double curvature = (inner_product(trial_gradient_.view(), direction_) - slope) / 2;
  const double length = curvature > 0 ? std::clamp(-slope / (2 * curvature), 0.0, 1.0) : 1.0;
  const double gain = -length * (slope + length * curvature);
  if (gain <= problem_->noise(value_)) return false;

  value_ -= gain;
  if (length == 1) {
    plan_ = vertex;
    std::swap(gradient_, trial_gradient_);
  } else {
    add_plans_(plan_, length, direction_, next_plan_);
    std::swap(plan_, next_plan_);
    double* gradient = gradient_[0];
    const double* trial = trial_gradient_[0];
    for (std::size_t k = 0; k < gradient_.size(); ++k)
      gradient[k] += length * (trial[k] - gradient[k]);
  }
  return gain > tolerance();
}

void Descent::move(const Plan& change, double gain) {
  problem_->add_gradient(change, gradient_);
  add_plans_(plan_, 1, change, next_plan_);
  std::swap(plan_, next_plan_);
  value_ -= gain;
}

double Descent::tolerance() const {
  return kRelativeTolerance * std::max(value_, 0.0) + problem_->noise(value_);
}

double Descent::accurate_value() const {
  const std::size_t vertex_entries = gradient_.rows() + gradient_.columns();
  if (plan_.size() <= 8 * vertex_entries + 1000) return problem_->accurate_value(plan_);
  return std::max(problem_->value(plan_, gradient_), 0.0);
}

}  // namespace gromov
