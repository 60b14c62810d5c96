#pragma once

#include <cstdint>
#include <vector>

#include "graph/canonical_order.h"
#include "gromov/graph.h"

namespace gromov {

/// What joins a node to another: the labels of the arcs out and back, counted from 1, or 0 for no
/// arc. An undirected edge is an arc out from both of its ends.
struct Joint {
  int out = 0;
  int back = 0;
};

/// The edits that are saved by turning one edge into another, against deleting and inserting.
inline int edge_saving(int label, int other) {
  return label == 0 || other == 0 ? 0 : 1 + static_cast<int>(label == other);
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
  MatrixOf<int> arcs;                              ///< Their labels, with loops on the diagonal.
  std::vector<std::vector<Neighbour>> neighbours;  ///< In either direction, and without loops.
  bool directed = false;
  std::int64_t edge_count = 0;
  Fingerprint fingerprint;

  int size() const { return static_cast<int>(labels.size()); }
  Joint joint(int from, int to) const { return {arcs(from, to), directed ? arcs(to, from) : 0}; }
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
EditPair prepare_edit_pair(const Graph& g, const Graph& h);

}  // namespace gromov
