#include "solve/bounds/bound_cascade.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/power.h"
#include "transport/plans.h"

namespace gromov {
namespace {

constexpr double kRounding = 1e-10;

double mean_profile_cost(const PreparedGraph& g, const PreparedGraph& h, double q) {
  double sum = 0;
  for (int part = 0; part < PreparedGraph::kProfileParts; ++part) {
    sum += absolute_power(g.mean_profile[part] - h.mean_profile[part], q);
  }
  return sum / PreparedGraph::kProfileParts;
}

}  // namespace

double BoundCascade::bound(int level, const PreparedGraph& g, const PreparedGraph& h,
                           const Objective& objective) {
  double bound = 0;
  if (level == 0) {
    bound = objective.alpha * mean_profile_cost(g, h, objective.structure.q);
  } else {
    problem_.assign(g, h, objective);
    problem_.profile_cost(cost_);
    bound = level == 1 ? cheapest_entries() : optimal_transport();
  }
  const double structure_scale =
      absolute_power(g.mean_square + h.mean_square, objective.structure.q / 2);
  return bound - kRounding * (bound + objective.alpha * structure_scale);
}

double BoundCascade::cheapest_entries() {
  const int columns = cost_.columns();
  column_least_.assign(columns, std::numeric_limits<double>::infinity());
  double bound = 0;
  for (int i = 0; i < cost_.rows(); ++i) {
    const double* row = cost_[i];
    const double least = *std::min_element(row, row + columns);
    bound += problem_.g().weights[i] * least;
    for (int j = 0; j < columns; ++j) column_least_[j] = std::min(column_least_[j], row[j] - least);
  }
  return std::inner_product(column_least_.begin(), column_least_.end(),
                            problem_.h().weights.begin(), bound);
}

double BoundCascade::optimal_transport() {
  linear_solver_.set_marginals(problem_.g().weights, problem_.h().weights);
  linear_solver_.restart_in_order();
  linear_solver_.solve(cost_.view());
  linear_solver_.make_exact();
  const double cost = inner_product(cost_.view(), linear_solver_.solve(cost_.view()));
  return cost - kRounding * *std::max_element(cost_[0], cost_[0] + cost_.size());
}

}  // namespace gromov
