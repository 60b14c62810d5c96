#pragma once

// The points whose weighted sum of distances, or of powers of distances, to some samples is least.

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "gromov/matrix.h"

namespace gromov {

struct WeightedValue {
  double value;
  double weight;

  friend auto operator<=>(const WeightedValue&, const WeightedValue&) = default;
};

/// The middle of the interval of minimisers. Sorts the values, of which there is at least one.
double weighted_median(std::vector<WeightedValue>& values);

/// Moves `point` to the geometric median of the rows, and never to a worse place. Weiszfeld's
/// iteration, with the step of Vardi and Zhang (2000) where the point lies on a sample.
void move_to_geometric_median(const Matrix& samples, std::span<const double> weights,
                              std::span<double> point);

/// Changes `labels` to lower the sum of (columns that differ)^power to the rows. That gives each
/// column's weighted mode for one column or power 1, and else a row that no single change improves.
void move_to_consensus(const LabelMatrix& samples, std::span<const double> weights, double power,
                       std::span<std::int64_t> labels);

}  // namespace gromov
