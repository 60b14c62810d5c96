#include "gw/objective.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/array_checks.h"
#include "base/checks.h"
#include "graph/graph_data.h"

namespace gromov {
namespace {

void check_variant(const Variant& variant, double q) {
  require(variant.mass >= 1e-6 && variant.mass <= 1, "mass must be between 1e-6 and 1, not ",
          variant.mass);
  require(variant.regularization == 0 ||
              (variant.regularization > 1e-290 && std::isfinite(variant.regularization)),
          "regularization must be 0, or a finite number above 1e-290, not ",
          variant.regularization);
  require(variant.loss == Loss::power || q == 2, "the loss 'kl' has no order, so q = ", q,
          " cannot go with it; use feature_power for the features");
  require(variant.mass == 1 || !variant.semirelaxed,
          "mass and semirelaxed cannot be combined: the first limits the second graph's weights, "
          "which the other sets free");
  require(variant.regularization == 0 || (variant.mass == 1 && !variant.semirelaxed),
          "regularization is not supported together with mass or semirelaxed");
}

Objective checked_options(const FgwOptions& options) {
  require_order(options.q, "q");
  const double alpha = options.alpha.value_or(0.5);
  require(alpha >= 0 && alpha <= 1, "alpha must be between 0 and 1, not ", alpha);
  const double feature_power = options.feature_power.value_or(options.q);
  require(feature_power > 0 && std::isfinite(feature_power),
          "feature_power must be a positive number, not ", feature_power);
  require(options.max_iterations >= 1, "max_iterations must be at least 1, not ",
          options.max_iterations);
  check_variant(options.variant, options.q);
  return {.alpha = alpha,
          .q = options.q,
          .feature_power = feature_power,
          .effort = options.effort,
          .seed = options.seed,
          .max_iterations = options.max_iterations,
          .variant = options.variant,
          .has_free_marginals = options.variant.mass < 1 || options.variant.semirelaxed};
}

Index feature_columns(const Graph& graph) { return graph.features().cols(); }
Index label_columns(const Graph& graph) { return graph.labels().cols(); }

NodeCost choose_node_cost(FeatureMetric metric, std::span<const Graph> graphs) {
  if (metric == FeatureMetric::euclidean) return NodeCost::euclidean;
  if (metric == FeatureMetric::hamming) return NodeCost::hamming;
  if (std::ranges::all_of(graphs, feature_columns)) return NodeCost::euclidean;
  if (std::ranges::all_of(graphs, label_columns)) return NodeCost::hamming;
  // Some graph lacks what another has, which the check of the columns reports.
  if (std::ranges::any_of(graphs, feature_columns)) return NodeCost::euclidean;
  return std::ranges::any_of(graphs, label_columns) ? NodeCost::hamming : NodeCost::none;
}

void require_equal_columns(NodeCost node_cost, std::span<const Graph> graphs,
                           const GraphNamer& namer) {
  const bool uses_features = node_cost == NodeCost::euclidean;
  const auto columns = uses_features ? feature_columns : label_columns;
  const char* data = uses_features ? "features" : "labels";
  for (std::size_t k = 0; k < graphs.size(); ++k) {
    if (columns(graphs[k]) == 0) {
      refuse(describe(graphs[k], namer(k)), " has no ", data,
             " to compare; use alpha = 1 for the structure alone");
    }
    if (columns(graphs[k]) != columns(graphs[0])) {
      refuse(describe(graphs[k], namer(k)), " has ", data, " with ", columns(graphs[k]),
             " columns, but ", describe(graphs[0], namer(0)), " has ", columns(graphs[0]));
    }
  }
}

void check_feature_cost(const Matrix& cost, const FgwOptions& options, Index rows, Index columns) {
  require(cost.rows() == rows && cost.cols() == columns, "feature_cost has shape (", cost.rows(),
          ", ", cost.cols(), "), but the graphs need (", rows, ", ", columns, ")");
  require(!options.feature_power && options.feature_metric == FeatureMetric::automatic,
          "feature_cost is used as it is, so feature_metric and feature_power cannot go with it");
  require_finite(cost, "feature_cost");
  Index row = 0;
  Index column = 0;
  const double least = cost.minCoeff(&row, &column);
  require(least >= 0, "feature_cost[", row, ", ", column, "] is negative (", least, ")");
}

}  // namespace

void refuse_variants(const FgwOptions& options, const char* function) {
  require(options.variant == Variant{}, function,
          " takes none of mass, semirelaxed, loss and regularization");
}

Objective resolve_objective(const FgwOptions& options, std::span<const Graph> graphs,
                            const GraphNamer& namer) {
  Objective objective = checked_options(options);
  if (objective.alpha == 1) return objective;
  objective.node_cost = choose_node_cost(options.feature_metric, graphs);
  if (objective.node_cost == NodeCost::none) {
    require(!options.alpha, "alpha = ", objective.alpha,
            " gives weight to features or labels, but the graphs have neither");
    objective.alpha = 1;
  } else {
    require_equal_columns(objective.node_cost, graphs, namer);
  }
  return objective;
}

Objective resolve_objective(const FgwOptions& options, const Graph& g, const Graph& h,
                            const Matrix& feature_cost) {
  if (feature_cost.size() == 0) {
    return resolve_objective(options, std::array{g, h},
                             [](std::size_t k) { return k == 0 ? "g" : "h"; });
  }
  Objective objective = checked_options(options);
  check_feature_cost(feature_cost, options, g.size(), h.size());
  if (objective.alpha < 1) objective.node_cost = NodeCost::given;
  return objective;
}

}  // namespace gromov
