#include "multiscale/distance_rows.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/cancellation.h"
#include "base/checks.h"

namespace gromov {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kSweeps = 6;

void measure_points(const Eigen::MatrixXd& points, PointMetric metric, int node, Vector& row) {
  row.setZero();
  for (Index axis = 0; axis < points.cols(); ++axis) {
    const auto steps = points.col(axis).array() - points(node, axis);
    if (metric == PointMetric::cityblock) {
      row.array() += steps.abs();
    } else if (metric == PointMetric::chebyshev) {
      row = row.array().max(steps.abs());
    } else {
      row.array() += steps.square();
    }
  }
  if (metric == PointMetric::euclidean) row = row.cwiseSqrt();
}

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

DistanceRows::DistanceRows(const Graph& graph) : graph_(graph), row_(graph.size()) {
  if (const auto* cloud = std::get_if<PointCloud>(&graph.data().source)) {
    points_ = cloud->points;
    return;
  }
  const auto& list = std::get<EdgeList>(graph.data().source);
  forward_.emplace(graph.size(), list);
  unreachable_ = list.options.unreachable;
  if (!list.options.directed) return;
  EdgeList reversed = list;
  for (Edge& edge : reversed.edges) std::swap(edge.source, edge.target);
  backward_.emplace(graph.size(), reversed);
}

const Vector& DistanceRows::from(int node) {
  if (forward_) return search(*forward_, node);
  checkpoint();
  measure_points(points_, std::get<PointCloud>(graph_.data().source).metric, node, row_);
  if (!std::isfinite(row_.maxCoeff())) {
    refuse("the distances in ", describe(graph_, "a graph"), " overflow; scale them down");
  }
  return row_;
}

const Vector& DistanceRows::to(int node) {
  return backward_ ? search(*backward_, node) : from(node);
}

const Vector& DistanceRows::search(PathSearch& paths, int node) {
  checkpoint();
  row_.setConstant(kInfinity);
  paths.lower_to_distances_from(node, std::span(row_.data(), row_.size()));
  if (row_.maxCoeff() == kInfinity)
    std::replace(row_.begin(), row_.end(), kInfinity, unreachable());
  return row_;
}

double DistanceRows::unreachable() {
  if (!unreachable_) {
    const Index size = graph_.size();
    require(size <= kAffordableRows || !is_directed(), describe(graph_, "a graph"),
            " is directed and has nodes that no path joins; with over ", kAffordableRows,
            " nodes, the multiscale method needs their distance as the option unreachable");
    const double longest = size <= kAffordableRows ? longest_distance(*forward_, size)
                                                   : longest_swept_distance(*forward_, size);
    unreachable_ = longest + mean_edge_length(std::get<EdgeList>(graph_.data().source).edges);
  }
  return *unreachable_;
}

}  // namespace gromov
