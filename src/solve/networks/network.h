#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "gromov/networks.h"
#include "solve/networks/traits.h"

namespace gromov::networks {

inline constexpr int kNone = -1;

/// From one number to before another, as a range. Clang 14 cannot read libstdc++'s own.
struct Numbers {
  int from;
  int to;

  Numbers begin() const { return *this; }
  int end() const { return to; }
  int operator*() const { return from; }
  void operator++() { ++from; }
  bool operator!=(int last) const { return from != last; }
};

/// A graph of edges in an order that ignores the caller's numbering. Two neighbours have one link
/// from each to the other, whichever way their edges point. Loops are left out.
struct Network {
  int size() const { return static_cast<int>(original.size()); }
  int degree(int node) const { return first[node + 1] - first[node]; }
  Numbers links(int node) const { return {first[node], first[node + 1]}; }
  std::span<const int> neighbours(int node) const {
    return std::span(ends).subspan(first[node], degree(node));
  }
  /// Or kNone.
  int link_between(int from, int to) const {
    const std::span<const int> around = neighbours(from);
    const auto found = std::ranges::lower_bound(around, to);
    if (found == around.end() || *found != to) return kNone;
    return first[from] + static_cast<int>(found - around.begin());
  }

  std::vector<int> original;  ///< Each node's index in the graph.
  std::vector<int> first;     ///< By node, and one more: its first link.
  std::vector<int> ends;      ///< By link. Those of a node are sorted.
  std::vector<int> reverse;   ///< By link: the one that leads back.
  FloatGrid node_traits;
  FloatGrid link_traits;  ///< Of the directions, lengths and data of the edges.
};

/// The rows are the smaller network.
struct NetworkPair {
  NetworkPair(const Graph& g, const Graph& h, const NetworkOptions& options, Threads threads);

  Network rows;
  Network columns;
  bool swapped = false;
  /// By link of the rows, up to 1. The links of a clique are kept or lost together, so those that
  /// lie in triangles say less each.
  std::vector<float> link_weights;
  std::vector<int> known;  ///< By row: the column of its landmark, or kNone.
  std::vector<int> given;  ///< The same for the options' partners. Empty without those.
};

}  // namespace gromov::networks
