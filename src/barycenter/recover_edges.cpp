#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "barycenter/bounded_edges.h"
#include "barycenter/hops.h"
#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "graph/edge_data.h"
#include "graph/graph_data.h"
#include "gromov/barycenter.h"

namespace gromov {
namespace {

using Edges = std::vector<Edge>;

/// Values that differ by less than this share differ by rounding.
constexpr double kRounding = 1e-9;

bool nearly_equal(double a, double b) { return std::abs(a - b) <= kRounding * std::abs(a + b); }

/// Every pair of nodes with its entry as the length, the least first.
Edges sorted_pairs(const Matrix& structure, bool directed, bool with_loops) {
  Edges pairs;
  for (int i = 0; i < structure.rows(); ++i) {
    for (int k = directed ? 0 : i; k < structure.rows(); ++k) {
      if (i != k || with_loops) pairs.push_back({i, k, structure(i, k)});
    }
  }
  std::ranges::stable_sort(pairs, {}, &Edge::length);
  return pairs;
}

/// The entries that are not 0 if there are at most `limit`, else those that are nearer to the mean
/// size of the ones kept than to 0.
Edges edges_of_adjacency(Edges pairs, std::size_t limit) {
  std::erase_if(pairs, [](const Edge& pair) { return pair.length == 0; });
  if (pairs.size() <= limit) return pairs;
  std::ranges::stable_sort(pairs, {}, [](const Edge& pair) { return -std::abs(pair.length); });
  double sum = 0;
  double best = 0;
  std::size_t count = 0;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    sum += std::abs(pairs[k].length);
    const double explained = sum / std::sqrt(k + 1);
    if (explained <= best) continue;
    best = explained;
    count = k + 1;
  }
  pairs.resize(count);
  return pairs;
}

/// The fewest edges whose shortest paths are the structure, if there are at most `limit` of them.
std::optional<Edges> exact_edges(const Matrix& structure, const Edges& pairs, bool directed,
                                 std::size_t limit) {
  Edges edges;
  const Matrix transposed = structure.transpose();
  Eigen::RowVectorXd detours;
  for (const Edge& pair : pairs) {
    checkpoint();
    detours = structure.row(pair.source) + transposed.row(pair.target);
    detours[pair.source] = detours[pair.target] = std::numeric_limits<double>::max();
    if (detours.minCoeff() > pair.length * (1 + kRounding)) edges.push_back(pair);
    if (edges.size() > limit) return std::nullopt;
  }
  const Graph graph = Graph::from_edges(structure.rows(), edges, {.directed = directed});
  if (!graph.structure().isApprox(structure, kRounding)) return std::nullopt;
  return edges;
}

/// How well distance = scale * hops^exponent fits the structure, for the best scale and exponent.
///
/// Averaging shortens long paths more than short ones, so the exponent may be as low as a half.
/// Errors are relative, and weighted by 1 / distance^2: edges are a matter of near pairs.
class PowerLaw {
 public:
  explicit PowerLaw(const Matrix& structure) {
    // Nodes that are nearer than is typical of neighbours, such as twins, must not outweigh all.
    const Matrix positive = (structure.array() > 0).select(structure, structure.maxCoeff());
    Vector nearest = positive.rowwise().minCoeff();
    std::ranges::sort(nearest);
    const double unit = std::max(nearest[nearest.size() / 2], std::numeric_limits<double>::min());
    logs_ = (structure / unit).array().max(1.0).log();
    weights_ = (-2 * logs_.array()).exp();
    weights_.diagonal().setZero();
    weights_ /= weights_.sum();
    logs_.array() -= weights_.cwiseProduct(logs_).sum();
  }

  /// Of the logarithms.
  double variance() const { return weights_.cwiseProduct(logs_.cwiseAbs2()).sum(); }

