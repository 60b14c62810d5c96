#include "solve/starts/links.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "base/cancellation.h"
#include "kernels/dispatch.h"

namespace gromov {
namespace {

/// A network has at most this share of all possible links.
constexpr double kMostDensity = 0.25;

/// The value that more than half of the entries have, if there is one (Boyer and Moore 1991).
double majority(ConstView matrix) {
  double candidate = 0;
  std::int64_t lead = 0;
  for (int i = 0; i < matrix.rows; ++i) {
    for (const double value : std::span(matrix[i], matrix.columns)) {
      if (lead == 0) candidate = value;
      lead += value == candidate ? 1 : -1;
    }
  }
  return candidate;
}

double least_off_diagonal(ConstView matrix) {
  double least = std::numeric_limits<double>::infinity();
  for (int i = 0; i < matrix.rows; ++i) {
    for (int k = 0; k < matrix.columns; ++k) least = i == k ? least : std::min(least, matrix[i][k]);
  }
  return least;
}

/// Lists the entries whose difference(entry) is not 0. Fails if there are too many or too few.
bool collect(const PreparedGraph& graph, auto difference, Links& links) {
  const int size = graph.size();
  double count = 0;
  double square = 0;
  for (int i = 0; i < size; ++i) {
    for (int k = 0; k < size; ++k) {
      const double own = i == k ? 0 : difference(graph.structure[i][k]);
      count += own != 0 ? 1 : 0;
      square += own * own;
    }
    if (count > kMostDensity * size * size) return false;
  }
  if (2 * count < size || square < 1e-290) return false;
  links.unit = std::sqrt(square / count);
  for (const int side : {0, 1}) {
    Links::Lists& lists = links.sides[side];
    lists.begin.assign(1, 0);
    lists.links.clear();
    for (int i = 0; i < size; ++i) {
      if (i % 256 == 255) checkpoint();
      const double* row = graph.side(side)[i];
      for (int k = 0; k < size; ++k) {
        const double own = difference(row[k]);
        if (own != 0 && i != k) lists.links.push_back({k, static_cast<float>(own / links.unit)});
      }
      lists.begin.push_back(static_cast<int>(lists.links.size()));
    }
  }
  return true;
}

void standardise(std::span<float> values) {
  const auto size = static_cast<double>(values.size());
  double mean = 0;
  double variance = 0;
  for (const float value : values) mean += value / size;
  for (const float value : values) variance += (value - mean) * (value - mean) / size;
  const double scale = variance > 1e-8 ? 1 / std::sqrt(variance) : 0;
  for (float& value : values) value = static_cast<float>((value - mean) * scale);
}

void add_statistics(int size, Links& links) {
  const auto neighbours = [&lists = links.sides[0]](int node) {
    return std::span(lists.links)
        .subspan(lists.begin[node], lists.begin[node + 1] - lists.begin[node]);
  };
  FloatGrid& statistics = links.statistics;
  statistics.assign_zeros(Links::kStatistics, size);
  std::vector<int> marked_by(size, -1);
  for (int node = 0; node < size; ++node) {
    if (node % 64 == 63) checkpoint();
    for (const Link& link : neighbours(node)) marked_by[link.node] = node;
    std::int64_t walks = 0;
    std::int64_t triangles = 0;
    for (const Link& link : neighbours(node)) {
      walks += std::ssize(neighbours(link.node));
      for (const Link& next : neighbours(link.node)) triangles += marked_by[next.node] == node;
    }
    const auto degree = static_cast<float>(neighbours(node).size());
    statistics[0][node] = 1 + degree;
    statistics[1][node] = 1 + static_cast<float>(walks) / std::max(degree, 1.0F);
    statistics[2][node] = static_cast<float>(triangles) / std::max(degree * (degree - 1), 1.0F);
  }
  for (const int row : {0, 1}) kernels<LinkKernels>().take_logarithms(statistics[row], size);
  for (int row = 0; row < Links::kStatistics; ++row) {
    standardise({statistics[row], static_cast<std::size_t>(size)});
  }
}

}  // namespace

bool Links::assign(const PreparedGraph& graph) {
  const double common = majority(graph.side(0));
  if (!collect(
          graph, [common](double entry) { return entry - common; }, *this)) {
    const double least = least_off_diagonal(graph.side(0));
    const auto if_least = [least](double entry) { return entry == least ? -std::abs(least) : 0; };
    if (!collect(graph, if_least, *this)) return false;
  }
  add_statistics(graph.size(), *this);
  return true;
}

}  // namespace gromov
