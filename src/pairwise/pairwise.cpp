#include "gromov/pairwise.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "pairwise/collection.h"
#include "solve/solver.h"

namespace gromov {
namespace {

void require_memory_for_result(std::size_t rows, std::size_t columns) {
  require_memory(static_cast<double>(rows * columns) * (2 * sizeof(double) + sizeof(bool)),
                 concatenate("the ", rows, " x ", columns, " distance matrix"));
}

/// Whether the matrix is symmetric, so that its lower triangle says all.
bool is_mirrored(const Collection& rows, const Collection& columns, const Objective& objective) {
  return &rows == &columns && objective.is_symmetric();
}

/// Solves each distinct pair into the cell of its first inputs.
void solve_distinct(const Collection& rows, const Collection& columns, const Objective& objective,
                    const SearchOptions& search, int n_jobs, PairwiseResult& result) {
  const bool mirrored = is_mirrored(rows, columns, objective);
  const std::int64_t cells = std::int64_t{rows.size()} * columns.size();
  const std::int64_t pairs = mirrored ? (cells + rows.size()) / 2 : cells;
  const int workers = worker_count(n_jobs, pairs);
  // Long enough to spare the shared counters, and short enough for the workers to end together.
  const std::int64_t run = std::clamp<std::int64_t>(pairs / (256 * workers), 1, 64);

  const auto write = [&](int i, int j, const Solution& solution) {
    result.cost(rows.inputs[i][0], columns.inputs[j][0]) = solution.cost;
    result.distance(rows.inputs[i][0], columns.inputs[j][0]) = solution.distance;
    result.converged(rows.inputs[i][0], columns.inputs[j][0]) = solution.converged;
  };
  std::vector<Solver> solvers(workers);
  Progress progress(pairs);
  parallel_for((cells + run - 1) / run, workers, [&](std::int64_t task, int worker) {
    int solved = 0;
    for (std::int64_t cell = task * run; cell < std::min(cells, (task + 1) * run); ++cell) {
      const auto i = static_cast<int>(cell / columns.size());
      const auto j = static_cast<int>(cell % columns.size());
      if (mirrored && j > i) continue;
      checkpoint();
      if (rows.distinct[i].size() > 0 && columns.distinct[j].size() > 0) {
        write(i, j,
              solvers[worker].solve(rows.distinct[i], columns.distinct[j], objective, search));
      } else {
        write(i, j,
              solve_unprepared(rows.graphs[rows.inputs[i][0]], columns.graphs[columns.inputs[j][0]],
                               objective, search, workers));
      }
      ++solved;
    }
    progress.advance(solved);
  });
}

PairwiseResult solve_all(const Collection& rows, const Collection& columns,
                         const Objective& objective, const SearchOptions& search, int n_jobs) {
  const Index n = std::ssize(rows.index_of);
  const Index m = std::ssize(columns.index_of);
  PairwiseResult result{Matrix::Zero(n, m), Matrix(n, m), MatrixOf<bool>::Constant(n, m, true)};
  solve_distinct(rows, columns, objective, search, n_jobs, result);
  for (Index i = 0; i < n; ++i) {
    checkpoint();
    for (Index j = 0; j < m; ++j) {
      int row = rows.inputs[rows.index_of[i]][0];
      int column = columns.inputs[columns.index_of[j]][0];
      if (is_mirrored(rows, columns, objective) && row < column) std::swap(row, column);
      result.cost(i, j) = result.cost(row, column);
      result.converged(i, j) = result.converged(row, column);
      result.distance(i, j) = result.distance(row, column);
    }
  }
  return result;
}

}  // namespace

PairwiseResult pairwise(std::span<const Graph> graphs, const PairwiseOptions& options) {
  require_memory_for_result(graphs.size(), graphs.size());
  const SearchOptions search = resolve_search(options.fgw);
  const Objective objective = checked_for_all_pairs(options, graphs, {});
  const Collection collection = prepare_collection(graphs, objective, search, options.n_jobs);
  return solve_all(collection, collection, objective, search, options.n_jobs);
}

PairwiseResult pairwise(std::span<const Graph> graphs, std::span<const Graph> others,
                        const PairwiseOptions& options) {
  require(!others.empty(), "others is empty");
  require_memory_for_result(graphs.size(), others.size());
  const SearchOptions search = resolve_search(options.fgw);
  const Objective objective = checked_for_all_pairs(options, graphs, others);
  return solve_all(prepare_collection(graphs, objective, search, options.n_jobs),
                   prepare_collection(others, objective, search, options.n_jobs), objective, search,
                   options.n_jobs);
}

}  // namespace gromov
