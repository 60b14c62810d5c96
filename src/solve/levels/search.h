#pragma once

#include "solve/levels/budget.h"
#include "solve/levels/overlap.h"
#include "solve/search_options.h"
#include "solve/solution.h"

namespace gromov::multiscale {

/// The parts a side at which the search starts.
inline constexpr int kCoarsestParts = 64;

struct Candidate {
  Plan plan;  ///< Between the parts of a level.
  Overlap overlap;
  bool converged = true;
};

/// Minimises the model from coarse to fine. It descends from many starts at the coarsest level, and
/// carries ever fewer of the best distinct results to each next one.
class Search {
 public:
  Search(const Model& model, const Budget& budget, const SearchOptions& options, Threads threads)
      : model_(model), budget_(budget), options_(options), threads_(threads) {}

  /// The units of progress that run() takes.
  static std::int64_t work(const std::vector<int>& level_sizes);

  /// The best plan at the last level.
  Candidate run(const std::vector<Level>& levels, Random& random, Progress& progress);

  /// One descent at a level that run() has passed. It takes `work` units of progress.
  Candidate descend(Plan plan, const Level& level, Random& random, Threads threads,
                    Progress& progress, std::int64_t work);

  std::int64_t iterations() const { return iterations_; }
  /// An entry for each level, with the model's cost.
  const Trace& trace() const { return trace_; }

 private:
  int rank_at(const Level& level) const;
  Plan start(int number, const Plan& any, const Level& level, Random& random) const;
  void keep_best(std::vector<Candidate>& candidates, const Level& level, int count) const;

  const Model& model_;
  Budget budget_;
  SearchOptions options_;
  Threads threads_;
  Trace trace_;
  int nodes_ = 0;  ///< The size of the last level.
  std::atomic<std::int64_t> iterations_ = 0;
};

}  // namespace gromov::multiscale
