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

  /// Graphs above `dense_size` get no outline.
  Library(const Objective& objective, Index dense_size)
      : objective_(objective), dense_size_(dense_size) {}

  /// The graphs suit the objective. If it throws, the library is not to be used again.
  void add(std::span<const Graph> graphs, int n_jobs, bool shows_progress);

  const Objective& objective() const { return objective_; }
  bool is_large(const Graph& graph) const { return graph.size() > dense_size_; }
  int graphs() const { return graphs_; }
  int entries() const { return entries_; }
  const Entry& operator[](int entry) const {
    return *(*blocks_[entry / kBlockSize])[entry % kBlockSize];
  }
  /// The graph with the most nodes of those with an outline, if there is one.
  const std::optional<Graph>& largest() const { return largest_; }
  double mean_size() const { return nodes_ / entries_; }

 private:
  /// A copy of the library costs a pointer for each block, and adding to it copies one block.
  static constexpr int kBlockSize = 512;
  using Block = std::vector<std::shared_ptr<const Entry>>;

  void append(std::span<const std::shared_ptr<Entry>> entries);

  Objective objective_;
  Index dense_size_;
  std::vector<std::shared_ptr<const Block>> blocks_;
  int graphs_ = 0;
  int entries_ = 0;
  std::optional<Graph> largest_;
  double nodes_ = 0;
};

}  // namespace gromov
