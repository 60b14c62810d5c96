#pragma once

#include <array>
#include <vector>

#include "solve/levels/masses.h"
#include "solve/levels/model.h"

namespace gromov::multiscale {

/// In a plan between parts, the partner of mass that stays unmatched.
inline constexpr int kNoPart = -1;

inline int part_of(const PlanEntry& entry, int side) {
  return side == 0 ? entry.row : entry.column;
}
inline bool is_match(const PlanEntry& entry) {
  return entry.row != kNoPart && entry.column != kNoPart;
}

/// One graph cut into parts, each with the mean point of its nodes.
struct Parts : NodePoints {
  std::vector<double> masses;
  /// Part k is made of the next level's parts first_child[k] to first_child[k + 1] - 1.
  std::vector<int> first_child;

  int size() const { return static_cast<int>(masses.size()); }
};

struct Level {
  std::array<Parts, 2> sides;
  std::array<double, 2> unmatched{};
  bool is_integral = false;
  /// The mean squared distance between the rows of structure of a node and of its part, summed over
  /// the sides: what this level cannot see.
  double blur = 0;
  std::vector<SparseTerm> sparse_terms;  ///< Only at the last level.

  int size() const { return std::max(sides[0].size(), sides[1].size()); }
  bool is_partial() const { return unmatched[0] > 0 || unmatched[1] > 0; }
};

struct Hierarchy {
  std::vector<Level> levels;  ///< From one part a side to a part for each node with mass.
  std::array<std::vector<int>, 2> nodes;  ///< For each part of the last level, its node.
};

/// The number of parts at each level: 1, and then from `coarsest` up to `nodes`.
std::vector<int> level_sizes(int coarsest, int nodes);

/// Halves each graph again and again, across the direction in which its nodes differ most in
/// structure and data together. Nearby parts get nearby numbers.
Hierarchy build_hierarchy(const Model& model, std::array<NodePoints, 2> nodes, const Masses& masses,
                          const std::vector<int>& sizes, std::uint64_t seed, Threads threads);

}  // namespace gromov::multiscale
