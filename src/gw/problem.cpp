#include "gw/problem.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "base/interleaved_sum.h"
#include "base/power.h"
#include "kernels/dispatch.h"
#include "kernels/gradient.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// sum_{x in a, y in b} mass_x mass_y loss(x)(y)
template <class Loss>
double sum_over_pairs(std::span<const PlanEntry> a, std::span<const PlanEntry> b, Loss loss) {
  double total = 0;
  for (const PlanEntry& x : a) {
    const auto loss_from_x = loss(x);
    total += x.mass *
             interleaved_sum(std::ssize(b), [&](int k) { return b[k].mass * loss_from_x(b[k]); });
  }
  return total;
}

}  // namespace

void Problem::assign(const PreparedGraph& g, const PreparedGraph& h, const Objective& objective,
                     ConstView given_cost) {
  g_ = &g;
  h_ = &h;
  objective_ = objective;
  separable_at_product_ = 0;
  if (is_kl()) {
    separable_at_product_ = objective.alpha * (g.mean_entropy + h.mean);
  } else if (objective.q == 2) {
    separable_at_product_ = objective.alpha * (g.mean_square + h.mean_square);
  }
  compute_linear(given_cost);
}

void Problem::compute_linear(ConstView given_cost) {
  linear_.assign_zeros(g_->size(), h_->size());
  const Grid& data = g_->node_data;
  double power = objective_.feature_power;
  switch (objective_.node_cost) {
    case NodeCost::none:
      return;
    case NodeCost::euclidean:
      add_column_distances(linear_, data, h_->node_data, data.rows(), 1, 2);
      power /= 2;
      break;
    case NodeCost::hamming:
      kernels<GradientKernels>().add_mismatches(linear_.view(), data.view(), h_->node_data.view());
      if (data.rows() == 1) power = 1;
      break;
    case NodeCost::given:
      for (int i = 0; i < g_->size(); ++i) std::copy_n(given_cost[i], h_->size(), linear_[i]);
      power = 1;
  }

  const double weight = 1 - objective_.alpha;
  const std::span values = linear_.values();
  if (power == 1) {
    for (double& value : values) value *= weight;
  } else if (power == 0.5) {
    for (double& value : values) value = weight * std::sqrt(value);
  } else {
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (k % 65536 == 65535) checkpoint();
      values[k] = weight * absolute_power(values[k], power);
    }
  }
}

void Problem::add_gradient(std::span<const PlanEntry> change, Grid& gradient) {
  if (objective_.alpha == 0) return;
  const double weight = 2 * objective_.alpha / sides();
  for (int side = 0; side < sides(); ++side) {
    if (objective_.q == 2) {
      product_.add(gradient, -weight * cross_weight(), g_->side(side), change, column_factor(side));
    } else {
      add_power_differences(gradient, g_->side(side), h_->side(side), change, weight, objective_.q);
    }
  }
  if (objective_.q == 2 && objective_.has_free_marginals) add_separable_terms(change, gradient);
}

void Problem::add_separable_terms(std::span<const PlanEntry> change, Grid& gradient) {
  const int rows = gradient.rows();
  const int columns = gradient.columns();
  separable_.assign_zeros(4, std::max(rows, columns));
  double* row_change = separable_[0];
  double* column_change = separable_[1];
  double* row_term = separable_[2];
  double* column_term = separable_[3];
  for (const auto [row, column, mass] : change) {
    row_change[row] += 2 * objective_.alpha / sides() * mass;
    column_change[column] += 2 * objective_.alpha / sides() * mass;
  }
  for (int side = 0; side < sides(); ++side) {
    for (int k = 0; k < rows; ++k) {
      const double* c = g_->side(side)[k];
      const double* factor = is_kl() ? g_->log_side(side)[k] : c;
      const double offset = is_kl() ? 1 : 0;
      const double mass = row_change[k];
      for (int i = 0; i < rows && mass != 0; ++i) row_term[i] += mass * c[i] * (factor[i] - offset);
    }
    for (int l = 0; l < columns; ++l) {
      const double* d = h_->side(side)[l];
      const double mass = column_change[l];
      for (int j = 0; j < columns && mass != 0; ++j) {
        column_term[j] += mass * (is_kl() ? d[j] : d[j] * d[j]);
      }
    }
  }
  for (int i = 0; i < rows; ++i) {
    double* row = gradient[i];
    for (int j = 0; j < columns; ++j) row[j] += row_term[i] + column_term[j];
  }
}

