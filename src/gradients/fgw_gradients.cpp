#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.h"
#include "base/memory.h"
#include "gradients/batch.h"
#include "gradients/edge_gradients.h"
#include "gradients/linear_terms.h"
#include "gradients/structure_gradients.h"
#include "gromov/gradients.h"
#include "problem/edge_checks.h"
#include "problem/feature_space.h"
#include "problem/objective.h"
#include "solve/method.h"

namespace gromov {
namespace {

/// The n x n and n x m matrices that are alive at once while a pair is differentiated, at most.
constexpr double kWorkingMatrices = 6;

/// What the feature term compares. At alpha = 1 it has no weight, but the slope in alpha needs it.
NodeCost node_cost_of(const GraphPair& pair, const Objective& objective, FeatureMetric metric) {
  if (objective.node.kind != NodeCost::none) return objective.node.kind;
  if (pair.feature_cost.size() > 0) return NodeCost::given;
  const auto comparable = [](const auto& a, const auto& b) {
    return a.cols() > 0 && a.cols() == b.cols();
  };
  if (metric != FeatureMetric::hamming && comparable(pair.g.features(), pair.h.features())) {
    return NodeCost::euclidean;
  }
  return metric != FeatureMetric::euclidean && comparable(pair.g.labels(), pair.h.labels())
             ? NodeCost::hamming
             : NodeCost::none;
}

/// A stationary plan also solves the linear problem whose cost is the gradient by the plan, and
/// that problem's potentials are the multipliers of the marginals.
void fill_weight_gradients(const GraphPair& pair, const Matrix& by_plan, FgwGradients& result) {
  const Vector& a = pair.g.weights();
  const Vector& b = pair.h.weights();
  const TransportResult dual = transport(by_plan, a, b);
  result.g.weights = weight_gradient(dual.row_potentials, a, dual.column_potentials, b,
                                     [&](Index i, Index j) { return by_plan(i, j); });
  result.h.weights = weight_gradient(dual.column_potentials, b, dual.row_potentials, a,
                                     [&](Index j, Index i) { return by_plan(i, j); });
}

void require_differentiable(const FgwOptions& options) {
  require(options.label_scale == 0, "a gradient takes no label_scale");
  refuse_normalised_features(NodeTerm::kind_for(options.feature_metric, {}), "a gradient");
  require(options.variant == Variant{.loss = options.variant.loss},
          "fgw_gradients takes none of mass, semirelaxed, regularization and marginal_penalty");
}

double structure_bytes(const GraphPair& pair) {
  return (std::pow(pair.g.size(), 2) + std::pow(pair.h.size(), 2)) * sizeof(double);
}

}  // namespace

FgwGradients fgw_gradients(const GraphPair& pair, const Plan& plan,
                           const FgwGradientOptions& options) {
  const auto& [g, h, given_cost] = pair;
  require_differentiable(options.fgw);
  const Objective objective = resolve_objective(options.fgw, g, h, given_cost);
  for (const auto& [i, j, mass] : plan) {
    require(i >= 0 && i < g.size() && j >= 0 && j < h.size(), "plan[", i, ", ", j,
            "] lies outside the plan's shape (", g.size(), ", ", h.size(), ")");
  }
  require_memory(kWorkingMatrices * structure_bytes(pair), "differentiating the cost");
  const double alpha = objective.alpha;
  const NodeTerm node{node_cost_of(pair, objective, options.fgw.feature_metric),
                      objective.node.power};
  const auto feature_cost = [&](Index i, Index j) {
    return node.kind == NodeCost::given ? pair.feature_cost(i, j)
                                        : node.between(pair.g, i, pair.h, j);
  };
  const Matrix c = g.structure();
  const Matrix d = h.structure();
  const StructureGradients structure = structure_gradients(c, d, plan, objective.structure);

  FgwGradients result;
  result.g = {alpha * structure.by_c, Matrix::Zero(g.features().rows(), g.features().cols())};
  result.h = {alpha * structure.by_d, Matrix::Zero(h.features().rows(), h.features().cols())};
  if (node.kind == NodeCost::euclidean) {
    add_point_gradients(g.features(), h.features(), plan, node.power, 1 - alpha, result.g.features,
                        result.h.features);
  } else if (node.kind == NodeCost::given) {
    result.feature_cost.setZero(g.size(), h.size());
    for (const auto& [i, j, mass] : plan) result.feature_cost(i, j) = (1 - alpha) * mass;
  }
  // At alpha = 0 the edge term has no weight, but the slope in alpha needs it.
  Objective of_edges = objective;
  of_edges.alpha = 1;
  const bool has_edges =
      (has_edge_term(of_edges, g) || has_edge_term(of_edges, h)) && are_edges_comparable(g, h);
  const EdgeGradients edges = has_edges ? edge_gradients(g, h, plan) : EdgeGradients{};
  const auto by_edge_features = [&](const Graph& graph, const Matrix& by) -> Matrix {
    const Matrix& features = graph.edge_data().data.features;
    if (has_edges) return alpha * objective.beta * by;
    return Matrix::Zero(features.rows(), features.cols());
  };
  result.g.edge_features = by_edge_features(g, edges.by_g);
  result.h.edge_features = by_edge_features(h, edges.by_h);
  const double structure_term = structure.value + objective.beta * edges.value;
  double feature_term = 0;
  for (const auto& [i, j, mass] : plan) feature_term += mass * feature_cost(i, j);
  result.cost = std::max(0.0, (1 - alpha) * feature_term + alpha * structure_term);
  result.alpha = structure_term - feature_term;
  if (!options.weight_gradients) return result;

  Matrix by_plan = alpha * structure_term_by_plan(c, d, plan, objective.structure);
  if (has_edges) by_plan += alpha * objective.beta * edge_term_by_plan(g, h, plan);
  for (Index i = 0; alpha < 1 && i < g.size(); ++i) {
    checkpoint();
    for (Index j = 0; j < h.size(); ++j) by_plan(i, j) += (1 - alpha) * feature_cost(i, j);
  }
  fill_weight_gradients(pair, by_plan, result);
  return result;
}

std::vector<FgwGradients> fgw_gradients(std::span<const GraphPair> pairs,
                                        const FgwGradientOptions& options) {
  require_differentiable(options.fgw);
  const FgwOptions dense = always_dense(options.fgw, "a gradient");
  double bytes = 0;
  for (const GraphPair& pair : pairs) bytes += structure_bytes(pair);
  require_memory(bytes, "holding the gradients of the structures");
  return solve_each(pairs, options.n_jobs, [&](const GraphPair& pair) {
    const FgwResult solution =
        fused_gromov_wasserstein(pair.g, pair.h, dense, {.feature_cost = pair.feature_cost}, 1);
    FgwGradients result = fgw_gradients(pair, solution.plan, options);
    result.cost = solution.cost;
    return result;
  });
}

}  // namespace gromov
