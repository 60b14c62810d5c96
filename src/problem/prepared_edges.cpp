#include "problem/prepared_edges.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/cancellation.h"
#include "base/random.h"
#include "graph/edge_data.h"

namespace gromov {
namespace {

/// A finite number above every structure value, whose coarse key holds only the coarse hash.
double as_entry(Fingerprint hash) {
  constexpr std::uint64_t kLarge = std::uint64_t{6} << 60;
  const std::uint64_t coarse = hash.coarse >> (4 + kCoarseKeyShift) << kCoarseKeyShift;
  return std::bit_cast<double>(kLarge | coarse | hash.exact >> (65 - kCoarseKeyShift));
}

void add_channels(const EdgeData& data, Arcs& side) {
  struct Keyed {
    std::int64_t label;
    PlanEntry entry;
  };
  const auto labels = static_cast<int>(data.labels.cols());
  const auto columns = labels + static_cast<int>(data.features.cols());
  std::vector<Keyed> keyed;
  keyed.reserve(side.arcs.size());
  side.entries.reserve(side.arcs.size() * (columns + (labels > 0 ? 1 : 0)));
  for (int column = labels > 0 ? -1 : 0; column < columns; ++column) {
    const bool is_feature = column >= labels;
    const bool is_label = column >= 0 && !is_feature;
    keyed.clear();
    for (int node = 0; node + 1 < std::ssize(side.first); ++node) {
      for (const auto [other, kind] : side.from(node)) {
        const double value = is_feature ? data.features(kind - 1, column - labels) : 1;
        if (value != 0)
          keyed.push_back({is_label ? data.labels(kind - 1, column) : 0, {node, other, value}});
      }
    }
    if (is_label) std::ranges::stable_sort(keyed, {}, &Keyed::label);
    const double weight = is_feature ? 2 : is_label ? 1 : labels;
    for (std::size_t k = 0; k < keyed.size(); ++k) {
      if (k == 0 || keyed[k].label != keyed[k - 1].label) {
        side.channels.push_back({column, keyed[k].label, weight, side.entries.size(), 0});
      }
      side.entries.push_back(keyed[k].entry);
      side.channels.back().end = side.entries.size();
    }
  }
}

Arcs arcs_of(const EdgeKinds& kinds, bool is_backward) {
  const int size = kinds.between.rows();
  Arcs side;
  side.first.assign(size + 1, 0);
  for (int i = 0; i < size; ++i) {
    if (i % 256 == 255) checkpoint();
    for (int k = 0; k < size; ++k) {
      const std::int32_t kind = is_backward ? kinds.between[k][i] : kinds.between[i][k];
      if (kind != 0) side.arcs.push_back({k, kind});
    }
    side.first[i + 1] = side.arcs.size();
  }
  add_channels(kinds.data, side);
  return side;
}

}  // namespace

EdgeKinds edge_kinds(const Graph& graph, std::span<const int> nodes) {
  const AttributedEdges& given = graph.edge_data();
  const EdgeData& data = given.data;
  std::vector<int> place(graph.size(), -1);
  for (int k = 0; k < std::ssize(nodes); ++k) place[nodes[k]] = k;
  std::vector<Index> rows;
  rows.reserve(given.edges.size());
  for (Index e = 0; e < std::ssize(given.edges); ++e) {
    if (place[given.edges[e].source] >= 0 && place[given.edges[e].target] >= 0) rows.push_back(e);
  }
  std::ranges::sort(rows, [&](Index a, Index b) { return is_less(data, a, b); });

  EdgeKinds kinds;
  kinds.between.assign_zeros(static_cast<int>(nodes.size()), static_cast<int>(nodes.size()));
  kinds.norms.push_back(0);
  std::vector<Index> distinct;
  for (const Index e : rows) {
    const double norm = edge_cost(data, e, data, kNoEdge);
    if (norm == 0) continue;  // Such features are those of no edge.
    if (distinct.empty() || is_less(data, distinct.back(), e)) {
      distinct.push_back(e);
      kinds.norms.push_back(norm);
    }
    const int source = place[given.edges[e].source];
    const int target = place[given.edges[e].target];
    kinds.between[source][target] = kinds.count() - 1;
    if (!given.directed) kinds.between[target][source] = kinds.count() - 1;
  }
  kinds.data = rows_of(data, distinct);
  return kinds;
}

double edge_cost(const EdgeKinds& g, int a, const EdgeKinds& h, int b) {
  return a == 0 || b == 0 ? g.norms[a] + h.norms[b] : edge_cost(g.data, a - 1, h.data, b - 1);
}

std::vector<Fingerprint> mark_edges(const EdgeKinds& kinds, Matrix& matrix, int offset) {
  std::vector<Fingerprint> of_kind(kinds.count());
  for (int kind = 1; kind < kinds.count(); ++kind)
    of_kind[kind] = hash_of_row(kinds.data, kind - 1);
  const int size = kinds.between.rows();
  std::vector<Fingerprint> of_row(size);
  for (int i = 0; i < size; ++i) {
    if (i % 256 == 255) checkpoint();
    for (int k = 0; k < size; ++k) {
      if (kinds.between[i][k] == 0) continue;
      const Fingerprint own = of_kind[kinds.between[i][k]];
      double& entry = matrix(offset + i, offset + k);
      const Fingerprint hash{extend_hash(own.coarse, coarse_key(entry)),
                             extend_hash(own.exact, exact_key(entry))};
      entry = as_entry(hash);
      of_row[i] = {of_row[i].coarse + hash.coarse, of_row[i].exact + hash.exact};
    }
  }
  return of_row;
}

PreparedEdges prepare_edges(EdgeKinds kinds, std::span<const double> weights) {
  PreparedEdges edges;
  edges.forward = arcs_of(kinds, false);
  bool is_symmetric = true;
  for (int i = 0; i < std::ssize(weights); ++i) {
    for (const auto [k, kind] : edges.forward.from(i)) {
      is_symmetric &= kinds.between[k][i] == kind;
      edges.has_loops |= k == i;
      edges.mean_norm += weights[i] * weights[k] * kinds.norms[kind];
    }
  }
  if (!is_symmetric) edges.backward = arcs_of(kinds, true);
  edges.kinds = std::move(kinds);
  return edges;
}

PreparedEdges without_edges(std::span<const double> weights) {
  EdgeKinds kinds;
  kinds.between.assign_zeros(static_cast<int>(weights.size()), static_cast<int>(weights.size()));
  kinds.norms.push_back(0);
  return prepare_edges(std::move(kinds), weights);
}

}  // namespace gromov
