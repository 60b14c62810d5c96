#pragma once

#include <array>
#include <vector>

#include "gromov/matrix.h"

namespace gromov {

/// A bond: its two atoms, and a number from 0 for its kind. Only bonds of one kind correspond. The
/// search is much faster if the kind also tells which elements the bond joins.
using Bond = std::array<int, 3>;

struct CommonPartOptions {
  /// For each atom of the first molecule, a partner to try first, or -1. It may be empty.
  std::vector<int> start{};
  int root = -1;  ///< An atom of the first molecule that the part must hold, or -1.
};

struct CommonPart {
  std::vector<int> partners{};  ///< For each atom of the first molecule, one of the second or -1.
  /// For each atom, the share of the equally good parts that give it this partner. 0 without one.
  Vector shares{};
  int bonds = 0;
  bool optimal = false;  ///< Whether it is proven that no connected part has more bonds.
};

/// The connected part with the most bonds that two molecules have in common, and of several such
/// the one whose atoms agree most. The search is exact unless it exceeds a fixed number of steps.
///
/// `agreement` has a row for each atom of the first molecule and a column for each of the second,
/// of which there are at most 1,000. Atoms with a negative entry are never partners.
CommonPart common_part(const std::vector<Bond>& first, const std::vector<Bond>& second,
                       const LabelMatrix& agreement, const CommonPartOptions& options = {});

}  // namespace gromov
