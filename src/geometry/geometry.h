#pragma once

#include <array>
#include <memory>
#include <span>

#include "base/grid.h"
#include "base/threads.h"
#include "graph/graph_data.h"

namespace gromov {

/// Work that takes a row for every node is done in full up to here.
inline constexpr Index kAffordableRows = 2500;
/// How many rows to ask for at a time.
inline constexpr int kRowBatch = 16;

/// A structure matrix C, which need not be held. A call does a batch of rows or a whole product, so
/// that nothing is dispatched per entry. `direction` 1 stands for the transpose. What is built on
/// these calls serves every geometry: subspace.h and factors.h for low rank, cuts.h for parts.
class Geometry {
 public:
  virtual ~Geometry() = default;

  int size() const { return size_; }
  bool is_directed() const { return is_directed_; }

  /// A row for each of `nodes`. Valid until the next call.
  const Matrix& rows(std::span<const int> nodes, int direction = 0);
  /// out += thin^T C. By default it reads every row.
  virtual void add_product(ConstView thin, int direction, Grid& out);
  /// About the processor cycles for one entry of a row.
  virtual double cycles_per_entry() const { return 4; }

  /// If C is 0 but at some edges: those, with their entries as their one feature.
  virtual const AttributedEdges* sparse_entries() const { return nullptr; }
  /// What stands for it among coarse parts: a geometry in which near nodes have like rows.
  virtual Geometry& smoothed() { return *this; }

 protected:
  Geometry(Index size, bool is_directed, Threads threads)
      : size_(static_cast<int>(size)), is_directed_(is_directed), threads_(threads) {}
  Threads threads() const { return threads_; }

 private:
  /// Fills `rows`, which has its shape. `direction` is 0 unless the geometry is directed.
  virtual void measure(std::span<const int> nodes, int direction, Matrix& rows) = 0;

  int size_;
  bool is_directed_;
  Threads threads_;
  Matrix rows_;
};

using GeometryPair = std::array<Geometry*, 2>;

/// 2 if either is directed, else 1.
inline int directions_of(const GeometryPair& pair) {
  return pair[0]->is_directed() || pair[1]->is_directed() ? 2 : 1;
}

/// Its node k is the graph's order[k], or k if `order` is empty. The graph outlives it.
std::unique_ptr<Geometry> geometry_of(const Graph& graph, std::span<const int> order = {},
                                      Threads threads = {});

/// Whether that geometry would have sparse_entries().
bool has_sparse_structure(const Graph& graph);

// The kinds, each in a file of its own. The dense one is in dense.h.
std::unique_ptr<Geometry> point_geometry(PointList cloud, std::string name, Threads threads);
std::unique_ptr<Geometry> path_geometry(Index size, EdgeList list, Threads threads);
std::unique_ptr<Geometry> adjacency_geometry(Index size, EdgeList list, Threads threads);

/// The inverse of a permutation.
std::vector<int> positions_in(std::span<const int> order);

}  // namespace gromov
