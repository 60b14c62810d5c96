#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "graph/canonical_order.h"
#include "gromov/graph.h"

namespace gromov {

/// The search counts a node's edges in 16 bits, four times over.
constexpr int kMostEdgesAtNode = 8000;

/// The parallel arcs from one node to another, and their label, which is counted from 1.
struct Bundle {
  int label = 0;
  int count = 0;
};

/// What joins a node to another. An undirected edge is an arc out from both of its ends.
struct Joint {
  Bundle out;
  Bundle back;
};

/// The edits that are saved by turning some edges into others, against deleting and inserting.
inline int edge_saving(Bundle a, Bundle b) {
  return std::min(a.count, b.count) << static_cast<int>(a.label == b.label);
}

inline int joint_saving(Joint a, Joint b) {
  return edge_saving(a.out, b.out) + edge_saving(a.back, b.back);
}

/// A graph in canonical order, with small integers for its labels.
struct EditGraph {
  struct Neighbour {
    int node = 0;
    Joint joint;
  };

  std::vector<int> original;  ///< Each node's index in the caller's graph.
  std::vector<int> labels;
  std::vector<Bundle> bundles;                     ///< Row by row, with loops on the diagonal.
  std::vector<std::vector<Neighbour>> neighbours;  ///< In either direction, and without loops.
  bool directed = false;
  std::int64_t edge_count = 0;
  Fingerprint fingerprint;

  int size() const { return static_cast<int>(labels.size()); }
  Bundle arcs(int from, int to) const { return bundles[from * size() + to]; }
  Joint joint(int from, int to) const {
    return {arcs(from, to), directed ? arcs(to, from) : Bundle{}};
  }
};

/// Two graphs, in an order that ignores which came first.
///
/// To relabel a node never costs more than to delete one and insert another. So a best mapping
/// pairs all nodes of the smaller graph, and its edits are most_edits() less what its pairs save.
struct EditPair {
  EditGraph rows;  ///< The smaller.
  EditGraph columns;
  bool swapped = false;  ///< Whether the caller's first graph gives the columns.

  /// To relabel or insert every node, and to delete and insert every edge.
  std::int64_t most_edits() const { return columns.size() + rows.edge_count + columns.edge_count; }

  /// What a pair saves by itself: by its labels and its loops.
  int node_saving(int row, int column) const {
    return static_cast<int>(rows.labels[row] == columns.labels[column]) +
           edge_saving(rows.arcs(row, row), columns.arcs(column, column));
  }

  /// No mapping saves more than this, which follows from how often each label occurs.
  int most_saving() const;
};

/// Checks the graphs too.
EditPair prepare_edit_pair(const Graph& g, const Graph& h, bool lengths_are_counts);

}  // namespace gromov
