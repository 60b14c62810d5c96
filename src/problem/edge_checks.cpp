#include "problem/edge_checks.h"

#include <algorithm>
#include <string>

#include "base/checks.h"
#include "graph/edge_data.h"
#include "graph/graph_data.h"

namespace gromov {
namespace {

std::string in_words(const EdgeData& data) {
  if (!has_columns(data)) return "no edge labels or edge features";
  const auto part = [](Index columns, const char* name) {
    return concatenate("edge ", name, " with ", columns, columns == 1 ? " column" : " columns");
  };
  const std::string labels = part(data.labels.cols(), "labels");
  std::string features = part(data.features.cols(), "features");
  if (data.labels.cols() == 0) return features;
  return data.features.cols() == 0 ? labels : labels + " and " + features;
}

}  // namespace

bool is_edgeless(const Graph& graph) {
  if (has_columns(graph.edge_data().data)) return graph.edge_data().edges.empty();
  const auto* list = std::get_if<EdgeList>(&graph.data().source);
  return list != nullptr && list->edges.empty();
}

bool are_edges_comparable(const Graph& g, const Graph& h) {
  const EdgeData& a = g.edge_data().data;
  const EdgeData& b = h.edge_data().data;
  return (a.labels.cols() == b.labels.cols() && a.features.cols() == b.features.cols()) ||
         is_edgeless(g) || is_edgeless(h);
}

void require_comparable_edges(const Objective& objective, std::span<const Graph> graphs,
                              const GraphNamer& namer) {
  const auto first = std::ranges::find_if(
      graphs, [&](const Graph& graph) { return has_edge_term(objective, graph); });
  if (first == graphs.end()) return;
  const EdgeData& wanted = first->edge_data().data;
  for (std::size_t k = 0; k < graphs.size(); ++k) {
    const EdgeData& data = graphs[k].edge_data().data;
    if (are_edges_comparable(*first, graphs[k])) continue;
    refuse(describe(graphs[k], namer(k)), " has ", in_words(data), ", but ",
           describe(*first, namer(first - graphs.begin())), " has ", in_words(wanted),
           "; beta=0 compares them without edge data");
  }
}

}  // namespace gromov
