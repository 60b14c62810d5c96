#include "problem/edge_term.h"

#include <algorithm>
#include <tuple>

#include "base/cancellation.h"
#include "base/interleaved_sum.h"

namespace gromov {
namespace {

/// A table of the costs between kinds may have this many entries, or as many as a plan.
constexpr std::int64_t kSmallTable = 1 << 16;

/// Calls visit(row, its entries) for each row of a matrix that is sorted by position.
void for_each_row(std::span<const PlanEntry> entries, auto visit) {
  for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    while (end < entries.size() && entries[end].row == entries[begin].row) ++end;
    visit(entries[begin].row, entries.subspan(begin, end - begin));
  }
}

}  // namespace

void EdgeTerm::assign(Side first, Side second, double weight) {
  weight_ = weight;
  weights_ = {first.weights, second.weights};
  edges_ = {first.edges, second.edges};
  for (const int side : {0, 1}) {
    if (edges_[side] != nullptr) continue;
    none_ = std::make_unique<const PreparedEdges>(without_edges(weights_[side]));
    edges_[side] = none_.get();
  }
  const EdgeKinds& a = g().kinds;
  const EdgeKinds& b = h().kinds;
  const std::int64_t plan_size = std::ssize(first.weights) * std::ssize(second.weights);
  const bool is_small = std::int64_t{a.count()} * b.count() <= std::max(kSmallTable, plan_size);
  costs_.reshape(is_small ? a.count() : 0, b.count());
  overlaps_.reshape(costs_.rows(), b.count());
  for (int x = 0; x < costs_.rows(); ++x) {
    for (int y = 0; y < b.count(); ++y) {
      costs_[x][y] = weight * edge_cost(a, x, b, y);
      overlaps_[x][y] = overlap_of(x, y);
    }
  }
}

double EdgeTerm::largest_cost() const {
  return 2 * weight_ * (std::ranges::max(g().kinds.norms) + std::ranges::max(h().kinds.norms));
}

void EdgeTerm::add_gradient(std::span<const PlanEntry> change, bool with_norms, Grid& gradient) {
  const double factor = 2.0 / sides();
  const View<double> out = gradient.view();
  for (int side = 0; side < sides(); ++side) {
    const Arcs& rows = g().side(side);
    const Arcs& columns = h().side(side);
    for (const auto [k, l, mass] : change) {
      const std::span<const Arcs::Arc> others = columns.from(l);
      const double scale = factor * mass;
      if (others.size() > 64) checkpoint();
      for (const auto [i, kind] : rows.from(k)) {
        double* row = out[i];
        if (is_tabulated()) {
          const double* overlaps = overlaps_[kind];
          for (const auto [j, other] : others) row[j] -= scale * overlaps[other];
        } else {
          for (const auto [j, other] : others) row[j] -= scale * overlap_of(kind, other);
        }
      }
    }
  }
  if (!with_norms) return;
  clear_sums();
  for (const auto [row, column, mass] : change) {
    sums_[0][row] += mass;
    sums_[1][column] += mass;
  }
  add_norms(gradient);
}

/// Calls visit(factor, a, b) where the gradient at T has the part factor a T b^T.
void EdgeTerm::for_shared_channels(auto visit) const {
  const auto key = [](const Arcs::Channel& channel) {
    return std::tuple(channel.column, channel.label);
  };
  for (int side = 0; side < sides(); ++side) {
    const Arcs& rows = g().side(side);
    const Arcs& columns = h().side(side);
    auto other = columns.channels.begin();
    for (const Arcs::Channel& own : rows.channels) {
      while (other != columns.channels.end() && key(*other) < key(own)) ++other;
      if (other == columns.channels.end() || key(*other) != key(own)) continue;
      visit(-2 * weight_ * own.weight / sides(),
            std::span(rows.entries).subspan(own.begin, own.end - own.begin),
            std::span(columns.entries).subspan(other->begin, other->end - other->begin));
    }
  }
}

