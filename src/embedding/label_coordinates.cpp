#include "embedding/label_coordinates.h"

#include <algorithm>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/random.h"

namespace gromov {
namespace {

LabelMatrix commonest_among(std::span<const Graph> graphs, Index most, auto labels_of) {
  using Key = std::pair<std::int64_t, std::int64_t>;
  std::map<Key, std::int64_t> counts;
  for (const Graph& graph : graphs) {
    checkpoint();
    const LabelMatrix& labels = labels_of(graph);
    for (Index row = 0; row < labels.rows(); ++row) {
      for (Index c = 0; c < labels.cols(); ++c) ++counts[{c, labels(row, c)}];
    }
  }
  std::vector<std::pair<Key, std::int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, {}, [](const auto& entry) { return -entry.second; });
  LabelMatrix kept(std::min(most, std::ssize(sorted)), 2);
  for (Index k = 0; k < kept.rows(); ++k) {
    kept.row(k) << sorted[k].first.first, sorted[k].first.second;
  }
  return kept;
}

}  // namespace

Vocabulary commonest_labels(std::span<const Graph> graphs) {
  return {commonest_among(
              graphs, LabelCoordinates::kMostOfNodes,
              [](const Graph& graph) -> auto& { return graph.labels(); }),
          commonest_among(
              graphs, LabelCoordinates::kMostOfEdges,
              [](const Graph& graph) -> auto& { return graph.edge_data().data.labels; })};
}

LabelCoordinates::LabelCoordinates(const LabelMatrix& vocabulary, Index most)
    : shared_(vocabulary.rows() < most ? 1 : static_cast<int>(most / 3)) {
  require(vocabulary.rows() == 0 || vocabulary.cols() == 2, "a vocabulary has two columns");
  for (Index k = 0; k < vocabulary.rows(); ++k) {
    own_.try_emplace({vocabulary(k, 0), vocabulary(k, 1)}, static_cast<int>(own_.size()));
  }
}

LabelCoordinates::Place LabelCoordinates::of(Index column, std::int64_t label) const {
  if (const auto found = own_.find({column, label}); found != own_.end()) return {found->second, 1};
  const std::uint64_t hash = scramble(extend_hash(scramble(column), scramble(label)));
  return {static_cast<int>(own_.size() + hash / 2 % shared_), hash % 2 == 0 ? 1.0 : -1.0};
}

}  // namespace gromov