  /// The part of that variance which the fit explains.
  double explained_by(const Hops& hops) const {
    const Index size = logs_.rows();
    std::vector<double> weight(size + 1);
    std::vector<double> weighted_log(size + 1);
    for (Index i = 0; i < size; ++i) {
      for (Index k = 0; k < size; ++k) {
        weight[hops(i, k)] += weights_(i, k);
        weighted_log[hops(i, k)] += weights_(i, k) * logs_(i, k);
      }
    }
    double mean = 0;
    double square = 0;
    double covariance = 0;
    // As in Graph, unreachable pairs come one step after the farthest.
    for (int count = 1, step = 1; count <= size; ++count) {
      if (weight[count] == 0) continue;
      const double log = std::log(step++);
      mean += weight[count] * log;
      square += weight[count] * log * log;
      covariance += weighted_log[count] * log;
    }
    const double spread = square - mean * mean;
    const double exponent = spread > 0 ? std::clamp(covariance / spread, 0.5, 1.0) : 0;
    return exponent * (2 * covariance - exponent * spread);
  }

 private:
  Matrix logs_;
  Matrix weights_;
};

/// Moves the edges of a minimum spanning tree to the front, and returns their number.
std::size_t put_tree_first(Edges& pairs, Index size) {
  std::vector<int> component(size);
  std::iota(component.begin(), component.end(), 0);
  Edges tree;
  Edges others;
  for (const Edge& pair : pairs) {
    const int from = component[pair.source];
    const int to = component[pair.target];
    (from == to ? others : tree).push_back(pair);
    if (from != to) std::ranges::replace(component, from, to);
  }
  std::ranges::copy(others, std::ranges::copy(tree, pairs.begin()).out);
  return tree.size();
}

struct Fit {
  Edges edges{};
  double explained = 0;
};

/// The best graph of the first `least` or more pairs. Equal pairs are taken or left together.
Fit best_threshold(const PowerLaw& law, Hops hops, Edges pairs, std::size_t least) {
  double best = std::numeric_limits<double>::lowest();
  std::size_t best_count = 0;
  std::size_t next_trial = least;
  for (std::size_t count = 1; count <= pairs.size(); ++count) {
    checkpoint();
    hops.add(pairs[count - 1]);
    if (count < pairs.size() &&
        (count < next_trial || nearly_equal(pairs[count - 1].length, pairs[count].length))) {
      continue;
    }
    next_trial = count + count / 100;
    const double explained = law.explained_by(hops);
    if (explained <= best + kRounding) continue;
    best = explained;
    best_count = count;
  }
  pairs.resize(best_count);
  return {std::move(pairs), best};
}

Edges edges_of_paths(const Matrix& structure, Edges pairs, bool directed, std::size_t limit) {
  if (auto exact = exact_edges(structure, pairs, directed, limit)) return std::move(*exact);

  const PowerLaw law(structure);
  const Hops no_edges(structure.rows(), directed);
  // Unreachable pairs would also pass for any two distant groups, so they need an exact fit,
  // whose edges can only be the nearest pairs.
  const auto is_longer = [&](const Edge& pair) {
    return !nearly_equal(pair.length, pairs[0].length);
  };
  Fit fit =
      best_threshold(law, no_edges, {pairs.begin(), std::ranges::find_if(pairs, is_longer)}, 1);
  if (fit.explained < law.variance() - kRounding) {
    const std::size_t tree = put_tree_first(pairs, structure.rows());
    fit = best_threshold(law, no_edges, std::move(pairs), tree);
  }
  Edges edges = std::move(fit.edges);
  double total = 0;
  for (const Edge& edge : edges) total += edge.length;
  for (Edge& edge : edges) edge.length = total / static_cast<double>(edges.size());
  return edges;
}

/// The first of the rows that most edges have.
Index commonest_row(const EdgeData& data, Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  const auto less = [&](Index a, Index b) { return is_less(data, a, b); };
  std::ranges::sort(rows, less);
  std::span<const Index> most;
  for (auto start = rows.begin(); start != rows.end();) {
    const auto end = std::upper_bound(start, rows.end(), *start, less);
    if (end - start > std::ssize(most)) most = {start, end};
    start = end;
  }
  return most.front();
}

bool keeps_valences(const Edges& edges, std::span<const int> valences) {
  std::vector<int> spare(valences.begin(), valences.end());
  return std::ranges::all_of(edges, [&](const Edge& edge) {
    return --spare[edge.source] >= 0 && --spare[edge.target] >= 0;
  });
}

}  // namespace

