#pragma once

// With edge data, the structure term also has beta e(E_ik, E'_jl) T_ij T_kl. Between edges a and b,
//   e(a, b) = norm(a) + norm(b) - overlap(a, b),
// where norm(a) = e(a, no edge). The overlap is 0 unless both are edges, so its sums are sparse.

#include <cstdint>
#include <span>
#include <vector>

#include "base/grid.h"
#include "graph/canonical_order.h"
#include "gromov/graph.h"
#include "gromov/plan.h"

namespace gromov {

/// The edge data between some of a graph's nodes. Each distinct row of it is a kind, numbered by
/// value from 1. Kind 0 is "no edge".
struct EdgeKinds {
  GridOf<std::int32_t> between;  ///< The kind from each node to each other.
  EdgeData data;                 ///< Kind k has row k - 1.
  std::vector<double> norms;     ///< By kind.

  int count() const { return static_cast<int>(norms.size()); }
};

EdgeKinds edge_kinds(const Graph& graph, std::span<const int> nodes);

/// e(a, b) for a kind of g and one of h.
double edge_cost(const EdgeKinds& g, int a, const EdgeKinds& h, int b);

/// Replaces the entries of a structure that have an edge by hashes of both, so that
/// canonical_order() sees the edge data. The structure starts at (offset, offset) of `matrix`.
/// Returns a hash for each row that covers them with all its bits.
std::vector<Fingerprint> mark_edges(const EdgeKinds& kinds, Matrix& matrix, int offset = 0);

/// A graph's edges in one direction.
struct Arcs {
  struct Arc {
    std::int32_t node;
    std::int32_t kind;
  };

  /// The overlap is a sum over channels of weight a b. There is one for having an edge, one for
  /// each label of each column, and one for each feature.
  struct Channel {
    int column;  ///< -1 for having an edge, then the labels' columns, then the features'.
    std::int64_t label;
    double weight;
    std::size_t begin;  ///< In `entries`.
    std::size_t end;
  };

  std::span<const Arc> from(int node) const {
    return {arcs.data() + first[node], arcs.data() + first[node + 1]};
  }

  std::vector<std::size_t> first;  ///< By node: its first in `arcs`.
  std::vector<Arc> arcs;
  std::vector<Channel> channels;  ///< Sorted by column and label.
  Plan entries;                   ///< Each channel's sparse matrix, sorted by position.
};

/// The edge data of a prepared graph.
struct PreparedEdges {
  EdgeKinds kinds;
  Arcs forward;
  Arcs backward;  ///< Empty if the data is symmetric.
  bool has_loops = false;
  double mean_norm = 0;  ///< Over pairs of nodes, by their weights.

  bool is_symmetric() const { return backward.first.empty(); }
  const Arcs& side(int which) const { return which == 0 || is_symmetric() ? forward : backward; }
};

/// `weights` has one for each node of `kinds`.
PreparedEdges prepare_edges(EdgeKinds kinds, std::span<const double> weights);

/// The same for a graph that has no edges.
PreparedEdges without_edges(std::span<const double> weights);

}  // namespace gromov
