#include "gromov/match.h"

#include <algorithm>
#include <vector>

#include "base/power.h"
#include "base/random.h"
#include "problem/feature_space.h"
#include "solve/exact/matching_search.h"
#include "solve/prepared_pair.h"
#include "solve/starts/anchors.h"

namespace gromov {
namespace {

constexpr int kThoroughAnchors = 96;

/// The more columns stay unmatched, the more places there are where the rows could go.
int balanced_anchors(int spare_columns) { return std::clamp(8 * spare_columns, 6, 32); }

/// The optimal plans of each effort up to the search's, so that more effort only adds starts.
std::vector<Plan> soft_plans(const PreparedPair& pair, const SearchOptions& search,
                             Threads threads) {
  std::vector<Plan> plans;
  for (const Effort effort : {Effort::fast, Effort::balanced, Effort::thorough}) {
    if (effort > search.effort) break;
    plans.push_back(solve_pair(pair, search.at(effort), threads).plan);
  }
  return plans;
}

}  // namespace

MatchResult match(const Graph& g, const Graph& h, const FgwOptions& options,
                  const Matrix& feature_cost, int n_jobs) {
  const Threads threads = Threads::up_to(n_jobs);
  refuse_variants(options, "match");
  const SearchOptions limits = resolve_search(options);
  Objective objective = resolve_objective(options, g, h, feature_cost);
  // The smaller graph must give the rows, and only a matrix of divergences can be transposed.
  if (!objective.node.is_symmetric()) {
    return match(g, h, for_given_cost(options), node_cost_matrix(objective.node, g, h), n_jobs);
  }
  const PreparedPair pair =
      prepare_pair(g, h, objective, feature_cost, limits.summaries(objective), threads);
  const std::vector<Plan> plans = soft_plans(pair, limits, threads);
  const int rows = pair.rows.size();
  const int columns = pair.columns.size();
  objective.marginals = {Marginals::Kind::matching};
  Problem problem(threads);
  problem.assign(pair.rows, pair.columns, objective, view_of(pair.given_cost));
  MatchingSearch search(problem, limits.max_iterations);

  Grid cost;
  for (const Plan& plan : plans) {
    cost.assign_zeros(rows, columns);
    for (const auto [row, column, mass] : plan) cost[row][column] = -mass;
    search.search_from(cost);
  }
  const auto search_from = [&](Anchor anchor) {
    if (search.best_cost() == 0) return;
    problem.anchored_cost(anchor.row, anchor.column, cost);
    search.search_from(cost);
  };
  if (options.effort != Effort::fast) {
    Anchors anchors;
    anchors.assign(problem, limits.reads_profiles(problem));
    for (int k = 0; k < balanced_anchors(columns - rows) && !anchors.empty(); ++k) {
      search_from(anchors.take_best());
    }
  }
  Random random(options.seed);
  for (int k = 0; k < kThoroughAnchors && options.effort == Effort::thorough; ++k) {
    search_from({random.below(rows), random.below(columns)});
  }

  MatchResult result{std::vector<int>(g.size(), -1), search.best_cost(),
                     root(search.best_cost(), options.q)};
  for (const PlanEntry& entry : search.best()) {
    const int row = pair.rows.original[entry.row];
    const int column = pair.columns.original[entry.column];
    result.partners[pair.swapped ? column : row] = pair.swapped ? row : column;
  }
  return result;
}

}  // namespace gromov
