#include "pairwise/neighbour_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <mutex>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/threads.h"
#include "pairwise/collection.h"
#include "solve/bounds/bound_cascade.h"
#include "solve/solver.h"

namespace gromov {
namespace {

/// Prepares the library's graphs for the solver when they are needed, on any thread, and keeps the
/// first ones for the later queries of a call.
class PreparedEntries {
 public:
  PreparedEntries(const Library& library, Summaries summaries, double bytes)
      : library_(library), summaries_(summaries), bytes_left_(bytes) {}

  std::shared_ptr<const PreparedGraph> get(int entry) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = kept_.find(entry); found != kept_.end()) return found->second;
    }
    auto prepared = std::make_shared<const PreparedGraph>(
        prepare(library_[entry].graph, library_.objective(), summaries_));
    // Profiles and a sketch take about as much as 64 more rows.
    const double rows =
        prepared->size() + prepared->transposed.rows() + prepared->node_data.rows() + 64;
    const double bytes = rows * padded(prepared->size()) * sizeof(double);
    const std::lock_guard lock(mutex_);
    if (bytes <= bytes_left_ && kept_.emplace(entry, prepared).second) bytes_left_ -= bytes;
    return prepared;
  }

 private:
  const Library& library_;
  Summaries summaries_;
  std::mutex mutex_;
  std::unordered_map<int, std::shared_ptr<const PreparedGraph>> kept_;
  double bytes_left_;
};

/// Best-first search: the candidates with the least bounds get tighter ones or, after the last, are
/// solved, until no bound is within the k-th least cost. They move in batches that threads share.
/// The batches depend on the bounds and costs alone, and so does the number of solves.
class NeighbourSearch {
 public:
  /// Cost, distance, and index among the input graphs. Distances differ where costs underflow.
  using Neighbour = std::tuple<double, double, int>;

  NeighbourSearch(const Library& library, PreparedEntries& prepared, const SearchOptions& search,
                  int k, Threads threads)
      : library_(library),
        prepared_(prepared),
        search_(search),
        k_(k),
        threads_(threads),
        workers_(threads.count()) {}

  /// The k nearest but for the graph `excluded`, ascending.
  const std::vector<Neighbour>& find(const Graph& query, int excluded) {
    const Objective& objective = library_.objective();
    given_ = &query;
    if (!library_.is_large(query)) {
      query_ = prepare(query, objective, search_.summaries(objective));
      outline_ = outline_of(query_, objective);
      for (Worker& worker : workers_) worker.bounds.set_query(query, outline_, objective);
    }
    found_.clear();
    for (Stage& stage : stages_) {
      stage.waiting.clear();
      stage.passed = 0;
    }
    bound_all();
    for (int stage = next_stage(); stage >= 0; stage = next_stage()) {
      checkpoint();
      take_batch(stage);
      if (stage == kSolving) {
        solve_batch(excluded);
      } else {
        tighten_batch(stage);
      }
    }
    std::ranges::sort_heap(found_);
    return found_;
  }

  /// Of all queries so far.
  std::int64_t solves() const { return solves_; }

 private:
  /// Candidates wait for their second bound, for their third, and to be solved.
  static constexpr int kSolving = 2;
  /// By stage: the size of the first batches, and the processor cycles for each pair of nodes.
  static constexpr std::array kLeastBatch{256, 32, 8};
  static constexpr std::array kCycles{15, 100, 1000};

  using Candidate = std::pair<double, int>;  ///< A bound, and an entry of the library.
  struct Stage {
    std::vector<Candidate> waiting;  ///< A heap, with the least bound in front.
    int passed = 0;
  };
  struct Worker {
    BoundCascade bounds;
    Solver solver;
  };

  int missing() const { return k_ - static_cast<int>(found_.size()); }
  double limit() const { return missing() > 0 ? HUGE_VAL : std::get<0>(found_.front()); }

  /// Such a pair has no bounds, and is always solved.
  bool is_large(int entry) const {
    return library_.is_large(*given_) || library_.is_large(library_[entry].graph);
  }

  void bound_all() {
    std::vector<Candidate>& all = stages_[0].waiting;
    all.resize(library_.entries());
    threads_.worth(300.0 * library_.entries())
        .for_bands(library_.entries(), 1024, [&](int begin, int end) {
          for (int entry = begin; entry < end; ++entry) {
            all[entry] = {
                is_large(entry) ? 0 : workers_[0].bounds.first_bound(library_[entry].outline),
                entry};
          }
        });
    std::ranges::make_heap(all, std::greater());
  }

  /// The stage with the least bound, or -1 if none is within the limit. Bounds work better with a
  /// limit to aim at, so until there is one, the candidates that have come furthest go first.
  int next_stage() const {
    int best = -1;
    double least = limit();
    for (int stage = 0; stage <= kSolving; ++stage) {
      const std::vector<Candidate>& waiting = stages_[stage].waiting;
      if (waiting.empty() || (missing() == 0 && waiting.front().first > least)) continue;
      best = stage;
      least = waiting.front().first;
    }
    return best;
  }

