#pragma once

#include <cstdint>

#include "base/view.h"
#include "gromov/plan.h"
#include "kernels/simplex.h"

namespace gromov {

/// Two symmetric structures C and D of whole numbers, with n and m nodes of equal weight. A vertex
/// T then has whole multiples of 1 / (n m) as masses, and in those quanta C T D is whole too.
/// The gradient at T is linear - weight C T D.
///
/// Rows of 32-bit values are padded to MaskTree::kCostPadding.
struct WholePair {
  static constexpr int kTileRows = 4;
  /// C T D, shifted up by `headroom` bits, stays below 2 to this power.
  static constexpr int kProductBits = 29;

  ConstView linear;
  double weight;
  int headroom;
  /// A narrow flow of the tree, shifted down by this and rounded, is a number of quanta.
  int flow_shift;

  View<std::int16_t> c;         ///< With spare rows up to a multiple of kTileRows.
  View<std::int32_t> d;         ///< Each value in both halves of its word.
  View<std::int32_t> td;        ///< Each word holds two rows of T D, 2 k and 2 k + 1.
  View<std::int32_t> ctd;       ///< Has as many rows as `c`.
  View<std::int32_t> constant;  ///< The rest of the gradient, in units of the shifted C T D.
  View<std::int32_t> cost;      ///< What the simplex reads.
};

/// Of a vertex T.
struct VertexSums {
  int entries;
  double linear;      ///< <linear, T>
  std::int64_t ctdt;  ///< <C T D, T>, in quanta squared.
};

struct WholeNumberKernels {
  /// Fills `c` and `d` from padded matrices.
  void (*convert)(ConstView c, ConstView d, const WholePair& pair);

  /// Computes `ctd` for the tree's vertex, whose entries go to `plan`, with room for every arc.
  VertexSums (*multiply)(const WholePair& pair, const MaskTree& tree, PlanEntry* plan);

  /// Sets `constant`, less the tree's potentials for the present gradient. What is left is small on
  /// the arcs that can matter, however large the linear term is.
  void (*set_constant)(const WholePair& pair, const MaskTree& tree);

  /// Pivots until the tree is optimal for the rounded gradient. Returns the number of pivots.
  int (*optimise)(const WholePair& pair, MaskTree& tree);

  void (*write_gradient)(const WholePair& pair, View<double> gradient);

  static const WholeNumberKernels& portable();
  static const WholeNumberKernels& avx2();
  static const WholeNumberKernels& avx512();
};

}  // namespace gromov
