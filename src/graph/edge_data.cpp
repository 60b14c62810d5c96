#include "graph/edge_data.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "base/array_checks.h"
#include "base/checks.h"
#include "base/random.h"

namespace gromov {

AttributedEdges sorted_distinct(AttributedEdges given, const std::string& graph) {
  std::vector<Edge>& edges = given.edges;
  const EdgeData& data = given.data;
  if (!has_columns(data)) return {};
  const auto require_rows = [&](const auto& matrix, const char* name) {
    require(matrix.cols() == 0 || matrix.rows() == std::ssize(edges), graph, name, " has ",
            matrix.rows(), " rows for ", edges.size(), " edges");
  };
  require_rows(data.labels, "edge_labels");
  require_rows(data.features, "edge_features");
  require_finite(data.features, graph + "edge_features");

  for (Edge& edge : edges) {
    if (!given.directed && edge.source > edge.target) std::swap(edge.source, edge.target);
  }
  std::vector<Index> order(edges.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index e) {
    return std::tuple(edges[e].source, edges[e].target, edges[e].length);
  });
  std::vector<Index> rows;
  std::vector<Edge> kept;
  for (const Index e : order) {
    const auto [source, target, length] = edges[e];
    if (kept.empty() || kept.back().source != source || kept.back().target != target) {
      rows.push_back(e);
      kept.push_back(edges[e]);
    } else if (kept.back().length == length &&
               (is_less(data, e, rows.back()) || is_less(data, rows.back(), e))) {
      refuse(
          graph, "the edge (", source, ", ", target,
          ") is given twice, with different labels or features",
          given.directed ? "" : "; if they belong to its two directions, make the graph directed");
    }
  }
  return {std::move(kept), rows_of(data, rows), given.directed};
}

bool is_less(const EdgeData& data, Index a, Index b) {
  for (Index c = 0; c < data.labels.cols(); ++c) {
    if (data.labels(a, c) != data.labels(b, c)) return data.labels(a, c) < data.labels(b, c);
  }
  for (Index c = 0; c < data.features.cols(); ++c) {
    if (data.features(a, c) != data.features(b, c))
      return data.features(a, c) < data.features(b, c);
  }
  return false;
}

double edge_cost(const EdgeData& first, Index a, const EdgeData& second, Index b) {
  if (a == kNoEdge && b == kNoEdge) return 0;
  const EdgeData& present = a == kNoEdge ? second : first;
  double cost = 0;
  for (Index c = 0; c < present.labels.cols(); ++c) {
    if (a == kNoEdge || b == kNoEdge || first.labels(a, c) != second.labels(b, c)) ++cost;
  }
  for (Index c = 0; c < present.features.cols(); ++c) {
    const double gap =
        (a == kNoEdge ? 0 : first.features(a, c)) - (b == kNoEdge ? 0 : second.features(b, c));
    cost += gap * gap;
  }
  return cost;
}

Index row_between(const AttributedEdges& edges, int source, int target) {
  if (!edges.directed && source > target) std::swap(source, target);
  const auto ends = [](const Edge& edge) { return std::pair<int, int>(edge.source, edge.target); };
  const auto found = std::ranges::lower_bound(edges.edges, std::pair(source, target), {}, ends);
  const bool is_there = found != edges.edges.end() && ends(*found) == std::pair(source, target);
  return is_there ? found - edges.edges.begin() : kNoEdge;
}

AttributedEdges edges_among(const AttributedEdges& all, Index size,
                            const std::vector<Index>& nodes) {
  std::vector<int> place(size, -1);
  for (int k = 0; k < std::ssize(nodes); ++k) place[nodes[k]] = k;
  std::vector<Edge> edges;
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(all.edges); ++row) {
    const auto [source, target, length] = all.edges[row];
    if (place[source] < 0 || place[target] < 0) continue;
    edges.push_back({place[source], place[target], length});
    rows.push_back(row);
  }
  return {std::move(edges), rows_of(all.data, rows), all.directed};
}

Fingerprint hash_of_row(const EdgeData& data, Index row) {
  Fingerprint hash;
  for (Index c = 0; c < data.labels.cols(); ++c) {
    hash.coarse = hash.exact = extend_hash(hash.exact, scramble(data.labels(row, c)));
  }
  for (Index c = 0; c < data.features.cols(); ++c) {
    hash = {extend_hash(hash.coarse, coarse_key(data.features(row, c))),
            extend_hash(hash.exact, exact_key(data.features(row, c)))};
  }
  return hash;
}

EdgeData rows_of(const EdgeData& data, const std::vector<Index>& rows) {
  EdgeData chosen;
  if (data.labels.cols() > 0) chosen.labels = data.labels(rows, Eigen::indexing::all);
  if (data.features.cols() > 0) chosen.features = data.features(rows, Eigen::indexing::all);
  return chosen;
}

}  // namespace gromov
