#include "solve/soft/entropic_descent.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/cancellation.h"

namespace gromov {
namespace {

/// Both are sums of absolute differences, of a total mass of 1.
constexpr double kPlanTolerance = 1e-7;
constexpr double kMarginalTolerance = 1e-8;

constexpr int kSweepsPerStep = 1000;
/// All sweeps together are limited to this many for each iteration allowed.
constexpr std::int64_t kMeanSweepsPerStep = 10;

}  // namespace

bool EntropicDescent::run(Problem& problem, const SearchOptions& search, const Plan& start) {
  const std::vector<double>& a = problem.g().weights;
  const std::vector<double>& b = problem.h().weights;
  const double regularization = problem.objective().regularization;
  sinkhorn_.assign(a, b, regularization);
  plan_.assign_zeros(problem.g().size(), problem.h().size());
  for (const auto [row, column, mass] : start) plan_[row][column] = mass;
  for (int i = 0; i < plan_.rows() && start.empty(); ++i) {
    for (int j = 0; j < plan_.columns(); ++j) plan_[i][j] = a[i] * b[j];
  }
  problem.dense_gradient(plan_, gradient_);

  const int max_iterations = search.max_iterations;
  std::int64_t all_sweeps_left = kSweepsPerStep + kMeanSweepsPerStep * max_iterations;
  bool converged = false;
  double distance = 1;
  for (iterations_ = 0; !converged && iterations_ < max_iterations && all_sweeps_left > 0;
       ++iterations_) {
    checkpoint();
    // While the plan still moves far, its marginals need not be met closely.
    const double tolerance = std::clamp(distance / 100, kMarginalTolerance / 2, 1e-3);
    int sweeps_left = kSweepsPerStep;
    const double error = sinkhorn_.solve(gradient_, tolerance, sweeps_left, target_);
    all_sweeps_left -= kSweepsPerStep - sweeps_left;
    distance = step(problem, regularization);
    converged = distance <= kPlanTolerance && error <= kMarginalTolerance;
  }

  sinkhorn_.make_feasible(plan_);
  problem.dense_gradient(plan_, gradient_);
  value_ = std::max(0.0, problem.value(plan_, gradient_));
  return converged;
}

/// Moves towards Sinkhorn's plan, and returns how far away that was.
double EntropicDescent::step(Problem& problem, double regularization) {
  problem.dense_gradient(target_, target_gradient_);
  double distance = 0;
  double divergence = 0;
  double twice_curvature = 0;
  double* plan = plan_[0];
  double* gradient = gradient_[0];
  const double* target = target_[0];
  const double* target_gradient = target_gradient_[0];
  for (std::size_t k = 0; k < plan_.size(); ++k) {
    const double change = target[k] - plan[k];
    distance += std::abs(change);
    divergence += 2 * change * change / (target[k] + plan[k] + 1e-300);
    twice_curvature += change * (target_gradient[k] - gradient[k]);
  }
  if (twice_curvature <= 0) {
    std::swap(plan_, target_);
    std::swap(gradient_, target_gradient_);
    return distance;
  }
  // The slope rises from at most -regularization divergence to twice_curvature: stop where the line
  // between those is 0. Full steps would oscillate.
  const double length = 1 / (1 + twice_curvature / (regularization * divergence));
  for (std::size_t k = 0; k < plan_.size(); ++k) {
    plan[k] += length * (target[k] - plan[k]);
    gradient[k] += length * (target_gradient[k] - gradient[k]);
  }
  return distance;
}

void EntropicDescent::read_plan(Plan& plan) const {
  plan.clear();
  for (int i = 0; i < plan_.rows(); ++i) {
    for (int j = 0; j < plan_.columns(); ++j) {
      if (plan_[i][j] > 0) plan.push_back({i, j, plan_[i][j]});
    }
  }
}

}  // namespace gromov
