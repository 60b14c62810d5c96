#pragma once

#include <array>

#include "geometry/float_points.h"

namespace gromov::networks {

template <class Each>
using Both = std::array<Each, 2>;

/// The data of the nodes, or of the edges, of two networks as points in one space. Features and
/// labels get the same variance, and equal data gives equal points. Data that does not vary gives
/// no columns, and many columns are projected at random onto fewer.
Both<FloatGrid> traits_of(const Both<Matrix>& features, const Both<LabelMatrix>& labels);

/// The squared distance between a row of each.
inline float gap_between(const FloatGrid& a, std::size_t i, const FloatGrid& b, std::size_t j) {
  return static_cast<float>(
      squared_distance(a[static_cast<int>(i)], b[static_cast<int>(j)], a.columns()));
}

/// Centres the columns from `begin` to `end`, and scales them alike to this total variance.
void standardise(Both<FloatGrid>& points, int begin, int end, double variance);

}  // namespace gromov::networks
