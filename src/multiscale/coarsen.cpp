#include "multiscale/coarsen.h"

#include <limits>
#include <utility>

#include "base/checks.h"
#include "multiscale/sampling.h"

namespace gromov {
namespace {

NodeData merge_nodes(const Graph& graph, const std::vector<int>& representatives,
                     const std::vector<int>& part_of) {
  const Index parts = std::ssize(representatives);
  NodeData nodes{.weights = Vector::Zero(parts), .name = graph.name()};
  for (Index node = 0; node < graph.size(); ++node) {
    nodes.weights[part_of[node]] += graph.weights()[node];
  }
  if (graph.labels().size() > 0) {
    nodes.labels = graph.labels()(representatives, Eigen::seqN(0, graph.labels().cols()));
  }
  if (graph.features().size() > 0) {
    nodes.features.setZero(parts, graph.features().cols());
    for (Index node = 0; node < graph.size(); ++node) {
      const double share = graph.weights()[node] / nodes.weights[part_of[node]];
      nodes.features.row(part_of[node]) += share * graph.features().row(node);
    }
  }
  return nodes;
}

}  // namespace

CoarseGraph coarsen(DistanceRows& distances, const Objective& objective, int parts, Random random) {
  const Graph& graph = distances.graph();
  std::vector<int> representatives;
  std::vector<int> part_of(graph.size());
  Vector gap = Vector::Constant(graph.size(), std::numeric_limits<double>::infinity());
  Matrix structure(parts, parts);
  Vector row;

  Quantiles chances(graph.weights());
  for (int part = 0; part < parts && chances.total() > 0; ++part) {
    const int chosen = chances.at(random.uniform());
    representatives.push_back(chosen);
    row = distances.from(chosen);
    const Vector& column = distances.is_directed() ? distances.to(chosen) : row;
    structure.row(part).head(part + 1) = row(representatives);
    structure.col(part).head(part + 1) = column(representatives);

    for (Index node = 0; node < graph.size(); ++node) {
      double cost =
          objective.alpha * objective.structure.of_difference((row[node] + column[node]) / 2);
      if (cost >= gap[node]) continue;
      cost += (1 - objective.alpha) * objective.node.between(graph, chosen, graph, node);
      if (cost >= gap[node]) continue;
      gap[node] = cost;
      part_of[node] = part;
    }
    chances = Quantiles(graph.weights().cwiseProduct(gap));
    if (!std::isfinite(chances.total())) {
      refuse("the distances or features of ", describe(graph, "a graph"),
             " overflow at q = ", objective.structure.q, "; scale them down");
    }
  }
  const Index found = std::ssize(representatives);
  Graph coarse(structure.topLeftCorner(found, found), merge_nodes(graph, representatives, part_of));
  return {std::move(coarse), std::move(representatives)};
}

}  // namespace gromov
