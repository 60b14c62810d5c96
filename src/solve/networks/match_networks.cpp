#include "solve/networks/match_networks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/checks.h"
#include "base/power.h"
#include "gromov/choices.h"
#include "gromov/networks.h"
#include "problem/plan_cost.h"
#include "solve/method.h"

namespace gromov {
namespace {

/// Smaller networks are motifs and the like, for which the dense method tries each place.
constexpr Index kLeastNetworkSize = 129;
/// A part has at most this share of the edges of the whole.
constexpr double kPartShare = 2.0 / 3;
/// From the edges alone the dense method finds more, so it is worth its minutes up to here.
constexpr Index kMostUnguidedDenseSize = 10'000;

double edge_count(const Graph& graph) {
  return static_cast<double>(std::get<EdgeList>(graph.data().source).edges.size());
}

/// Whatever holds for Method::automatic holds for Method::multiscale, which the result names.
bool are_networks(const Graph& g, const Graph& h, Method method, bool is_guided) {
  const auto [fewer, more] = std::minmax({edge_count(g), edge_count(h)});
  if (is_guided && fewer <= kPartShare * more) {
    return true;
  }
  const Index most_dense = is_guided ? kAffordableRows : kMostUnguidedDenseSize;
  return (method == Method::multiscale || std::max(g.size(), h.size()) > most_dense) &&
         (is_small_world(g) || is_small_world(h));
}

}  // namespace

std::optional<MatchResult> match_if_networks(const Graph& g, const Graph& h,
                                             const FgwOptions& options, const PairData& pair,
                                             Threads threads) {
  const auto suits = [](const Graph& graph) {
    return has_sparse_structure(graph) && graph.size() >= kLeastNetworkSize &&
           graph.weights().minCoeff() > 0;
  };
  if (options.method == Method::dense || pair.feature_cost.size() > 0 || !suits(g) || !suits(h)) {
    return {};
  }
  const SearchOptions search = resolve_search(options);
  const Objective objective = resolve_objective(options, g, h);
  const NodeTerm& node = objective.node;
  const bool is_guided = node.kind != NodeCost::none || !pair.landmarks.empty();
  if (objective.alpha == 0 || !are_networks(g, h, search.method, is_guided)) return {};

  MatchResult result{.method = Method::multiscale};
  result.partners =
      align_networks(g, h,
                     {.feature_metric = node.metric(),
                      .uses_features = node.compares_features(),
                      .uses_labels = node.kind == NodeCost::hamming || node.label_columns > 0,
                      .uses_edge_data = objective.beta > 0,
                      .landmarks = pair.landmarks,
                      .effort = search.effort,
                      .seed = search.seed},
                     threads.count())
          .partners;
  Plan plan;
  const double mass = 1 / static_cast<double>(std::min(g.size(), h.size()));
  for (int row = 0; row < g.size(); ++row) {
    if (result.partners[row] >= 0) plan.push_back({row, result.partners[row], mass});
  }
  std::vector<int> nodes(std::max(g.size(), h.size()));
  std::iota(nodes.begin(), nodes.end(), 0);
  const std::array geometries{geometry_of(g), geometry_of(h)};
  const MeasuredPair measured{{&g, &h},
                              {geometries[0].get(), geometries[1].get()},
                              {std::span(nodes).first(g.size()), std::span(nodes).first(h.size())}};
  Random random(search.seed);
  const PlanCost cost = plan_cost(plan, measured, objective, random, threads);
  result.cost = cost.node + cost.structure;
  require(std::isfinite(result.cost), "the cost overflows; scale the graphs down");
  result.distance = root(result.cost, objective.structure.q);
  result.optimal = result.cost == 0;
  if (options.trace) result.trace.push_back({"kept edges", result.cost});
  return result;
}

}  // namespace gromov
