#include "solve/networks/traits.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/random.h"

namespace gromov::networks {
namespace {

/// A projection onto this many axes changes a distance by about 6%.
constexpr int kMostAxes = 128;
constexpr int kMostLabelAxes = 32;

/// Adds `value` times the unit vector of one of `count` axes, or if `width` is less than that,
/// times random signs that stand for it.
void add_along(std::uint64_t axis, Index count, double value, int width, float* out) {
  if (count <= width) {
    out[axis] += static_cast<float>(value);
    return;
  }
  Random random(axis);
  std::uint64_t signs = 0;
  for (int k = 0; k < width; ++k, signs >>= 1) {
    if (k % 64 == 0) signs = random.bits();
    out[k] += static_cast<float>((signs & 1) != 0 ? value : -value);
  }
}

std::vector<Index> varying_columns(const Both<Matrix>& features) {
  std::vector<Index> columns;
  if (features[0].size() == 0 || features[1].size() == 0) return columns;
  const Eigen::RowVectorXd first = features[0].row(0);
  Eigen::Array<bool, 1, Eigen::Dynamic> varies = first.array() != first.array();
  for (const Matrix& own : features) {
    for (Index row = 0; row < own.rows(); ++row) {
      varies = varies || own.row(row).array() != first.array();
    }
  }
  for (Index k = 0; k < first.size(); ++k) {
    if (varies[k]) columns.push_back(k);
  }
  return columns;
}

/// The sorted pairs of a column and a label in it, without columns that have only one.
std::vector<std::pair<Index, std::int64_t>> categories_in(const Both<LabelMatrix>& labels) {
  std::vector<std::pair<Index, std::int64_t>> all;
  for (Index k = 0; k < labels[0].cols(); ++k) {
    std::vector<std::int64_t> values(labels[0].col(k).begin(), labels[0].col(k).end());
    values.insert(values.end(), labels[1].col(k).begin(), labels[1].col(k).end());
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    if (values.size() < 2) continue;
    for (const std::int64_t value : values) all.emplace_back(k, value);
  }
  return all;
}

}  // namespace

void standardise(Both<FloatGrid>& points, int begin, int end, double variance) {
  const auto for_each_value = [&](auto visit) {
    for (FloatGrid& own : points) {
      checkpoint();
      for (int row = 0; row < own.rows(); ++row) {
        for (int k = begin; k < end; ++k) visit(own[row][k], k);
      }
    }
  };
  const double count = points[0].rows() + points[1].rows();
  std::vector<double> sums(end);
  double squares = 0;
  for_each_value([&](float value, int k) { sums[k] += value; });
  for_each_value([&](float& value, int k) {
    value = static_cast<float>(value - sums[k] / count);
    squares += static_cast<double>(value) * value;
  });
  const double scale = squares > 0 ? std::sqrt(variance * count / squares) : 0;
  for_each_value([&](float& value, int) { value = static_cast<float>(value * scale); });
}

Both<FloatGrid> traits_of(const Both<Matrix>& features, const Both<LabelMatrix>& labels) {
  const std::vector<Index> columns = varying_columns(features);
  const auto categories = categories_in(labels);
  const int axes = static_cast<int>(std::min<Index>(std::ssize(columns), kMostAxes));
  const int label_axes = static_cast<int>(std::min<Index>(std::ssize(categories), kMostLabelAxes));
  // Any unit and any offset must fit single precision. The least value keeps sparse data sparse.
  std::vector<double> least;
  double range = 0;
  for (const Index k : columns) {
    least.push_back(std::min(features[0].col(k).minCoeff(), features[1].col(k).minCoeff()) / 2);
    for (const Matrix& own : features) {
      range = std::max(range, own.col(k).maxCoeff() / 2 - least.back());
    }
  }
  Both<FloatGrid> traits;
  for (const int side : {0, 1}) {
    traits[side].assign_zeros(static_cast<int>(features[side].rows()), axes + label_axes);
    for (int row = 0; row < traits[side].rows() && axes + label_axes > 0; ++row) {
      if (row % 256 == 0) checkpoint();
      for (std::size_t k = 0; k < columns.size(); ++k) {
        const double value = features[side](row, columns[k]) / 2 - least[k];
        if (value > 0) add_along(k, std::ssize(columns), value / range, axes, traits[side][row]);
      }
      for (Index k = 0; k < labels[side].cols(); ++k) {
        const auto found = std::ranges::lower_bound(categories, std::pair(k, labels[side](row, k)));
        if (found == categories.end() || found->first != k) continue;
        add_along(found - categories.begin(), std::ssize(categories), 1, label_axes,
                  traits[side][row] + axes);
      }
    }
  }
  standardise(traits, 0, axes, 1);
  standardise(traits, axes, axes + label_axes, 1);
  return traits;
}

}  // namespace gromov::networks
