#include "pairwise/collection.h"

#include <map>
#include <utility>

#include "base/checks.h"
#include "base/parallel.h"

namespace gromov {

Collection prepare_collection(std::span<const Graph> graphs, const Objective& objective,
                              const SearchOptions& search, int n_jobs) {
  const auto count = std::ssize(graphs);
  std::vector<PreparedGraph> prepared(count);
  parallel_for(count, worker_count(n_jobs, count), [&](std::int64_t k, int) {
    prepared[k].fingerprint.exact = k;
    if (graphs[k].size() > dense_size(objective, search)) return;
    prepared[k] = prepare(graphs[k], objective, search.summaries(objective));
  });

  Collection collection;
  collection.graphs = graphs;
  std::map<Fingerprint, int> known;
  for (int k = 0; k < count; ++k) {
    const auto [entry, is_new] = known.try_emplace(prepared[k].fingerprint, collection.size());
    collection.index_of.push_back(entry->second);
    if (is_new) {
      collection.distinct.push_back(std::move(prepared[k]));
      collection.inputs.emplace_back();
    }
    collection.inputs[entry->second].push_back(k);
  }
  return collection;
}

std::vector<Graph> small_among(std::span<const Graph> graphs, const Objective& objective,
                               const SearchOptions& search) {
  std::vector<Graph> small(graphs.begin(), graphs.end());
  std::erase_if(small,
                [&](const Graph& graph) { return graph.size() > dense_size(objective, search); });
  return small;
}

Objective resolve_for_lists(const FgwOptions& options, std::span<const Graph> graphs,
                            const char* graphs_name, std::span<const Graph> others,
                            const char* others_name) {
  require(!graphs.empty(), graphs_name, " is empty");
  std::vector<Graph> all(graphs.begin(), graphs.end());
  all.insert(all.end(), others.begin(), others.end());
  return resolve_objective(options, all, [&](std::size_t k) {
    return k < graphs.size() ? concatenate(graphs_name, "[", k, "]")
                             : concatenate(others_name, "[", k - graphs.size(), "]");
  });
}

Objective checked_for_all_pairs(const PairwiseOptions& options, std::span<const Graph> graphs,
                                std::span<const Graph> others) {
  const Objective objective = resolve_for_lists(options.fgw, graphs, "graphs", others, "others");
  const auto count = std::ssize(graphs);
  const auto pairs = others.empty() ? count * (count - 1) / 2 : count * std::ssize(others);
  const SearchOptions search = resolve_search(options.fgw);
  require_memory_to_solve(small_among(graphs, objective, search),
                          small_among(others, objective, search), objective,
                          worker_count(options.n_jobs, pairs));
  return objective;
}

}  // namespace gromov
