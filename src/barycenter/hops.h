#pragma once

#include <algorithm>
#include <limits>

#include "gromov/graph.h"

namespace gromov {

/// The numbers of edges on the shortest paths of a graph that gains one edge at a time.
class Hops {
 public:
  Hops(Index size, bool directed)
      : hops_(MatrixOf<int>::Constant(size, size, kFar)), directed_(directed) {
    hops_.diagonal().setZero();
  }

  void add(const Edge& edge) {
    add_arc(edge.source, edge.target);
    if (!directed_) add_arc(edge.target, edge.source);
  }

  /// Pairs that no path joins have the size of the graph.
  int operator()(Index i, Index k) const { return std::min<int>(hops_(i, k), hops_.rows()); }

 private:
  static constexpr int kFar = std::numeric_limits<int>::max() / 4;

  void add_arc(int source, int target) {
    for (Index i = 0; i < hops_.rows(); ++i) {
      const int through = hops_(i, source) + 1;
      if (through >= hops_(i, target)) continue;
      hops_.row(i) = hops_.row(i).array().min(hops_.row(target).array() + through);
    }
  }

  MatrixOf<int> hops_;
  bool directed_;
};

}  // namespace gromov
