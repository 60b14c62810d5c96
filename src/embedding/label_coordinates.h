#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "gromov/embedding.h"

namespace gromov {

/// Places labels on axes. Two labels are then at a squared distance of 2: exactly within the
/// vocabulary, and on average outside of it.
class LabelCoordinates {
 public:
  static constexpr Index kMostOfNodes = 96;
  static constexpr Index kMostOfEdges = 9;

  struct Place {
    int axis;
    double sign;
  };

  /// `most` is the size at which the vocabulary was cut.
  LabelCoordinates(const LabelMatrix& vocabulary, Index most);

  int count() const { return static_cast<int>(own_.size()) + shared_; }
  Place of(Index column, std::int64_t label) const;

 private:
  std::map<std::pair<std::int64_t, std::int64_t>, int> own_;
  int shared_;
};

}  // namespace gromov
