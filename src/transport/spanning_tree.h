#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "transport/supplies.h"

namespace gromov {

/// The basis of a transport problem as a rooted tree. Columns are nodes 0 to columns - 1, and the
/// rows follow. Nodes are kept in preorder in one array, so a subtree is a contiguous range.
class SpanningTree {
 public:
  void assign(const Supplies& supplies, const Basis& basis);
  void read_basis(Basis& basis) const;

  /// Sends as much flow as possible around the cycle that the arc closes, and swaps the arc for the
  /// one that runs dry. Returns the end of the new arc whose subtree has moved.
  int exchange(int row, int column);

  int row_node(int row) const { return columns_ + row; }
  bool is_row(int node) const { return node >= columns_; }
  int parent(int node) const { return nodes_[node].parent; }
  /// The arc between a node and its parent.
  BasisArc arc_above(int node) const {
    const Node& child = nodes_[node];
    return is_row(node) ? BasisArc{node - columns_, child.parent, child.flow}
                        : BasisArc{child.parent - columns_, node, child.flow};
  }

  /// Every node, parents before children.
  std::span<const int> preorder() const { return order_; }
  std::span<const int> subtree(int node) const {
    return preorder().subspan(position_[node], nodes_[node].size);
  }

 private:
  struct Node {
    int parent;
    int size;           ///< Of its subtree.
    std::int64_t flow;  ///< On the arc to its parent.
  };

  void find_cycle(int row_end, int column_end);
  void reroot_subtree(std::span<const int> stem, int new_parent, std::int64_t flow);
  void move_in_preorder(int from, int new_parent);

  int columns_ = 0;
  std::vector<Node> nodes_;
  std::vector<int> order_;
  std::vector<int> position_;

  /// The cycle's nodes below the join, upwards from the entering arc's row and from its column.
  std::vector<int> sides_[2];
  std::vector<int> moved_;
  std::vector<int> first_link_;
  std::vector<int> next_link_;
};

}  // namespace gromov