RecoveredEdges recover_edges(const Graph& graph, EdgeStructure structure) {
  const auto size = static_cast<double>(graph.size());
  require_memory(4 * size * size * sizeof(Edge),
                 concatenate("finding the edges of ", size, " nodes"));
  const Matrix matrix = graph.structure();
  const bool directed = !matrix.isApprox(matrix.transpose(), kRounding);
  const bool is_adjacency = structure == EdgeStructure::adjacency;
  require(is_adjacency || matrix.minCoeff() >= 0, describe(graph, "the graph"),
          " has a negative structure value, which no shortest path can have");
  Edges pairs = sorted_pairs(matrix, directed, is_adjacency);
  // An exact answer counts only if it is sparse: any average is exactly some dense graph.
  const auto sparse = std::min<std::size_t>(pairs.size() / 2, (directed ? 6 : 3) * graph.size());
  Edges edges = is_adjacency ? edges_of_adjacency(std::move(pairs), sparse)
                             : edges_of_paths(matrix, std::move(pairs), directed, sparse);
  return {std::move(edges), {structure, directed}};
}

RecoveredEdges recover_edges(const Graph& graph, std::span<const int> valences) {
  constexpr Index kMostNodes = 500;
  const std::string name = describe(graph, "the graph");
  require(graph.size() <= kMostNodes, name, " has ", graph.size(),
          " nodes, but valences are kept only for up to ", kMostNodes);
  require(std::ssize(valences) == graph.size(), "valences has ", valences.size(), " entries for ",
          graph.size(), " nodes");
  require(std::ranges::min(valences) >= 0, "valences must be at least 0");
  const Matrix matrix = graph.structure();
  require(matrix.isApprox(matrix.transpose(), kRounding) && matrix.minCoeff() >= 0, name,
          " must have a symmetric structure without negative values to keep valences");
  Edges pairs = sorted_pairs(matrix, false, false);
  auto exact = exact_edges(matrix, pairs, false, 3 * graph.size());
  const auto is_longer = [&](const Edge& edge) {
    return !nearly_equal(edge.length, pairs[0].length);
  };
  if (exact && keeps_valences(*exact, valences) && std::ranges::none_of(*exact, is_longer)) {
    return {std::move(*exact), {}};
  }
  // Pairs that have edge data are edges in most of the graphs that were averaged.
  std::stable_partition(pairs.begin(), pairs.end(), [&](const Edge& pair) {
    return row_between(graph.edge_data(), pair.source, pair.target) != kNoEdge;
  });
  return {edges_within_valences(matrix, graph.edge_data(), pairs, valences), {}};
}

EdgeData recover_edge_data(const Graph& graph, const RecoveredEdges& recovered) {
  const auto& [edges, options] = recovered;
  const AttributedEdges& known = graph.edge_data();
  if (known.edges.empty()) return {};
  const Index usual = commonest_row(known.data, std::ssize(known.edges));
  std::vector<Index> rows;
  rows.reserve(edges.size());
  for (const Edge& edge : edges) {
    Index row = row_between(known, edge.source, edge.target);
    if (row == kNoEdge && !options.directed) row = row_between(known, edge.target, edge.source);
    rows.push_back(row == kNoEdge ? usual : row);
  }
  return rows_of(known.data, rows);
}

}  // namespace gromov
