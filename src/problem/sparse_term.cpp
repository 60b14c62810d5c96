#include "problem/sparse_term.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/power.h"

namespace gromov {

SparseTerm::SparseTerm(std::array<AttributedEdges, 2> edges, std::array<Index, 2> sizes,
                       double weight, double exponent)
    : edges_(std::move(edges)),
      sizes_(sizes),
      weight_(weight),
      exponent_(exponent),
      directions_(edges_[0].directed || edges_[1].directed ? 2 : 1) {
  for (const int side : {0, 1}) {
    for (int direction = 0; direction < directions_; ++direction) {
      neighbours_[side].emplace_back(edges_[side], sizes[side], direction);
    }
    for (Index row = 0; row < std::ssize(edges_[side].edges); ++row) {
      alone_[side].push_back(side == 0 ? cost(row, kNoEdge) : cost(kNoEdge, row));
    }
  }
}

double SparseTerm::cost(Index a, Index b) const {
  return weight_ / directions_ *
         absolute_power(edge_cost(edges_[0].data, a, edges_[1].data, b), exponent_);
}

SparseTerm::Losses::Losses(const SparseTerm& term, const Plan& plan, double scale) : term_(&term) {
  const auto for_each_entry = [&](auto add) {
    for (const auto [row, column, mass] : plan) {
      if (row >= 0 && column >= 0) add(row, PlanEntry{row, column, scale * mass});
    }
  };
  by_row_ = {static_cast<std::size_t>(term.sizes_[0]), for_each_entry};
  for (const int side : {0, 1}) {
    checkpoint();
    std::vector<double> sums(term.sizes_[side]);
    for_each_entry([&](int row, PlanEntry e) { sums[side == 0 ? row : e.column] += e.mass; });
    own_[side].resize(sums.size());
    for (const Neighbours& arcs : term.neighbours_[side]) {
      for (int node = 0; node < std::ssize(sums); ++node) {
        for (const auto [to, row] : arcs.of(node))
          own_[side][node] += term.alone_[side][row] * sums[to];
      }
    }
  }
}

void SparseTerm::Losses::add(int row, std::span<const int> columns, double factor,
                             double* out) const {
  checkpoint();
  const SparseTerm& term = *term_;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    out[k] += factor * (own_[0][row] + own_[1][columns[k]]);
  }
  for (int direction = 0; direction < term.directions_; ++direction) {
    const Neighbours& back = term.neighbours_[1][term.directions_ - 1 - direction];
    for (const auto [neighbour, a] : term.neighbours_[0][direction].of(row)) {
      for (const PlanEntry& entry : by_row_.of(neighbour)) {
        for (const auto [column, b] : back.of(entry.column)) {
          const auto found = std::ranges::lower_bound(columns, column);
          if (found == columns.end() || *found != column) continue;
          const double saving = term.alone_[0][a] + term.alone_[1][b] - term.cost(a, b);
          out[found - columns.begin()] -= factor * entry.mass * saving;
        }
      }
    }
  }
}

double SparseTerm::Losses::value() const {
  double sum = 0;
  for_each([&](const PlanEntry& entry, double loss) { sum += entry.mass * loss; });
  return std::max(sum, 0.0);
}

}  // namespace gromov
