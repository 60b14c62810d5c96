#include "edit/edit_pair.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <variant>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/random.h"
#include "graph/edge_data.h"
#include "graph/graph_data.h"
#include "problem/edge_checks.h"
#include "problem/prepare.h"

namespace gromov {
namespace {

constexpr Index kMostEditedNodes = 5000;

const EdgeList& edges_of(const Graph& graph) { return std::get<EdgeList>(graph.data().source); }

void check_editable(const Graph& graph, const std::string& name) {
  require(std::holds_alternative<EdgeList>(graph.data().source), name,
          " was given by a matrix or by points, but the edit distance needs edges");
  require(graph.size() <= kMostEditedNodes, name, " has ", graph.size(),
          " nodes, but the edit distance takes at most ", kMostEditedNodes);
  require(graph.features().size() == 0 && graph.edge_data().data.features.size() == 0, name,
          " has real-valued features, but the edit distance counts changed labels; leave the "
          "features out, or give them as labels");
}

void check_editable(const Graph& g, const Graph& h) {
  const std::string first = describe(g, "g");
  const std::string second = describe(h, "h");
  check_editable(g, first);
  check_editable(h, second);
  require(g.labels().cols() == h.labels().cols(), first, " has ", g.labels().cols(),
          " column(s) of labels, but ", second, " has ", h.labels().cols());
  require(are_edges_comparable(g, h), first, " has ", g.edge_data().data.labels.cols(),
          " column(s) of edge labels, but ", second, " has ", h.edge_data().data.labels.cols());
  const auto largest = static_cast<double>(std::max(g.size(), h.size()));
  require_memory(4 * sizeof(double) * largest * largest,
                 concatenate("editing graphs of ", g.size(), " and ", h.size(), " nodes"));
}

void check_counts(const Graph& graph, const std::string& name) {
  const EdgeList& list = edges_of(graph);
  Vector out = Vector::Zero(graph.size());
  Vector in = out;
  for (const auto& [source, target, count] : list.edges) {
    require(count >= 1 && count == std::floor(count), name, " has ", count,
            " as a number of parallel edges");
    out[source] += count;
    (list.options.directed || source == target ? in : out)[target] += count;
  }
  require(std::max(out.maxCoeff(), in.maxCoeff()) <= kMostEdgesAtNode, name,
          " has a node with more than ", kMostEdgesAtNode,
          " edges, the limit of the edit distance");
}

/// A row for each of the graph's edges, or no columns.
LabelMatrix labels_along_edges(const Graph& graph, const std::string& name) {
  const AttributedEdges& labelled = graph.edge_data();
  if (labelled.edges.empty()) return {};
  std::vector<Index> rows;
  for (const Edge& edge : edges_of(graph).edges) {
    rows.push_back(row_between(labelled, edge.source, edge.target));
    require(rows.back() != kNoEdge, name, " has edge labels, but none for the edge (", edge.source,
            ", ", edge.target, ")");
  }
  return rows_of(labelled.data, rows).labels;
}

/// For each matrix, the rank from 1 of each of its `count` rows among the distinct rows of both.
/// Without columns, all rows are equal.
std::array<std::vector<int>, 2> ranks_of_rows(const std::array<const LabelMatrix*, 2>& labels,
                                              const std::array<Index, 2>& counts) {
  const auto row = [&](int side, Index k) {
    const std::int64_t* start = labels[side]->data() + k * labels[side]->cols();
    return std::vector<std::int64_t>(start, start + labels[side]->cols());
  };
  std::map<std::vector<std::int64_t>, int> known;
  for (const int side : {0, 1}) {
    for (Index k = 0; k < counts[side]; ++k) known.try_emplace(row(side, k));
  }
  int next = 0;
  for (auto& entry : known) entry.second = ++next;
  std::array<std::vector<int>, 2> ranks;
  for (const int side : {0, 1}) {
    for (Index k = 0; k < counts[side]; ++k) ranks[side].push_back(known.at(row(side, k)));
  }
  return ranks;
}

EditGraph in_canonical_order(const EdgeList& list, const std::vector<int>& labels,
                             const std::vector<int>& edge_labels, bool directed,
                             bool lengths_are_counts) {
  const auto size = static_cast<int>(labels.size());
  // An entry is the label, plus this much for each further copy of the edge.
  const std::int64_t per_copy = 1 + (edge_labels.empty() ? 0 : std::ranges::max(edge_labels));
  Matrix arcs = Matrix::Zero(size, size);
  for (std::size_t k = 0; k < list.edges.size(); ++k) {
    const Edge& edge = list.edges[k];
    const double count = lengths_are_counts ? edge.length : 1;
    const double entry = edge_labels[k] + (count - 1) * static_cast<double>(per_copy);
    arcs(edge.source, edge.target) = entry;
    if (!list.options.directed) arcs(edge.target, edge.source) = entry;
  }
  std::vector<Fingerprint> node_data;
  node_data.reserve(size);
  for (const int label : labels) node_data.push_back({scramble(label), scramble(label)});
  CanonicalOrder order = canonical_order(view_of(arcs), node_data);

  EditGraph graph;
  graph.original = std::move(order.nodes);
  graph.fingerprint = order.fingerprint;
  graph.directed = directed;
  graph.bundles.reserve(arcs.size());
  for (int i = 0; i < size; ++i) {
    graph.labels.push_back(labels[graph.original[i]]);
    for (int k = 0; k < size; ++k) {
      const auto entry = static_cast<std::int64_t>(arcs(graph.original[i], graph.original[k]));
      graph.bundles.push_back({static_cast<int>(entry % per_copy),
                               entry == 0 ? 0 : 1 + static_cast<int>(entry / per_copy)});
    }
  }
  graph.neighbours.resize(size);
  for (int i = 0; i < size; ++i) {
    if (size > 256) checkpoint();
    for (int k = 0; k < size; ++k) {
      const Joint joint = graph.joint(i, k);
      if (directed || i <= k) graph.edge_count += joint.out.count;
      if (k != i && joint.out.count + joint.back.count > 0)
        graph.neighbours[i].push_back({k, joint});
    }
  }
  return graph;
}

std::vector<int> labels_of_edges(const EditGraph& graph) {
  std::vector<int> labels;
  for (int i = 0; i < graph.size(); ++i) {
    for (int k = graph.directed ? 0 : i; k < graph.size(); ++k) {
      const auto [label, count] = graph.arcs(i, k);
      labels.insert(labels.end(), count, label);
    }
  }
  return labels;
}

int count_in_common(std::vector<int> a, std::vector<int> b) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  std::vector<int> common;
  std::ranges::set_intersection(a, b, std::back_inserter(common));
  return static_cast<int>(common.size());
}

}  // namespace

