#include <algorithm>

#include "geometry/float_points.h"
#include "solve/levels/hierarchy.h"
#include "solve/levels/levels.h"

namespace gromov::multiscale {

Graph coarser(const OrderedGraph& graph, int parts, const Request& request) {
  Random random(request.search.seed);
  Progress progress(1);
  const Budget budget = budget_for(request.search.effort);
  auto [model, points] =
      build_model({&graph, &graph}, request.objective, budget, random, request.threads, progress);
  const Masses masses({&graph.weights, &graph.weights}, {});
  const Hierarchy hierarchy = build_hierarchy(model, std::move(points), masses,
                                              {1, parts, masses.nodes_left}, 0, request.threads);
  const Parts& merged = hierarchy.levels[1].sides[0];
  const Parts& single = hierarchy.levels[2].sides[0];
  const Graph& given = graph.graph;
  NodeData nodes{Matrix::Zero(given.features().rows() > 0 ? parts : 0, given.features().cols()),
                 LabelMatrix(given.labels().rows() > 0 ? parts : 0, given.labels().cols()),
                 Vector::Map(merged.masses.data(), parts), given.name()};
  std::vector<int> centres(parts);
  const Vector importance = model.cores[0].rowwise().squaredNorm() * model.structure_weight;
  for (int part = 0; part < parts; ++part) {
    double least = HUGE_VAL;
    for (int k = merged.first_child[part]; k < merged.first_child[part + 1]; ++k) {
      const int node = hierarchy.nodes[0][k];
      if (nodes.features.size() > 0) {
        const double share = single.masses[k] / merged.masses[part];
        nodes.features.row(part) += share * given.features().row(graph.original[node]);
      }
      double gap =
          model.node.of(squared_distance(single.data[k], merged.data[part], single.data.columns()));
      for (int axis = 1; axis < budget.rank; ++axis) {
        gap +=
            importance[axis] * absolute_power(single.basis[k][axis] - merged.basis[part][axis], 2);
      }
      if (gap < least) centres[part] = node;
      least = std::min(least, gap);
    }
    if (nodes.labels.size() > 0)
      nodes.labels.row(part) = given.labels().row(graph.original[centres[part]]);
  }
  Matrix structure(parts, parts);
  for (int part = 0; part < parts; ++part) {
    const Matrix& row = graph.geometry->rows({&centres[part], 1});
    for (int k = 0; k < parts; ++k) structure(part, k) = row(0, centres[k]);
    // A path summed from its other end can round differently.
    for (int k = 0; k < part && !graph.geometry->is_directed(); ++k)
      structure(k, part) = structure(part, k);
  }
  return Graph(std::move(structure), std::move(nodes));
}

}  // namespace gromov::multiscale
