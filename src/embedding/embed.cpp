#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "embedding/label_coordinates.h"
#include "pairwise/collection.h"
#include "problem/prepared_edges.h"
#include "solve/solver.h"

namespace gromov {
namespace {

/// The part of a vector that belongs to one reference: the node data of each of its nodes, and then
/// for each two of them the structure and the edge data.
class Projection {
 public:
  Projection(const Graph& reference, const Objective& objective, Summaries summaries,
             const Vocabulary& vocabulary)
      : reference_(prepare(reference, objective, summaries)),
        objective_(objective),
        node_labels_(vocabulary.nodes, LabelCoordinates::kMostOfNodes),
        edge_labels_(vocabulary.edges, LabelCoordinates::kMostOfEdges),
        size_(reference.size()),
        is_symmetric_(reference_.is_symmetric() && !reference.edge_data().directed) {
    const int columns = objective.node.columns(reference);
    features_ = objective.node.feature_count(columns);
    per_node_ = features_ + (columns > features_ ? node_labels_.count() : 0);
    const EdgeData& edges = reference.edge_data().data;
    const bool reads_edges = objective.beta > 0;
    edge_label_axes_ = reads_edges && vocabulary.edges.rows() > 0 ? 1 + edge_labels_.count() : 0;
    edge_feature_axes_ = reads_edges ? edges.features.cols() : 0;
    per_pair_ = objective.alpha > 0 ? 1 + edge_label_axes_ + edge_feature_axes_ : 0;
  }

  const PreparedGraph& reference() const { return reference_; }

  Index length() const {
    return size_ * per_node_ +
           per_pair_ * (is_symmetric_ ? size_ * (size_ + 1) / 2 : size_ * size_);
  }

  /// Adds `scale` times the graph's coordinates, given its plan from the reference.
  void add(const PreparedGraph& graph, const Plan& plan, double scale, double* vector) const {
    // A mass over the root of its row's weight averages that row, and weighs it in the squares.
    std::vector<Plan> leading_to(graph.size());
    for (const auto [row, column, mass] : plan) {
      leading_to[column].push_back(
          {reference_.original[row], column, mass / std::sqrt(reference_.weights[row])});
    }
    add_nodes(graph, leading_to, scale * std::sqrt(1 - objective_.alpha), vector);
    if (per_pair_ == 0) return;
    add_pairs(graph, leading_to, scale * std::sqrt(objective_.alpha), vector + size_ * per_node_);
  }

 private:
  void add_nodes(const PreparedGraph& graph, const std::vector<Plan>& leading_to, double scale,
                 double* vector) const {
    const double of_labels = std::sqrt(0.5 * (features_ > 0 ? objective_.node.label_cost : 1));
    for (int c = 0; c < graph.node_data.rows(); ++c) {
      const bool has_labels = c >= features_;
      for (int j = 0; j < graph.size(); ++j) {
        const double datum = graph.node_data[c][j];
        const auto [axis, value] =
            has_labels ? node_labels_.of(c - features_, std::bit_cast<std::int64_t>(datum))
                       : LabelCoordinates::Place{c, datum};
        const double scaled = scale * (has_labels ? value * of_labels : value);
        for (const PlanEntry& entry : leading_to[j]) {
          vector[entry.row * per_node_ + (has_labels ? features_ : 0) + axis] +=
              entry.mass * scaled;
        }
      }
    }
  }

