#include "multiscale/distance_rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/infinity.h"
#include "base/transpose.h"
#include "graph/point_distances.h"
#include "problem/prepare.h"

namespace gromov::multiscale {
namespace {

constexpr int kSweeps = 6;

double longest_distance(PathSearch& paths, Index size) {
  Vector row(size);
  double longest = 0;
  for (int source = 0; source < size; ++source) {
    checkpoint();
    row.setConstant(kInfinity);
    paths.lower_to_distances_from(source, std::span(row.data(), size));
    longest = std::max(longest, row.array().isFinite().select(row, 0).maxCoeff());
  }
  return longest;
}

/// The longest finite distance that a few sweeps of an undirected graph meet. Each searches every
/// component once, from the node that the sweep before found farthest. That is exact for a forest,
/// and never too long; to be sure of it in general would take a search from every node.
double longest_swept_distance(PathSearch& paths, Index size) {
  std::vector<int> sources(size);
  std::iota(sources.begin(), sources.end(), 0);
  std::vector<double> distances;
  double longest = 0;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    distances.assign(size, kInfinity);
    for (const int source : sources) {
      if (distances[source] < kInfinity) continue;
      checkpoint();
      paths.lower_to_distances_from(source, distances);
    }
    checkpoint();
    std::ranges::stable_sort(sources, [&](int a, int b) { return distances[a] > distances[b]; });
    longest = std::max(longest, distances[sources.front()]);
  }
  return longest;
}

}  // namespace

DistanceRows::DistanceRows(const RenumberedGraph& renumbered, Threads threads)
    : renumbered_(renumbered), graph_(renumbered.graph), threads_(threads) {
  if (const auto* matrix = std::get_if<Matrix>(&renumbered.source.data().source)) {
    is_directed_ = !is_symmetric(view_of(*matrix));
  }
  const auto* list = std::get_if<EdgeList>(&graph_.data().source);
  if (list == nullptr) return;
  const int workers = std::min(threads.count(), kRowBatch);
  paths_[0].assign(workers, PathSearch(graph_.size(), *list));
  unreachable_ = list->options.unreachable;
  is_directed_ = list->options.directed;
  if (!is_directed_) return;
  EdgeList reversed = *list;
  for (Edge& edge : reversed.edges) std::swap(edge.source, edge.target);
  paths_[1].assign(workers, PathSearch(graph_.size(), reversed));
}

const Matrix& DistanceRows::measure(std::span<const int> nodes, int direction) {
  checkpoint();
  if (!is_directed_) direction = 0;
  rows_.resize(std::ssize(nodes), graph_.size());
  if (const auto* cloud = std::get_if<PointList>(&graph_.data().source)) {
    measure_points(*cloud, nodes);
  } else if (const auto* matrix = std::get_if<Matrix>(&renumbered_.source.data().source)) {
    read_matrix(*matrix, nodes, direction);
  } else {
    search(paths_[direction], nodes);
  }
  return rows_;
}

void DistanceRows::read_matrix(const Matrix& matrix, std::span<const int> nodes, int direction) {
  const std::vector<int>& original = renumbered_.original;
  for (Index k = 0; k < rows_.rows(); ++k) {
    const int from = original[nodes[k]];
    for (Index to = 0; to < rows_.cols(); ++to) {
      rows_(k, to) = direction == 0 ? matrix(from, original[to]) : matrix(original[to], from);
    }
  }
}

void DistanceRows::measure_points(const PointList& cloud, std::span<const int> nodes) {
  constexpr int kPoints = 256;
  Matrix sources(rows_.rows(), cloud.points.cols());
  for (Index k = 0; k < sources.rows(); ++k) sources.row(k) = cloud.points.row(nodes[k]);
  const Threads threads = threads_.worth(static_cast<double>(rows_.size() * (sources.cols() + 4)));
  threads.for_bands(static_cast<int>(graph_.size()), kPoints, [&](int begin, int end) {
    const Matrix band =
        point_distances(sources, cloud.points.middleRows(begin, end - begin), cloud.metric);
    if (!std::isfinite(band.maxCoeff())) {
      refuse("the distances in ", describe(graph_, "a graph"), " overflow; scale them down");
    }
    rows_.middleCols(begin, end - begin) = band;
  });
}

void DistanceRows::search(std::vector<PathSearch>& paths, std::span<const int> nodes) {
  const Threads threads = threads_.worth(100.0 * static_cast<double>(rows_.size()));
  threads.for_each(static_cast<int>(nodes.size()), [&](int k, int worker) {
    rows_.row(k).setConstant(kInfinity);
    paths[worker].lower_to_distances_from(nodes[k], std::span(&rows_(k, 0), rows_.cols()));
  });
  if (rows_.maxCoeff() < kInfinity) return;
  std::replace(rows_.data(), rows_.data() + rows_.size(), kInfinity, unreachable());
}

double DistanceRows::unreachable() {
  if (!unreachable_) {
    const Index size = graph_.size();
    require(size <= kAffordableRows || !is_directed(), describe(graph_, "a graph"),
            " is directed and has nodes that no path joins; with over ", kAffordableRows,
            " nodes, the multiscale method needs their distance as the option unreachable");
    const double longest = size <= kAffordableRows ? longest_distance(paths_[0][0], size)
                                                   : longest_swept_distance(paths_[0][0], size);
    unreachable_ = longest + unreachable_margin(std::get<EdgeList>(graph_.data().source).edges);
  }
  return *unreachable_;
}

}  // namespace gromov::multiscale
