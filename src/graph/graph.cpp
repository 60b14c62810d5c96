#include "gromov/graph.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/array_checks.h"
#include "base/checks.h"
#include "base/memory.h"
#include "graph/edge_data.h"
#include "graph/graph_data.h"
#include "graph/point_distances.h"
#include "graph/shortest_paths.h"

namespace gromov {
namespace {

constexpr Index kMaxNodes = 100'000'000;

/// What starts a message about this graph.
std::string prefix(const NodeData& nodes) {
  return nodes.name.empty() ? "" : "graph '" + nodes.name + "': ";
}

NodeData checked(NodeData nodes, Index size) {
  const std::string graph = prefix(nodes);
  require(size > 0, graph, "a graph needs at least one node, but this one has no nodes");
  require(size <= kMaxNodes, graph, size, " nodes are more than the limit of ", kMaxNodes);
  for (const auto& [name, rows] :
       {std::pair{"features", nodes.features.rows()}, std::pair{"labels", nodes.labels.rows()}}) {
    require(rows == 0 || rows == size, graph, name, " has ", rows, " rows for ", size, " nodes");
  }
  require_finite(nodes.features, graph + "features");
  nodes.weights = normalised_weights(nodes.weights, size, graph + "weights");
  return nodes;
}

void check_edges(const std::vector<Edge>& edges, Index size, const EdgeOptions& options,
                 const std::string& graph) {
  for (const auto& [source, target, length] : edges) {
    const auto refuse_edge = [&, source = source, target = target](const auto&... cause) {
      refuse(graph, "the edge (", source, ", ", target, ") ", cause...);
    };
    if (std::min(source, target) < 0 || std::max(source, target) >= size) {
      refuse_edge("names a node outside 0 to ", size - 1);
    }
    if (std::isnan(length)) refuse_edge("has a length that is NaN");
    if (std::isinf(length)) refuse_edge("has an infinite length");
    if (length < 0 && options.structure == EdgeStructure::shortest_path) {
      refuse_edge("has a negative length (", length, ")");
    }
  }
  if (!options.unreachable) return;
  require(options.structure == EdgeStructure::shortest_path, graph,
          "unreachable applies only to the structure 'shortest_path'");
  require(std::isfinite(*options.unreachable) && *options.unreachable >= 0, graph,
          "unreachable must be a finite number of at least 0, not ", *options.unreachable);
}

void keep_shortest_of_each(std::vector<Edge>& edges, bool directed) {
  for (Edge& edge : edges) {
    if (!directed && edge.source > edge.target) std::swap(edge.source, edge.target);
  }
  std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
    return std::tie(a.source, a.target, a.length) < std::tie(b.source, b.target, b.length);
  });
  const auto same_ends = [](const Edge& a, const Edge& b) {
    return a.source == b.source && a.target == b.target;
  };
  edges.erase(std::unique(edges.begin(), edges.end(), same_ends), edges.end());
}

Matrix adjacency_matrix(Index size, const EdgeList& list) {
  Matrix adjacency = Matrix::Zero(size, size);
  for (const Edge& edge : list.edges) {
    adjacency(edge.source, edge.target) = edge.length;
    if (!list.options.directed) adjacency(edge.target, edge.source) = edge.length;
  }
  return adjacency;
}

}  // namespace

Graph::Graph(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

Graph::Graph(Matrix structure, NodeData nodes) {
  require(structure.rows() == structure.cols(), prefix(nodes), "structure must be square, not ",
          structure.rows(), " x ", structure.cols());
  nodes = checked(std::move(nodes), structure.rows());
  require_finite(structure, prefix(nodes) + "structure");
  data_ = std::make_shared<Data>(Data{std::move(structure), std::move(nodes)});
}

Graph Graph::from_edges(Index size, std::vector<Edge> edges, const EdgeOptions& options,
                        NodeData nodes, EdgeData edge_data) {
  nodes = checked(std::move(nodes), size);
  check_edges(edges, size, options, prefix(nodes));
  AttributedEdges attributed;
  if (has_columns(edge_data)) {
    attributed = sorted_distinct({edges, std::move(edge_data), options.directed}, prefix(nodes));
  }
  keep_shortest_of_each(edges, options.directed);
  return Graph(std::make_shared<Data>(
      Data{EdgeList{std::move(edges), options}, std::move(nodes), std::move(attributed)}));
}

Graph Graph::with_edge_data(AttributedEdges edges) const {
  const std::string graph = prefix(data_->nodes);
  check_edges(edges.edges, size(), {.structure = EdgeStructure::adjacency}, graph);
  return Graph(std::make_shared<Data>(
      Data{data_->source, data_->nodes, sorted_distinct(std::move(edges), graph)}));
}

Graph Graph::from_points(Matrix points, PointMetric metric, NodeData nodes) {
  nodes = checked(std::move(nodes), points.rows());
  require_points(points, prefix(nodes) + "points");
  return Graph(
      std::make_shared<Data>(Data{PointList{std::move(points), metric}, std::move(nodes)}));
}

Matrix Graph::structure() const {
  const auto nodes = static_cast<double>(size());
  require_memory(nodes * nodes * sizeof(double),
                 concatenate("the structure matrix of ", size(), " nodes"));
  if (const auto* given = std::get_if<Matrix>(&data_->source)) return *given;

  Matrix structure;
  if (const auto* cloud = std::get_if<PointList>(&data_->source)) {
    structure = point_distances(cloud->points, cloud->points, cloud->metric);
  } else {
    const auto& list = std::get<EdgeList>(data_->source);
    structure = list.options.structure == EdgeStructure::adjacency ? adjacency_matrix(size(), list)
                                                                   : shortest_paths(size(), list);
  }
  require(std::isfinite(structure.maxCoeff()), prefix(data_->nodes),
          "the distances between the nodes overflow; scale them down");
  return structure;
}

Index Graph::size() const { return weights().size(); }
const Matrix& Graph::features() const { return data_->nodes.features; }
const LabelMatrix& Graph::labels() const { return data_->nodes.labels; }
const Vector& Graph::weights() const { return data_->nodes.weights; }
const std::string& Graph::name() const { return data_->nodes.name; }
const AttributedEdges& Graph::edge_data() const { return data_->edge_data; }

std::string describe(const Graph& graph, const std::string& fallback) {
  return graph.name().empty() ? fallback : "graph '" + graph.name() + "'";
}

}  // namespace gromov
