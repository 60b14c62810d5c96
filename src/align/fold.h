#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "align/rigid_fit.h"
#include "gromov/backbones.h"

namespace gromov {

/// A checked Backbone, moved to the origin.
struct Fold {
  Fold(const Backbone& backbone, std::string_view name);

  int size() const { return static_cast<int>(points.size()); }
  int chain_count() const { return static_cast<int>(starts.size()) - 1; }
  int length(int chain) const { return starts[chain + 1] - starts[chain]; }

  Point centre;
  std::vector<Point> points;
  std::vector<Point> directions;  ///< The unit vector along the chain at each residue.
  std::vector<int> kinds;
  std::vector<int> chain_of;
  std::vector<int> starts;  ///< The first residue of each chain, and then the size.
};

/// What a pair of residues adds to the TM-score of a protein of some length, times that length.
class TmWeight {
 public:
  /// `least` bounds the distance in ångströms at which a pair counts one half.
  explicit TmWeight(int length, double least = 0.5)
      : scale_(std::pow(std::max(1.24 * std::cbrt(length - 15.0) - 1.8, least), 2)) {}

  double operator()(double squared_distance) const { return scale_ / (scale_ + squared_distance); }

 private:
  double scale_;
};

/// Two folds, of which x is not the longer.
struct FoldPair {
  /// What the landmarks add to a sum of weights over all of x.
  double pull(const RigidMotion& motion) const;

  const Fold& x;
  const Fold& y;
  std::vector<Landmark> landmarks;
};

}  // namespace gromov
