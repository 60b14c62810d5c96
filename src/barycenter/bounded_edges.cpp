#include "barycenter/bounded_edges.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "barycenter/hops.h"
#include "base/cancellation.h"
#include "graph/disjoint_sets.h"
#include "graph/edge_data.h"

namespace gromov {
namespace {

/// Only so many of the first pairs, for each node, can close a ring or replace an edge.
constexpr std::size_t kCandidatesPerNode = 4;
/// What it is worth to keep a pair that has edge data, where a pair at twice its distance costs 1.
/// Midpoints of BACE's molecules, which have 3.7 rings, get 2.2 without this and 3.2 with it.
constexpr double kKnownWorth = 3;
/// Blurred neighbours would otherwise close many triangles and squares.
constexpr int kLeastRing = 5;

/// Kruskal's method, where a piece is closed to further edges only if it is the last.
std::vector<Edge> forest_within(const std::vector<Edge>& pairs, std::span<const int> valences) {
  const auto size = static_cast<int>(valences.size());
  DisjointSets pieces(size);
  std::vector<int> spare(valences.begin(), valences.end());
  std::vector<std::int64_t> spare_in_piece(valences.begin(), valences.end());
  std::vector<Edge> edges;
  for (const bool may_close : {false, true}) {
    for (const Edge& pair : pairs) {
      const int a = pieces.representative(pair.source);
      const int b = pieces.representative(pair.target);
      if (a == b || spare[pair.source] == 0 || spare[pair.target] == 0) continue;
      const std::int64_t left = spare_in_piece[a] + spare_in_piece[b] - 2;
      if (left == 0 && !may_close) continue;
      pieces.join(a, b);
      spare_in_piece[pieces.representative(a)] = left;
      --spare[pair.source];
      --spare[pair.target];
      edges.push_back(pair);
    }
  }
  return edges;
}

/// Adds, removes and replaces single edges while that lowers the misfit.
class EdgeSearch {
 public:
  EdgeSearch(const Matrix& structure, const AttributedEdges& known, std::span<const int> valences,
             std::vector<Edge> edges)
      : known_(known), valences_(valences), edges_(std::move(edges)) {
    // Averaging blurs neighbours, so the unit is that of the typical edge, and no pair is nearer.
    std::vector<double> lengths;
    lengths.reserve(edges_.size());
    for (const Edge& edge : edges_) lengths.push_back(edge.length);
    std::ranges::sort(lengths);
    unit_ = lengths[lengths.size() / 2] > 0 ? lengths[lengths.size() / 2] : 1;
    steps_ = (structure / unit_).cwiseMax(1.0);
    misfit_ = misfit(hops_of(edges_)) + price(edges_);
  }

  std::vector<Edge> run(std::span<const Edge> candidates) {
    for (bool improved = true; improved;) {
      improved = try_change(edges_, candidates, std::nullopt);
      for (std::size_t k = 0; k < edges_.size(); ++k) {
        std::vector<Edge> rest = edges_;
        rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(k));
        improved |= try_change(std::move(rest), candidates, edges_[k]);
      }
    }
    for (Edge& edge : edges_) edge.length = unit_;
    return edges_;
  }

 private:
  Hops hops_of(const std::vector<Edge>& edges) const {
    Hops hops(steps_.rows(), false);
    for (const Edge& edge : edges) hops.add(edge);
    return hops;
  }

  /// The squared relative errors of the hops, at their best scale.
  double misfit(const Hops& hops) const {
    double sum = 0;
    double squares = 0;
    for (Index i = 0; i < steps_.rows(); ++i) {
      for (Index k = 0; k < i; ++k) {
        const double ratio = hops(i, k) / steps_(i, k);
        sum += ratio;
        squares += ratio * ratio;
      }
    }
    const auto pairs = static_cast<double>(steps_.size() - steps_.rows()) / 2;
    return pairs - sum * sum / squares;
  }

  double price(std::span<const Edge> edges) const {
    double sum = 0;
    for (const Edge& edge : edges) {
      if (row_between(known_, edge.source, edge.target) != kNoEdge) sum -= kKnownWorth;
    }
    return sum;
  }

  /// Takes `rest`, alone or with one more edge, if that is better. An edge that was removed is
  /// replaced only nearby, and always if it held two pieces together.
  bool try_change(std::vector<Edge> rest, std::span<const Edge> candidates,
                  std::optional<Edge> removed) {
    const Hops hops = hops_of(rest);
    const auto are_joined = [&](const Edge& pair) {
      return hops(pair.source, pair.target) < steps_.rows();
    };
    const auto is_near = [&](int node) {
      return std::min(hops(node, removed->source), hops(node, removed->target)) <= 2;
    };
    const bool was_bridge = removed && !are_joined(*removed);
    std::vector<int> degrees(valences_.size());
    for (const Edge& edge : rest) {
      ++degrees[edge.source];
      ++degrees[edge.target];
    }
    const double paid = price(rest);
    double best = was_bridge ? misfit_ : misfit(hops) + paid;
    std::optional<Edge> added;
    for (const Edge& pair : candidates) {
      const auto [a, b, length] = pair;
      if (degrees[a] >= valences_[a] || degrees[b] >= valences_[b]) continue;
      if (are_joined(pair) && hops(a, b) + 1 < kLeastRing) continue;
      if (removed && (are_joined(pair) == was_bridge || !is_near(a) || !is_near(b))) continue;
      checkpoint();
      Hops longer = hops;
      longer.add(pair);
      if (const double value = misfit(longer) + paid + price({&pair, 1}); value < best) {
        best = value;
        added = pair;
      }
    }
    if (best >= misfit_ - 1e-6) return false;
    if (added) rest.push_back(*added);
    edges_ = std::move(rest);
    misfit_ = best;
    return true;
  }

  const AttributedEdges& known_;
  std::span<const int> valences_;
  std::vector<Edge> edges_;
  double unit_ = 1;
  Matrix steps_;
  double misfit_ = 0;
};

}  // namespace

std::vector<Edge> edges_within_valences(const Matrix& structure, const AttributedEdges& known,
                                        const std::vector<Edge>& pairs,
                                        std::span<const int> valences) {
  std::vector<Edge> forest = forest_within(pairs, valences);
  if (forest.empty()) return forest;
  const std::size_t count = std::min(pairs.size(), kCandidatesPerNode * valences.size());
  return EdgeSearch(structure, known, valences, std::move(forest))
      .run(std::span(pairs).first(count));
}

}  // namespace gromov
