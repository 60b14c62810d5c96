#pragma once

// Points in single precision, one per row of a FloatGrid whose padding is 0.

#include <span>
#include <vector>

#include <numeric>
#include "base/grid.h"
#include "base/threads.h"
#include "gromov/matrix.h"

namespace gromov {

/// The nodes that a thread takes at a time.
inline constexpr int kBand = 1024;

/// Keeps coordinates, and the sums of their squares, within single precision.
inline constexpr double kLargestCoordinate = 1e12;

inline float as_coordinate(double value) {
  return static_cast<float>(std::clamp(value, -kLargestCoordinate, kLargestCoordinate));
}

/// Of `count` values and the padding after them, in an order that vectorises.
inline float dot(const float* a, const float* b, int count) {
  float sums[kRowPadding] = {};
  for (int first = 0; first < count; first += kRowPadding) {
    for (int k = 0; k < kRowPadding; ++k) sums[k] += a[first + k] * b[first + k];
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

inline double squared_distance(const float* a, const float* b, int count) {
  float sums[kRowPadding] = {};
  for (int first = 0; first < count; first += kRowPadding) {
    for (int k = 0; k < kRowPadding; ++k) {
      sums[k] += (a[first + k] - b[first + k]) * (a[first + k] - b[first + k]);
    }
  }
  return std::accumulate(sums, sums + kRowPadding, 0.0);
}

/// a b, with sums in an order that no cache size affects.
Matrix product(const Matrix& a, const Matrix& b);

FloatGrid in_single_precision(const Matrix& values);

/// Sets `out` to the leading columns of `points` times `map`.
void assign_product(FloatGrid& out, const FloatGrid& points, const Matrix& map, Threads threads);

/// The rows of `points` in this order.
FloatGrid rows_of(const FloatGrid& points, std::span<const int> rows, Threads threads);

/// Cuts [0, size) again and again, on threads. split(begin, end) returns where it cut that range,
/// or `end` if it is done with it.
template <class Split>
void split_recursively(int size, Threads threads, Split split) {
  struct Range {
    int begin;
    int end;
  };
  const auto finish = [&](const auto& self, Range range) -> void {
    const int cut = split(range.begin, range.end);
    if (cut == range.end) return;
    self(self, {range.begin, cut});
    self(self, {cut, range.end});
  };
  const int small = std::min(size / 16, 8 * kBand);
  for (std::vector<Range> ranges{{0, size}}; !ranges.empty();) {
    std::vector<Range> halves(2 * ranges.size());
    threads.for_each(static_cast<int>(ranges.size()), [&](int task, int) {
      const auto [begin, end] = ranges[task];
      if (end - begin <= small) return finish(finish, {begin, end});
      const int cut = split(begin, end);
      if (cut == end) return;
      halves[2 * task] = {begin, cut};
      halves[2 * task + 1] = {cut, end};
    });
    std::erase_if(halves, [](Range range) { return range.begin == range.end; });
    ranges = std::move(halves);
  }
}

}  // namespace gromov
