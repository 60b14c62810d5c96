#include "geometry/geometry.h"
#include "graph/neighbours.h"

namespace gromov {
namespace {

class AdjacencyGeometry final : public Geometry {
 public:
  AdjacencyGeometry(Index size, EdgeList list, Threads threads)
      : Geometry(size, list.options.directed, threads),
        entries_{std::move(list.edges), {}, is_directed()},
        neighbours_{Neighbours(entries_, size, 0), Neighbours(entries_, size, 1)} {
    entries_.data.features.resize(std::ssize(entries_.edges), 1);
    std::ranges::transform(entries_.edges, entries_.data.features.data(), &Edge::length);
  }

  const AttributedEdges* sparse_entries() const override { return &entries_; }

  /// The number of steps, in either direction.
  Geometry& smoothed() override {
    if (!steps_) {
      EdgeList list{entries_.edges, {}};
      for (Edge& edge : list.edges) edge.length = 1;
      steps_ = path_geometry(size(), std::move(list), threads());
    }
    return *steps_;
  }

 private:
  void measure(std::span<const int> nodes, int direction, Matrix& rows) override {
    rows.setZero();
    for (Index k = 0; k < rows.rows(); ++k) {
      for (const auto [to, row] : neighbours_[direction].of(nodes[k])) {
        rows(k, to) = entries_.edges[row].length;
      }
    }
  }

  AttributedEdges entries_;
  std::array<Neighbours, 2> neighbours_;
  std::unique_ptr<Geometry> steps_;
};

}  // namespace

std::unique_ptr<Geometry> adjacency_geometry(Index size, EdgeList list, Threads threads) {
  return std::make_unique<AdjacencyGeometry>(size, std::move(list), threads);
}

}  // namespace gromov
