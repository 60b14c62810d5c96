#pragma once

#include <memory>
#include <span>
#include <vector>

#include "solve/bounds/outline.h"

namespace gromov {

/// The graphs that are searched, with their outlines. Copies share all of those.
class Library {
 public:
  /// Graphs that were added together and are the same up to numbering.
  struct Entry {
    Outline outline;
    Graph graph;
    std::vector<int> inputs;  ///< Their places among all graphs that were added.
  };

  explicit Library(const Objective& objective = {}) : objective_(objective) {}

  /// The graphs suit the objective. If it throws, the library is not to be used again.
  void add(std::span<const Graph> graphs, int n_jobs, bool shows_progress);

  const Objective& objective() const { return objective_; }
  int graphs() const { return graphs_; }
  int entries() const { return entries_; }
  const Entry& operator[](int entry) const {
    return *(*blocks_[entry / kBlockSize])[entry % kBlockSize];
  }
  /// The graph with the most nodes, in a library that is not empty.
  const Graph& largest() const { return (*this)[largest_].graph; }
  double mean_size() const { return nodes_ / entries_; }

 private:
  /// A copy of the library costs a pointer for each block, and adding to it copies one block.
  static constexpr int kBlockSize = 512;
  using Block = std::vector<std::shared_ptr<const Entry>>;

  void append(std::span<const std::shared_ptr<Entry>> entries);

  Objective objective_;
  std::vector<std::shared_ptr<const Block>> blocks_;
  int graphs_ = 0;
  int entries_ = 0;
  int largest_ = 0;
  double nodes_ = 0;
};

/// Throws unless there is memory for `workers` solves between such graphs, each prepared anew.
void require_memory_to_search(const Graph& query, const Graph& graph, const Objective& objective,
                              int workers);

}  // namespace gromov