void EdgeTerm::add_gradient(const Grid& change, bool with_norms, Grid& gradient) {
  const int columns = change.columns();
  for_shared_channels([&](double factor, auto a, auto b) {
    for_each_row(a, [&](int i, std::span<const PlanEntry> entries) {
      if (i % 64 == 63) checkpoint();
      line_.assign(columns, 0);
      double* line = line_.data();
      for (const PlanEntry& entry : entries) {
        const double* source = change[entry.column];
        const double scale = factor * entry.mass;
        for (int l = 0; l < columns; ++l) line[l] += scale * source[l];
      }
      double* row = gradient[i];
      for (const auto [j, l, value] : b) row[j] += value * line[l];
    });
  });
  if (!with_norms) return;
  clear_sums();
  for (int i = 0; i < change.rows(); ++i) {
    const double* row = change[i];
    sums_[0][i] = interleaved_sum(columns, [=](int j) { return row[j]; });
    for (int j = 0; j < columns; ++j) sums_[1][j] += row[j];
  }
  add_norms(gradient);
}

void EdgeTerm::add_product_gradient(double mass, bool with_norms, Grid& gradient) {
  const int columns = gradient.columns();
  for_shared_channels([&](double factor, auto a, auto b) {
    line_.assign(columns, 0);
    double* line = line_.data();
    for (const auto [j, l, value] : b) line[j] += value * weights_[1][l];
    for_each_row(a, [&](int i, std::span<const PlanEntry> entries) {
      double mean = 0;
      for (const PlanEntry& entry : entries) mean += entry.mass * weights_[0][entry.column];
      const double scale = factor * mass * mean;
      double* row = gradient[i];
      for (int j = 0; j < columns; ++j) row[j] += scale * line[j];
    });
  });
  if (!with_norms) return;
  for (const int side : {0, 1}) {
    sums_[side].assign(weights_[side].begin(), weights_[side].end());
    for (double& sum : sums_[side]) sum *= mass;
  }
  add_norms(gradient);
}

void EdgeTerm::clear_sums() {
  for (const int side : {0, 1}) sums_[side].assign(weights_[side].size(), 0);
}

void EdgeTerm::add_norms(Grid& gradient) {
  for (const int graph : {0, 1}) {
    const PreparedEdges& edges = *edges_[graph];
    const std::vector<double>& sums = sums_[graph];
    std::vector<double>& terms = norm_terms_[graph];
    terms.assign(sums.size(), 0);
    for (int k = 0; k < std::ssize(sums); ++k) {
      if (sums[k] == 0) continue;
      for (const int side : {0, 1}) {
        for (const auto [i, kind] : edges.side(side).from(k)) {
          terms[i] += weight_ * sums[k] * edges.kinds.norms[kind];
        }
      }
    }
  }
  const double* column_terms = norm_terms_[1].data();
  for (int i = 0; i < gradient.rows(); ++i) {
    double* row = gradient[i];
    const double row_term = norm_terms_[0][i];
    for (int j = 0; j < gradient.columns(); ++j) row[j] += row_term + column_terms[j];
  }
}

double EdgeTerm::interaction(std::span<const PlanEntry> a, std::span<const PlanEntry> b) const {
  const double forward = directed_interaction(a, b);
  return sides() == 1 ? forward : (forward + directed_interaction(b, a)) / 2;
}

double EdgeTerm::value(std::span<const PlanEntry> plan) const {
  double sum = 0;
  for (std::size_t k = 0; k < plan.size(); ++k) {
    if (k % 256 == 255) checkpoint();
    const auto [i, j, mass] = plan[k];
    sum += mass * mass * cost(i, i, j, j) + 2 * interaction(plan.subspan(k, 1), plan.first(k));
  }
  return sum;
}

double EdgeTerm::directed_interaction(std::span<const PlanEntry> a,
                                      std::span<const PlanEntry> b) const {
  const auto sum_with = [&](auto between_kinds) {
    double total = 0;
    for (const PlanEntry& x : a) {
      const std::int32_t* c = g().kinds.between[x.row];
      const std::int32_t* d = h().kinds.between[x.column];
      total += x.mass * interleaved_sum(std::ssize(b), [&](int k) {
                 return b[k].mass * between_kinds(c[b[k].row], d[b[k].column]);
               });
    }
    return total;
  };
  if (!is_tabulated()) return sum_with([this](int x, int y) { return cost_of(x, y); });
  return sum_with([costs = costs_.view()](int x, int y) { return costs[x][y]; });
}

}  // namespace gromov
