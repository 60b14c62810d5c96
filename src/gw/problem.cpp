#include "gw/problem.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/cancellation.h"
#include "base/power.h"
#include "kernels/dispatch.h"
#include "kernels/gradient.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// Rows of the plan that are multiplied at a time: their product with C' stays in the cache.
constexpr int kPanelRows = 64;

/// Calls add(band, first_row) on bands of `out` that are each a few milliseconds of work at most.
template <class Add>
void for_each_band(Grid& out, std::size_t terms, Add add) {
  const auto affordable = static_cast<int>((1 << 20) / (terms * out.columns() + 1));
  const int rows = padded(affordable + 1);
  for (int begin = 0; begin < out.rows(); begin += rows) {
    if (rows < out.rows()) checkpoint();
    add(View<double>{out[begin], std::min(rows, out.rows() - begin), out.columns(),
                     out.view().stride},
        begin);
  }
}

void add_power_differences(Grid& out, ConstView a, ConstView b, std::span<const PlanEntry> entries,
                           double factor, double order) {
  constexpr std::size_t kEntriesAtATime = 128;
  for (std::size_t done = 0; done < entries.size(); done += kEntriesAtATime) {
    if (done > 0) checkpoint();
    const auto count = static_cast<int>(std::min(kEntriesAtATime, entries.size() - done));
    for_each_band(out, count, [&](View<double> band, int first_row) {
      const ConstView a_band{a.data + first_row, a.rows, band.rows, a.stride};
      kernels<GradientKernels>().add_power_differences(band, a_band, b, &entries[done], count,
                                                       factor, order);
    });
  }
}

/// out[i][j] += factor sum_k |a[k][i] - b[k][j]|^order over the first `rows` rows.
void add_column_distances(Grid& out, const Grid& a, const Grid& b, int rows, double factor,
                          double order) {
  std::array<PlanEntry, 32> diagonal;
  for (int done = 0; done < rows; done += diagonal.size()) {
    const int count = std::min<int>(diagonal.size(), rows - done);
    for (int k = 0; k < count; ++k) diagonal[k] = {done + k, done + k, 1};
    add_power_differences(out, a.view(), b.view(), std::span(diagonal).first(count), factor, order);
  }
}

/// sum_{x in a, y in b} mass_x mass_y power(C[x.row][y.row] - C'[x.column][y.column])
template <class Power>
double sum_over_pairs(ConstView c, ConstView d, std::span<const PlanEntry> a,
                      std::span<const PlanEntry> b, Power power) {
  double total = 0;
  for (const PlanEntry& x : a) {
    const double* c_row = c[x.row];
    const double* d_row = d[x.column];
    double sum = 0;
    for (const PlanEntry& y : b) sum += y.mass * power(c_row[y.row] - d_row[y.column]);
    total += x.mass * sum;
  }
  return total;
}

}  // namespace

void Problem::assign(const PreparedGraph& g, const PreparedGraph& h, const Objective& objective,
                     ConstView given_cost) {
  g_ = &g;
  h_ = &h;
  objective_ = objective;
  left_out_ = objective.q == 2 ? objective.alpha * (g.mean_square + h.mean_square) : 0;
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
  const std::span values(linear_[0], linear_.size());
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

void Problem::add_gradient(const Plan& change, Grid& gradient) {
  if (objective_.alpha == 0) return;
  if (objective_.q != 2) return add_whole_gradient(change, gradient);
  for (int side = 0; side < sides(); ++side) add_product(side, change, gradient);
}

void Problem::add_whole_gradient(std::span<const PlanEntry> change, Grid& gradient) const {
  for (int side = 0; side < sides(); ++side) {
    add_power_differences(gradient, g_->side(side), h_->side(side), change,
                          2 * objective_.alpha / sides(), objective_.q);
  }
}

/// gradient -= 4 alpha C^T (change C') / sides, over only the rows that `change` touches.
void Problem::add_product(int side, const Plan& change, Grid& gradient) {
  const GradientKernels& kernel = kernels<GradientKernels>();
  const ConstView c = g_->side(side);
  for (int begin = 0; begin < c.rows; begin += kPanelRows) {
    std::array<bool, kPanelRows + 1> touched{};
    panel_entries_.resize(change.size());
    int count = 0;
    for (const auto [row, column, mass] : change) {
      const int local = std::min<unsigned>(row - begin, kPanelRows);
      touched[local] = true;
      panel_entries_[count] = {local, column, mass};
      count += local < kPanelRows ? 1 : 0;
    }
    if (count == 0) continue;

    std::array<int, kPanelRows> panel_row;
    std::array<const double*, kPanelRows> c_rows;
    int rows = 0;
    for (int local = 0; local < std::min(kPanelRows, c.rows - begin); ++local) {
      panel_row[local] = rows;
      c_rows[rows] = c[begin + local];
      rows += touched[local] ? 1 : 0;
    }
    for (int k = 0; k < count; ++k) panel_entries_[k].row = panel_row[panel_entries_[k].row];

    panel_.assign_zeros(rows, h_->size());
    kernel.add_sparse_product(panel_.view(), h_->side(side), panel_entries_.data(), count,
                              -4 * objective_.alpha / sides());
    for_each_band(gradient, rows / 8, [&](View<double> band, int) {
      kernel.add_outer_products(band, c_rows.data(), panel_.view());
      for (int r = 0; r < rows; ++r) c_rows[r] += band.rows;
    });
  }
}

double Problem::value(const Plan& plan, const Grid& gradient) const {
  const double twice = inner_product(linear_.view(), plan) + inner_product(gradient.view(), plan);
  return left_out_ + twice / 2;
}

double Problem::accurate_value(const Plan& plan) const {
  double sum = inner_product(linear_.view(), plan);
  const std::span entries(plan);
  for (std::size_t k = 0; k < plan.size() && objective_.alpha > 0; ++k) {
    if (k % 256 == 255) checkpoint();
    const auto entry = entries.subspan(k, 1);
    sum += directed_interaction(entry, entry) + 2 * interaction(entry, entries.first(k));
  }
  return sum;
}

double Problem::interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const {
  const double forward = directed_interaction(a, b);
  return sides() == 1 ? forward : (forward + directed_interaction(b, a)) / 2;
}

double Problem::directed_interaction(std::span<const PlanEntry> a,
                                     std::span<const PlanEntry> b) const {
  const auto sum = [&](auto power) {
    return objective_.alpha * sum_over_pairs(g_->side(0), h_->side(0), a, b, power);
  };
  if (objective_.q == 2) return sum([](double step) { return step * step; });
  return sum([q = objective_.q](double step) { return absolute_power(step, q); });
}

void Problem::product_cost(Grid& cost) const {
  cost.assign(linear_);
  add_column_distances(cost, g_->means, h_->means, sides(), 2 * objective_.alpha / sides(),
                       objective_.q);
}

void Problem::anchored_cost(int row, int column, Grid& cost) const {
  cost.assign(linear_);
  const PlanEntry anchor{row, column, 1};
  add_whole_gradient({&anchor, 1}, cost);
}

void Problem::profile_cost(Grid& cost) const {
  constexpr int kParts = PreparedGraph::kProfileParts;
  cost.assign(linear_);
  add_column_distances(cost, g_->profiles, h_->profiles, kParts, objective_.alpha / kParts,
                       objective_.q);
}

}  // namespace gromov