void Problem::dense_gradient(const Grid& plan, Grid& gradient) {
  gradient.assign(linear_);
  if (objective_.q == 2) {
    for (int side = 0; side < sides(); ++side) {
      product_.add(gradient, -2 * objective_.alpha / sides() * cross_weight(), g_->side(side), plan,
                   column_factor(side));
    }
    return;
  }
  entries_.resize(plan.columns());
  for (int i = 0; i < plan.rows(); ++i) {
    for (int j = 0; j < plan.columns(); ++j) entries_[j] = {i, j, plan[i][j]};
    add_gradient(entries_, gradient);
  }
}

double Problem::value(const Plan& plan, const Grid& gradient) const {
  const double twice = inner_product(linear_.view(), plan) + inner_product(gradient.view(), plan);
  return (objective_.has_free_marginals ? 0 : separable_at_product_) + twice / 2;
}

double Problem::value(const Grid& plan, const Grid& gradient) const {
  double twice = 0;
  for (int i = 0; i < plan.rows(); ++i) {
    double row = 0;
    for (int j = 0; j < plan.columns(); ++j) row += plan[i][j] * (linear_[i][j] + gradient[i][j]);
    twice += row;
  }
  return separable_at_product_ + twice / 2;
}

double Problem::noise(double value) const {
  return 1e-14 * (std::abs(separable_at_product_) * (is_kl() ? 64 : 1) + std::abs(value));
}

double Problem::accurate_value(const Plan& plan) const {
  double sum = inner_product(linear_.view(), plan);
  const std::span entries(plan);
  for (std::size_t k = 0; k < plan.size() && objective_.alpha > 0; ++k) {
    if (k % 256 == 255) checkpoint();
    const auto entry = entries.subspan(k, 1);
    sum += directed_interaction(entry, entry) + 2 * interaction(entry, entries.first(k));
  }
  return std::max(sum, 0.0);  // The terms of the KL loss can round to just below 0.
}

double Problem::interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const {
  const double forward = directed_interaction(a, b);
  return sides() == 1 ? forward : (forward + directed_interaction(b, a)) / 2;
}

double Problem::directed_interaction(std::span<const PlanEntry> a,
                                     std::span<const PlanEntry> b) const {
  const auto sum_of_powers = [&](auto power) {
    return sum_over_pairs(a, b, [&](const PlanEntry& x) {
      return [power, c = g_->structure[x.row], d = h_->structure[x.column]](const PlanEntry& y) {
        return power(c[y.row] - d[y.column]);
      };
    });
  };
  const auto divergence = [&](const PlanEntry& x) {
    return [c = g_->structure[x.row], log_c = g_->logarithm[x.row], d = h_->structure[x.column],
            log_d = h_->logarithm[x.column]](const PlanEntry& y) {
      return c[y.row] * (log_c[y.row] - log_d[y.column]) + (d[y.column] - c[y.row]);
    };
  };
  const double q = objective_.q;
  if (is_kl()) return objective_.alpha * sum_over_pairs(a, b, divergence);
  if (q == 2) return objective_.alpha * sum_of_powers([](double step) { return step * step; });
  return objective_.alpha * sum_of_powers([q](double step) { return absolute_power(step, q); });
}

void Problem::product_cost(Grid& cost) {
  cost.assign(linear_);
  const double mass = objective_.variant.mass;
  const double weight = 2 * objective_.alpha * mass / sides();
  if (!is_kl() && (objective_.q != 2 || !objective_.has_free_marginals)) {
    return add_column_distances(cost, g_->means, h_->means, sides(), weight, objective_.q);
  }
  const Grid& column_means = is_kl() ? h_->log_means : h_->means;
  for (int side = 0; side < sides(); ++side) {
    for (int i = 0; i < cost.rows(); ++i) {
      const double factor = weight * cross_weight() * g_->means[side][i];
      for (int j = 0; j < cost.columns(); ++j) cost[i][j] -= factor * column_means[side][j];
    }
  }
  if (!objective_.has_free_marginals) return;
  // Separable terms see only the marginals, which these entries share with the product.
  entries_.assign(1, {0, 0, -mass});
  for (int i = 0; i < cost.rows(); ++i) entries_.push_back({i, 0, mass * g_->weights[i]});
  for (int j = 0; j < cost.columns(); ++j) entries_.push_back({0, j, mass * h_->weights[j]});
  add_separable_terms(entries_, cost);
}

void Problem::anchored_cost(int row, int column, Grid& cost) {
  cost.assign(linear_);
  const PlanEntry anchor{row, column, objective_.variant.mass};
  add_gradient({&anchor, 1}, cost);
}

void Problem::profile_cost(Grid& cost) const {
  constexpr int kParts = PreparedGraph::kProfileParts;
  cost.assign(linear_);
  add_column_distances(cost, g_->profiles, h_->profiles, kParts, objective_.alpha / kParts,
                       objective_.q);
}

}  // namespace gromov