int EditPair::most_saving() const {
  return count_in_common(rows.labels, columns.labels) +
         count_in_common(labels_of_edges(rows), labels_of_edges(columns)) +
         static_cast<int>(std::min(rows.edge_count, columns.edge_count));
}

EditPair prepare_edit_pair(const Graph& g, const Graph& h, bool lengths_are_counts) {
  check_editable(g, h);
  if (lengths_are_counts) {
    check_counts(g, describe(g, "g"));
    check_counts(h, describe(h, "h"));
  }
  const EdgeList& first = edges_of(g);
  const EdgeList& second = edges_of(h);
  const bool directed = first.options.directed || second.options.directed;
  const auto labels = ranks_of_rows({&g.labels(), &h.labels()}, {g.size(), h.size()});
  const LabelMatrix along_g = labels_along_edges(g, describe(g, "g"));
  const LabelMatrix along_h = labels_along_edges(h, describe(h, "h"));
  const auto edge_labels =
      ranks_of_rows({&along_g, &along_h}, {std::ssize(first.edges), std::ssize(second.edges)});
  EditPair pair{
      in_canonical_order(first, labels[0], edge_labels[0], directed, lengths_are_counts),
      in_canonical_order(second, labels[1], edge_labels[1], directed, lengths_are_counts)};
  pair.swapped = std::tuple(pair.columns.size(), pair.columns.fingerprint) <
                 std::tuple(pair.rows.size(), pair.rows.fingerprint);
  if (pair.swapped) std::swap(pair.rows, pair.columns);
  return pair;
}

}  // namespace gromov