  void add_pairs(const PreparedGraph& graph, const std::vector<Plan>& leading_to, double scale,
                 double* vector) const {
    const auto spread = [&](int j, int l, Index axis, double value) {
      for (const PlanEntry& from : leading_to[j]) {
        for (const PlanEntry& to : leading_to[l]) {
          const auto [place, factor] = place_of(from.row, to.row);
          vector[place * per_pair_ + axis] += factor * scale * from.mass * to.mass * value;
        }
      }
    };
    const double of_labels = std::sqrt(objective_.beta / 2);
    for (int j = 0; j < graph.size(); ++j) {
      checkpoint();
      for (int l = 0; l < graph.size(); ++l) spread(j, l, 0, graph.structure[j][l]);
      if (!graph.edges) continue;
      const EdgeData& data = graph.edges->kinds.data;
      for (const auto [l, kind] : graph.edges->forward.from(j)) {
        // "No edge" is a label in every column, and its axis is taken from 1.
        if (edge_label_axes_ > 0) spread(j, l, 1, of_labels * std::sqrt(data.labels.cols()));
        for (Index c = 0; c < data.labels.cols() && edge_label_axes_ > 0; ++c) {
          const auto [axis, sign] = edge_labels_.of(c, data.labels(kind - 1, c));
          spread(j, l, 2 + axis, of_labels * sign);
        }
        for (Index c = 0; c < std::min(edge_feature_axes_, data.features.cols()); ++c) {
          spread(j, l, 1 + edge_label_axes_ + c,
                 std::sqrt(objective_.beta) * data.features(kind - 1, c));
        }
      }
    }
  }

  /// Of a symmetric matrix, an entry and its mirror image share a place and its square.
  std::pair<Index, double> place_of(Index i, Index k) const {
    if (!is_symmetric_) return {i * size_ + k, 1};
    const Index row = std::max(i, k);
    return {row * (row + 1) / 2 + std::min(i, k), i == k ? 1 : std::sqrt(0.5)};
  }

  PreparedGraph reference_;
  Objective objective_;
  LabelCoordinates node_labels_;
  LabelCoordinates edge_labels_;
  Index size_;
  bool is_symmetric_;
  int features_ = 0;
  Index per_node_ = 0;
  Index edge_label_axes_ = 0;
  Index edge_feature_axes_ = 0;
  Index per_pair_ = 0;
};

void require_linear(const Objective& objective) {
  const NodeTerm& node = objective.node;
  require(objective.structure.q == 2, "an embedding needs q = 2");
  require(node.kind == NodeCost::none || (node.kind == NodeCost::euclidean && node.power == 2) ||
              (node.kind == NodeCost::hamming && node.power == 1),
          "an embedding needs the feature metric 'euclidean' at power 2, or 'hamming' at power 1");
}

}  // namespace

Matrix embed(std::span<const Graph> graphs, std::span<const Graph> references,
             const Vocabulary& vocabulary, const PairwiseOptions& options) {
  require(!references.empty(), "references is empty");
  refuse_variants(options.fgw, "an embedding");
  const SearchOptions search = resolve_search(options.fgw);
  const Objective objective =
      resolve_for_lists(options.fgw, graphs, "graphs", references, "references");
  require_linear(objective);
  const auto count = std::ssize(graphs);
  const int workers = worker_count(options.n_jobs, count);
  require_memory_to_solve(std::vector(workers, *std::ranges::max_element(graphs, {}, &Graph::size)),
                          references, objective, workers);

  std::vector<Projection> projections;
  Index length = 0;
  for (const Graph& reference : references) {
    length +=
        projections.emplace_back(reference, objective, search.summaries(objective), vocabulary)
            .length();
  }
  require_memory(static_cast<double>(count) * static_cast<double>(length) * sizeof(double),
                 concatenate(count, " vectors of ", length, " values"));
  Matrix vectors = Matrix::Zero(count, length);
  const double scale = 1 / std::sqrt(references.size());
  std::vector<Solver> solvers(workers);
  Progress progress(count);
  parallel_for(count, workers, [&](std::int64_t k, int worker) {
    const PreparedGraph graph = prepare(graphs[k], objective, search.summaries(objective));
    double* vector = &vectors(k, 0);
    for (const Projection& projection : projections) {
      const Solution& found =
          solvers[worker].solve(projection.reference(), graph, objective, search);
      projection.add(graph, found.plan, scale, vector);
      vector += projection.length();
    }
    progress.advance();
  });
  return vectors;
}

}  // namespace gromov