  /// Batches grow with the work that is done, so there are few, and little of the last is wasted.
  void take_batch(int stage) {
    auto& [waiting, passed] = stages_[stage];
    std::int64_t size = std::max(kLeastBatch[stage], passed / 4);
    if (missing() > 0) {
      size = stage == kSolving ? missing()
                               : std::max(size, std::int64_t{missing()} * kLeastBatch[stage] / 8);
    }
    batch_.clear();
    while (std::ssize(batch_) < size && !waiting.empty() && waiting.front().first <= limit()) {
      std::ranges::pop_heap(waiting, std::greater());
      batch_.push_back(waiting.back());
      waiting.pop_back();
      ++passed;
    }
  }

  template <class Body>
  void for_batch(int stage, Body body) {
    const auto count = static_cast<int>(batch_.size());
    const double nodes = std::max(static_cast<double>(given_->size()), library_.mean_size());
    threads_.worth(nodes * nodes * kCycles[stage] * count).for_each(count, body);
  }

  void tighten_batch(int stage) {
    const double enough = limit();
    for_batch(stage, [&](int task, int worker) {
      auto& [bound, index] = batch_[task];
      if (is_large(index)) return;
      const Library::Entry& entry = library_[index];
      BoundCascade& bounds = workers_[worker].bounds;
      bound = std::max(bound, stage == 0 ? bounds.second_bound(entry.graph, entry.outline, enough)
                                         : bounds.third_bound(entry.graph, entry.outline, enough));
    });
    std::vector<Candidate>& next = stages_[stage + 1].waiting;
    for (const Candidate& candidate : batch_) {
      if (candidate.first > enough) continue;
      next.push_back(candidate);
      std::ranges::push_heap(next, std::greater());
    }
  }

  void solve_batch(int excluded) {
    std::vector<std::pair<double, double>> results(batch_.size());
    for_batch(kSolving, [&](int task, int worker) {
      const int entry = batch_[task].second;
      const auto keep = [&](const Solution& found) {
        results[task] = {found.cost, found.distance};
      };
      const Objective& objective = library_.objective();
      if (is_large(entry)) {
        return keep(
            solve_unprepared(*given_, library_[entry].graph, objective, search_, threads_.count()));
      }
      keep(workers_[worker].solver.solve(query_, *prepared_.get(entry), objective, search_));
    });
    solves_ += std::ssize(batch_);
    for (std::size_t task = 0; task < batch_.size(); ++task) {
      for (const int input : library_[batch_[task].second].inputs) {
        if (input != excluded) keep_if_near({results[task].first, results[task].second, input});
      }
    }
  }

  void keep_if_near(Neighbour neighbour) {
    found_.push_back(neighbour);
    std::ranges::push_heap(found_);
    if (missing() >= 0) return;
    std::ranges::pop_heap(found_);
    found_.pop_back();
  }

  const Library& library_;
  PreparedEntries& prepared_;
  const SearchOptions& search_;
  int k_;
  Threads threads_;
  std::vector<Worker> workers_;

  const Graph* given_ = nullptr;
  PreparedGraph query_;
  Outline outline_;
  std::array<Stage, kSolving + 1> stages_;
  std::vector<Candidate> batch_;
  std::vector<Neighbour> found_;  ///< A heap, with the furthest in front.
  std::int64_t solves_ = 0;
};

}  // namespace

void check_neighbour_count(int k, std::int64_t available) {
  require(k >= 1 && k <= available, "k must be between 1 and the ", available,
          " graphs to choose from, not ", k);
}

NearestResult find_neighbours(std::span<const Graph> queries, Queries whose, const Library& library,
                              const SearchOptions& search, int k, int n_jobs) {
  constexpr double kBytesToKeep = 128 << 20;
  const Index count = std::ssize(queries);
  const int threads = worker_count(n_jobs, count * library.entries());
  const std::vector<Graph> small = small_among(queries, library.objective(), search);
  if (const std::optional<Graph>& largest = library.largest(); largest && !small.empty()) {
    require_memory_to_solve(
        std::vector(threads, *std::ranges::max_element(small, {}, &Graph::size)),
        std::vector(threads, *largest), library.objective(), threads);
  }
  require_memory(static_cast<double>(count * k) * 3 * sizeof(double), "the table of neighbours");
  NearestResult result{MatrixOf<std::int64_t>(count, k), Matrix(count, k), Matrix(count, k)};

  PreparedEntries prepared(library, search.summaries(library.objective()),
                           count > 1 ? kBytesToKeep : 0);
  // Queries run side by side, and share the threads that are left over.
  const int workers = worker_count(threads, count);
  std::vector<NeighbourSearch> searches;
  searches.reserve(workers);
  for (int worker = 0; worker < workers; ++worker) {
    searches.emplace_back(library, prepared, search, k,
                          Threads::up_to((threads + worker) / workers));
  }
  Progress progress(count);
  parallel_for(count, workers, [&](std::int64_t query, int worker) {
    const int excluded = whose == Queries::own ? static_cast<int>(query) : -1;
    const auto& found = searches[worker].find(queries[query], excluded);
    for (int rank = 0; rank < k; ++rank) {
      std::tie(result.cost(query, rank), result.distance(query, rank),
               result.indices(query, rank)) = found[rank];
    }
    progress.advance();
  });
  for (const NeighbourSearch& done : searches) result.solves += done.solves();
  return result;
}

}  // namespace gromov
