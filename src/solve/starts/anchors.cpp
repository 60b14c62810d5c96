#include "solve/starts/anchors.h"

#include <algorithm>
#include <limits>

#include "base/power.h"

namespace gromov {
namespace {

constexpr double kRuledOut = std::numeric_limits<double>::infinity();

}  // namespace

void Anchors::assign(const Problem& problem, bool reads_profiles) {
  const Grid& row_profiles = reads_profiles ? problem.g().profiles : problem.g().means;
  const Grid& column_profiles = reads_profiles ? problem.h().profiles : problem.h().means;
  const double weight = problem.objective().alpha / row_profiles.rows();
  row_ = problem.g().size() - 1;
  cost_.assign(problem.linear()[row_], problem.linear()[row_] + problem.h().size());
  for (int part = 0; part < row_profiles.rows(); ++part) {
    for (int j = 0; j < problem.h().size(); ++j) {
      const double step = row_profiles[part][row_] - column_profiles[part][j];
      cost_[j] += weight * absolute_power(step, problem.objective().structure.q);
    }
  }
}

void Anchors::rule_out(const Plan& plan) {
  PlanEntry heaviest;
  for (const PlanEntry& entry : plan) {
    if (entry.row == row_ && entry.mass > heaviest.mass) heaviest = entry;
  }
  cost_[heaviest.column] = kRuledOut;
}

bool Anchors::empty() const { return std::ranges::min(cost_) == kRuledOut; }

Anchor Anchors::take_best() {
  const auto best = std::ranges::min_element(cost_);
  *best = kRuledOut;
  return {row_, static_cast<int>(best - cost_.begin())};
}

}  // namespace gromov
