#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "geometry/geometry.h"
#include "kernels/matrix_updates.h"

namespace gromov {

/// A padded matrix and its transpose, which is the same view if it is symmetric.
class DenseGeometry final : public Geometry {
 public:
  DenseGeometry(ConstView matrix, ConstView transposed, Threads threads = {})
      : Geometry(matrix.rows, matrix.data != transposed.data, threads),
        sides_{matrix, transposed} {}

  void add_product(ConstView thin, int direction, Grid& out) override {
    add_transposed_product(out, thin, sides_[direction], threads());
  }

 private:
  void measure(std::span<const int> nodes, int direction, Matrix& rows) override {
    for (Index k = 0; k < rows.rows(); ++k) {
      std::copy_n(sides_[direction][nodes[k]], size(), &rows(k, 0));
    }
  }

  std::array<ConstView, 2> sides_;
};

/// The caller's matrix in another order, since it is too large to copy.
class ReorderedGeometry final : public Geometry {
 public:
  ReorderedGeometry(ConstView matrix, bool is_directed, std::span<const int> order)
      : Geometry(matrix.rows, is_directed, {}),
        matrix_(matrix),
        order_(order.begin(), order.end()) {
    order_.resize(size());
    if (order.empty()) std::iota(order_.begin(), order_.end(), 0);
  }

 private:
  void measure(std::span<const int> nodes, int direction, Matrix& rows) override {
    for (Index k = 0; k < rows.rows(); ++k) {
      const int from = order_[nodes[k]];
      for (int to = 0; to < size(); ++to) {
        rows(k, to) = direction == 0 ? matrix_[from][order_[to]] : matrix_[order_[to]][from];
      }
    }
  }

  ConstView matrix_;
  std::vector<int> order_;
};

}  // namespace gromov
