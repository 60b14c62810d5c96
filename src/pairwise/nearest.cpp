#include <algorithm>
#include <utility>
#include <vector>

#include "base/checks.h"
#include "gromov/pairwise.h"
#include "pairwise/collection.h"
#include "pairwise/neighbour_search.h"
#include "problem/edge_checks.h"

namespace gromov {
namespace {

Library library_of(std::span<const Graph> graphs, const Objective& objective,
                   const SearchOptions& search, int n_jobs) {
  Library library(objective, dense_size(objective, search));
  library.add(graphs, n_jobs, /*shows_progress=*/false);
  return library;
}

}  // namespace

NearestResult nearest(std::span<const Graph> queries, std::span<const Graph> graphs, int k,
                      const PairwiseOptions& options) {
  check_neighbour_count(k, std::ssize(graphs));
  refuse_variants(options.fgw, "nearest");
  const SearchOptions search = resolve_search(options.fgw);
  const Objective objective = resolve_for_lists(options.fgw, queries, "queries", graphs, "graphs");
  return find_neighbours(queries, Queries::others,
                         library_of(graphs, objective, search, options.n_jobs), search, k,
                         options.n_jobs);
}

NearestResult nearest(std::span<const Graph> graphs, int k, const PairwiseOptions& options) {
  refuse_variants(options.fgw, "nearest");
  const SearchOptions search = resolve_search(options.fgw);
  const Objective objective = resolve_for_lists(options.fgw, graphs, "graphs", {}, "");
  check_neighbour_count(k, std::ssize(graphs) - 1);
  return find_neighbours(graphs, Queries::own,
                         library_of(graphs, objective, search, options.n_jobs), search, k,
                         options.n_jobs);
}

struct GraphIndex::Data {
  FgwOptions options;
  Library library;
  /// A graph that fits this one fits them all: the first with edges, or else the first.
  Graph example;

  void require_fit(std::span<const Graph> graphs, const char* name) const {
    require(!graphs.empty(), name, " is empty");
    std::vector<Graph> all{example};
    all.insert(all.end(), graphs.begin(), graphs.end());
    resolve_objective(options, all, [&](std::size_t k) {
      return k == 0 ? "a graph of the index" : concatenate(name, "[", k - 1, "]");
    });
  }

  void add(std::span<const Graph> graphs, int n_jobs) {
    const auto with_edges = std::ranges::find_if_not(graphs, is_edgeless);
    if (is_edgeless(example) && with_edges != graphs.end()) example = *with_edges;
    library.add(graphs, n_jobs, /*shows_progress=*/true);
  }
};

GraphIndex::GraphIndex(std::span<const Graph> graphs, const PairwiseOptions& options) {
  refuse_variants(options.fgw, "an index");
  const SearchOptions search = resolve_search(options.fgw);
  const Objective objective = resolve_for_lists(options.fgw, graphs, "graphs", {}, "");
  Data data{options.fgw, Library(objective, dense_size(objective, search)), graphs.front()};
  if (objective.node.kind != NodeCost::none) data.options.feature_metric = objective.node.metric();
  data.add(graphs, options.n_jobs);
  data_ = std::make_shared<const Data>(std::move(data));
}

GraphIndex GraphIndex::with(std::span<const Graph> graphs, int n_jobs) const {
  GraphIndex larger = *this;
  if (graphs.empty()) return larger;
  data_->require_fit(graphs, "graphs");
  Data data = *data_;
  data.add(graphs, n_jobs);
  larger.data_ = std::make_shared<const Data>(std::move(data));
  return larger;
}

Index GraphIndex::size() const { return data_->library.graphs(); }

NearestResult GraphIndex::nearest(std::span<const Graph> queries, int k, int n_jobs) const {
  check_neighbour_count(k, size());
  data_->require_fit(queries, "queries");
  return find_neighbours(queries, Queries::others, data_->library, resolve_search(data_->options),
                         k, n_jobs);
}

}  // namespace gromov
