#pragma once

#include <vector>

#include "align/fold.h"

namespace gromov {

/// What an alignment earns, beside the weights of its pairs.
struct Pairing {
  TmWeight weight;
  bool circular = false;  ///< Whether each chain of x may be cut once, and its pieces swapped.
  double unbroken = 0;    ///< For a pair that follows another without a gap.
  double same_kind = 0;   ///< For a pair of equal residues.
};

/// Pairs residues in the order of their chains, by dynamic programming on the pairs that lie close.
class ResidueOrder {
 public:
  explicit ResidueOrder(const FoldPair& pair);

  /// For each residue of x under the motion, its partner or -1.
  std::vector<int> partners(const RigidMotion& motion, const Pairing& pairing);

 private:
  struct Near {
    int column;
    double weight;
  };
  /// The best alignment that ends in a pair.
  struct Link {
    double sum;
    int step, column, previous;
  };
  struct Ball {
    Point centre;
    double radius;
  };

  void find_near_pairs(const RigidMotion& motion, const Pairing& pairing);
  std::vector<int> pair_chains();
  int best_cut(int chain, double unbroken);
  std::vector<Link> best_path(const std::vector<int>& rows, double unbroken);

  const FoldPair& pair_;
  double cutoff_;
  std::vector<Ball> balls_;              ///< Each holds a short run of y.
  std::vector<std::vector<Near>> near_;  ///< For each residue of x, by rising column.
  std::vector<Link> links_;
};

}  // namespace gromov
