#include "pairwise/library.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "problem/prepare.h"

namespace gromov {

void Library::add(std::span<const Graph> graphs, int n_jobs, bool shows_progress) {
  const auto count = std::ssize(graphs);
  const int workers = worker_count(n_jobs, count);
  if (graphs.empty()) return;
  constexpr int kMostGraphs = std::numeric_limits<int>::max();
  require(count <= kMostGraphs - graphs_, "at most ", kMostGraphs, " graphs can be searched");
  Index largest = 0;
  for (const Graph& graph : graphs) largest = std::max(largest, is_large(graph) ? 0 : graph.size());
  // Each worker holds a structure matrix, and its prepared and centred copies.
  require_memory(3.0 * workers * sizeof(double) * static_cast<double>(largest * largest),
                 concatenate("indexing graphs of ", largest, " nodes"));

  std::vector<std::shared_ptr<Entry>> made(count);
  std::vector<Fingerprint> fingerprints(count);
  std::optional<Progress> progress;
  if (shows_progress) progress.emplace(count);
  parallel_for(count, workers, [&](std::int64_t k, int) {
    made[k] = std::make_shared<Entry>(Entry{{}, graphs[k], {}});
    fingerprints[k].exact = k;
    if (!is_large(graphs[k])) {
      const PreparedGraph prepared = prepare(graphs[k], objective_, {});
      fingerprints[k] = prepared.fingerprint;
      made[k]->outline = outline_of(prepared, objective_);
    }
    if (progress) progress->advance();
  });

  std::vector<std::shared_ptr<Entry>> distinct;
  std::map<Fingerprint, Entry*> known;
  for (int k = 0; k < count; ++k) {
    if (k % 4096 == 0) checkpoint();
    const auto [place, is_new] = known.try_emplace(fingerprints[k], made[k].get());
    place->second->inputs.push_back(graphs_++);
    if (is_new) distinct.push_back(std::move(made[k]));
  }
  append(distinct);
}

void Library::append(std::span<const std::shared_ptr<Entry>> entries) {
  std::shared_ptr<Block> last;
  if (entries_ % kBlockSize != 0) blocks_.back() = last = std::make_shared<Block>(*blocks_.back());
  for (const std::shared_ptr<Entry>& entry : entries) {
    if (entries_ % kBlockSize == 0) blocks_.push_back(last = std::make_shared<Block>());
    last->push_back(entry);
    const Graph& graph = entry->graph;
    if (!is_large(graph) && (!largest_ || graph.size() > largest_->size())) largest_ = graph;
    nodes_ += static_cast<double>(graph.size());
    ++entries_;
  }
}

}  // namespace gromov
