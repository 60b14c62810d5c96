#include "gromov/weisfeiler_lehman.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "graph/graph_data.h"
#include "graph/palette.h"

namespace gromov {
namespace {

void check_input(std::span<const Graph> graphs, int rounds) {
  require(rounds >= 0, "rounds must be at least 0, not ", rounds);
  const auto name = [&](std::size_t k) {
    return describe(graphs[k], concatenate("graphs[", k, "]"));
  };
  double nodes = 0;
  for (std::size_t k = 0; k < graphs.size(); ++k) {
    if (!std::holds_alternative<EdgeList>(graphs[k].data().source)) {
      refuse(name(k),
             " was given by a matrix or by points, but Weisfeiler-Lehman labels need edges");
    }
    if (graphs[k].labels().cols() != graphs[0].labels().cols()) {
      refuse(name(k), " has ", graphs[k].labels().cols(), " column(s) of labels, but ", name(0),
             " has ", graphs[0].labels().cols());
    }
    nodes += static_cast<double>(graphs[k].size());
  }
  require_memory(nodes * (rounds + 1.0) * sizeof(std::int64_t),
                 concatenate("the labels of ", rounds, " rounds"));
}

void colour_by_labels(const Graph& graph, Palette& palette, LabelMatrix& colours) {
  const Index columns = graph.labels().cols();
  for (Index node = 0; node < graph.size(); ++node) {
    if (node % 1024 == 0) checkpoint();
    const std::int64_t* row = graph.labels().data() + node * columns;
    colours(node, 0) = palette.colour({row, row + columns});
  }
}

/// Fills column `round` of `colours` from the one before.
void refine(const Graph& graph, int round, Palette& palette, LabelMatrix& colours) {
  const auto& [edges, options] = std::get<EdgeList>(graph.data().source);
  const auto last = colours.col(round - 1);
  std::vector<Palette::Sequence> outgoing(graph.size());
  std::vector<Palette::Sequence> incoming(graph.size());
  auto& backward = options.directed ? incoming : outgoing;
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (k % 65536 == 65535) checkpoint();
    const auto [source, target, length] = edges[k];
    outgoing[source].push_back(last[target]);
    if (options.directed || source != target) backward[target].push_back(last[source]);
  }

  Palette::Sequence neighbourhood;
  for (Index node = 0; node < graph.size(); ++node) {
    if (node % 1024 == 0) checkpoint();
    std::ranges::sort(outgoing[node]);
    std::ranges::sort(incoming[node]);
    // An undirected edge is an arc each way, so both forms of one graph get the same colours.
    const auto& arriving = backward[node];
    neighbourhood = {last[node], std::ssize(outgoing[node])};
    neighbourhood.insert(neighbourhood.end(), outgoing[node].begin(), outgoing[node].end());
    neighbourhood.insert(neighbourhood.end(), arriving.begin(), arriving.end());
    colours(node, round) = palette.colour(neighbourhood);
  }
}

Graph with_only_labels(const Graph& graph, LabelMatrix labels) {
  NodeData nodes{.labels = std::move(labels), .weights = graph.weights(), .name = graph.name()};
  return Graph(std::make_shared<const Graph::Data>(
      Graph::Data{graph.data().source, std::move(nodes), graph.edge_data()}));
}

}  // namespace

std::vector<Graph> weisfeiler_lehman(std::span<const Graph> graphs, int rounds) {
  check_input(graphs, rounds);
  std::vector<LabelMatrix> colours;
  colours.reserve(graphs.size());
  Palette first;
  for (const Graph& graph : graphs) {
    colour_by_labels(graph, first, colours.emplace_back(graph.size(), Index{rounds} + 1));
  }
  for (int done = 0; done < rounds && !graphs.empty(); ++done) {
    Palette palette;
    for (std::size_t k = 0; k < graphs.size(); ++k)
      refine(graphs[k], done + 1, palette, colours[k]);
  }

  std::vector<Graph> labelled;
  labelled.reserve(graphs.size());
  for (std::size_t k = 0; k < graphs.size(); ++k) {
    labelled.push_back(with_only_labels(graphs[k], std::move(colours[k])));
  }
  return labelled;
}

}  // namespace gromov
