#pragma once

#include <numeric>
#include <vector>

namespace gromov {

/// Groups of nodes, each of which starts alone.
class DisjointSets {
 public:
  explicit DisjointSets(int size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  void join(int a, int b) {
    const int image = representative(b);
    parent_[representative(a)] = image;
  }

  int representative(int node) {
    while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
    return node;
  }

 private:
  std::vector<int> parent_;
};

}  // namespace gromov
