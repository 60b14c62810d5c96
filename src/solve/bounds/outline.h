#pragma once

// At q = 2 a structure splits into parts that are orthogonal under every plan:
//   C_ik = mean + offset_i + offset_k + centred_ik + its antisymmetric part.
// So the structure term is the sum of their terms, and each can be bounded in its own way. That of
// the offsets is linear in the plan. At other orders the whole structure counts as `centred`.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "problem/objective.h"
#include "problem/prepared_graph.h"

namespace gromov {

/// The weight of the nodes that have one label in one column.
struct LabelShare {
  static constexpr int kKeys = 1 << 13;
  static constexpr int kWhole = 65535;

  std::uint16_t key;   ///< A hash of both. Shares that collide only weaken a bound.
  std::uint16_t mass;  ///< Out of kWhole, rounded up.
};

/// What the bounds read of a graph besides its weights and node data: a few numbers for each node,
/// where a PreparedGraph has a row of the structure.
struct Outline {
  static constexpr int kMostParts = 8;
  static constexpr int kEigenvalues = 5;
  /// Rounding to single precision moves the root of a bound by less than this many units.
  static constexpr double kPrecision = 4e-6;

  /// Into how many parts of equal mass a node's sorted row of `centred` is cut.
  static int parts(const Objective& objective) {
    return objective.structure.q == 2 ? kMostParts / 2 : kMostParts;
  }

  double unit = 0;  ///< The largest size in the structure. All but the axis is in this unit.
  float mean = 0;
  float spread = 0;     ///< The root mean square of the offsets.
  float asymmetry = 0;  ///< That of the antisymmetric part.
  std::array<float, kMostParts> mean_parts{};

  bool has_spectrum = false;
  /// The largest eigenvalues of -centred, or 0 in place of negative ones; then the norm of the
  /// rest.
  std::array<float, kEigenvalues + 1> spectrum{};
  float gap = 0;  ///< Between the first two, or 0 if the axis is not known.

  std::vector<int> nodes;  ///< As PreparedGraph::original.
  /// Rows with a value for each node: the axis, which is the first eigenvector; the offsets; and
  /// the means of each part.
  std::vector<float> values;
  std::vector<LabelShare> labels;  ///< Empty unless labels are compared.

  int size() const { return static_cast<int>(nodes.size()); }
  std::span<const float> row(int index) const {
    return std::span(values).subspan(index * nodes.size(), nodes.size());
  }
  std::span<const float> axis() const { return row(0); }
  std::span<const float> offsets() const { return row(1); }
  std::span<const float> part(int index) const { return row(2 + index); }
};

Outline outline_of(const PreparedGraph& graph, const Objective& objective);

}  // namespace gromov
