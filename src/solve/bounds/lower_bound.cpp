#include <algorithm>
#include <vector>

#include "base/cancellation.h"
#include "gromov/gromov_wasserstein.h"
#include "gromov/transport.h"
#include "problem/edge_shares.h"
#include "problem/prepared_edges.h"
#include "problem/problem.h"
#include "problem/profiles.h"
#include "solve/prepared_pair.h"

namespace gromov {
namespace {

/// For each node, the data of its edges to a random node.
std::vector<EdgeShares> edges_by_node(const PreparedGraph& graph) {
  std::vector<EdgeShares> shares(graph.size());
  for (int i = 0; i < graph.size() && graph.edges; ++i) {
    for (const auto [k, kind] : graph.edges->forward.from(i)) {
      shares[i].add(graph.edges->kinds.data, kind - 1, graph.weights[k]);
    }
  }
  return shares;
}

}  // namespace

double lower_bound(const Graph& g, const Graph& h, const FgwOptions& options,
                   const Matrix& feature_cost) {
  refuse_variants(options, "lower_bound");
  const PreparedPair pair =
      prepare_pair(g, h, resolve_objective(options, g, h, feature_cost), feature_cost, {}, {});
  const PreparedGraph& rows = pair.rows;
  const PreparedGraph& columns = pair.columns;
  Problem problem;
  problem.assign(rows, columns, pair.objective, view_of(pair.given_cost));

  std::vector<Profile> row_profiles;
  for (int i = 0; i < rows.size(); ++i) {
    checkpoint();
    row_profiles.push_back(profile_of(rows, i));
  }
  const std::vector<EdgeShares> row_edges = edges_by_node(rows);
  const std::vector<EdgeShares> column_edges = edges_by_node(columns);
  Matrix cost(rows.size(), columns.size());
  for (int j = 0; j < columns.size(); ++j) {
    const Profile column_profile = profile_of(columns, j);
    for (int i = 0; i < rows.size(); ++i) {
      if (i % 64 == 0) checkpoint();
      const double structure = profile_cost(row_profiles[i], column_profile, options.q) +
                               options.beta * row_edges[i].least_cost(column_edges[j]);
      cost(i, j) = problem.linear()[i][j] + pair.objective.alpha * structure;
    }
  }
  const double bound = transport(cost, Vector::Map(rows.weights.data(), rows.size()),
                                 Vector::Map(columns.weights.data(), columns.size()))
                           .cost;
  // Where the bound is tight, rounding must not lift it above the cost.
  return std::max(0.0, bound * (1 - 1e-10) - 1e-14 * cost.mean());
}

}  // namespace gromov
