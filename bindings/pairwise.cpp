#include "gromov/pairwise.h"

#include <utility>

#include "bindings.h"
#include "gromov/tiles.h"

namespace gromov::bindings {

using Graphs = std::vector<Graph>;

namespace {

auto to_python(PairwiseResult result) {
  return std::tuple(std::move(result.cost), std::move(result.distance),
                    std::move(result.converged));
}

auto to_python(NearestResult result) {
  return std::tuple(std::move(result.indices), std::move(result.cost), std::move(result.distance),
                    result.solves);
}

void bind_index(nb::module_& module) {
  nb::class_<GraphIndex>(module, "GraphIndex")
      .def_static(
          "of",
          [](const Graphs& graphs, const FgwOptions& fgw, int n_jobs,
             const ProgressFunction& progress) {
            return run_interruptibly([&] { return GraphIndex(graphs, {fgw, n_jobs}); }, progress);
          },
          "graphs"_a, "fgw"_a, nb::kw_only(), "n_jobs"_a, "progress"_a.none())
      .def(
          "extended",
          [](const GraphIndex& index, const Graphs& graphs, int n_jobs,
             const ProgressFunction& progress) {
            return run_interruptibly([&] { return index.with(graphs, n_jobs); }, progress);
          },
          "graphs"_a, nb::kw_only(), "n_jobs"_a, "progress"_a.none())
      .def(
          "nearest",
          [](const GraphIndex& index, const Graphs& queries, int k, int n_jobs,
             const ProgressFunction& progress) {
            return to_python(
                run_interruptibly([&] { return index.nearest(queries, k, n_jobs); }, progress));
          },
          "queries"_a, "k"_a, nb::kw_only(), "n_jobs"_a, "progress"_a.none());
}

void bind_tiles(nb::module_& module) {
  nb::class_<TileOptions>(module, "TileOptions")
      .def_ro("fgw", &TileOptions::fgw)
      .def_ro("is_symmetric", &TileOptions::is_symmetric);
  module.def(
      "tile_options",
      [](const Graphs& graphs, const Graphs& others, const FgwOptions& fgw) {
        return tile_options(graphs, others, fgw);
      },
      "graphs"_a, "others"_a, "fgw"_a);
  module.def(
      "tile_threads",
      [](const Graphs& graphs, const Graphs& others, Index rows, Index columns, int n_jobs,
         const FgwOptions& options) {
        return tile_threads(graphs, others, rows, columns, n_jobs, options);
      },
      "graphs"_a, "others"_a, "rows"_a, "columns"_a, "n_jobs"_a, "options"_a);
  // Signals reach only Python's main thread, so on others poll() cancels by raising.
  module.def(
      "tile",
      [](const Graphs& graphs, const Graphs& others, const FgwOptions& fgw,
         const nb::callable& poll) {
        const WithoutGil no_gil([&](std::int64_t, std::int64_t) { poll(); });
        const PairwiseOptions options{.fgw = fgw, .n_jobs = 1};
        return to_python(others.empty() ? pairwise(graphs, options)
                                        : pairwise(graphs, others, options));
      },
      "graphs"_a, "others"_a, "fgw"_a, "poll"_a);
}

}  // namespace

void bind_pairwise(nb::module_& module) {
  bind_tiles(module);
  bind_index(module);
  module.def(
      "pairwise",
      [](const Graphs& graphs, const std::optional<Graphs>& others, const FgwOptions& fgw,
         int n_jobs, const ProgressFunction& progress) {
        const PairwiseOptions options{.fgw = fgw, .n_jobs = n_jobs};
        return to_python(run_interruptibly(
            [&] { return others ? pairwise(graphs, *others, options) : pairwise(graphs, options); },
            progress));
      },
      "graphs"_a, "others"_a.none(), "fgw"_a, nb::kw_only(), "n_jobs"_a, "progress"_a.none());
  module.def(
      "nearest",
      [](const std::optional<Graphs>& queries, const Graphs& graphs, int k, const FgwOptions& fgw,
         int n_jobs, const ProgressFunction& progress) {
        const PairwiseOptions options{.fgw = fgw, .n_jobs = n_jobs};
        return to_python(run_interruptibly(
            [&] {
              return queries ? nearest(*queries, graphs, k, options) : nearest(graphs, k, options);
            },
            progress));
      },
      "queries"_a.none(), "graphs"_a, "k"_a, "fgw"_a, nb::kw_only(), "n_jobs"_a,
      "progress"_a.none());
}

}  // namespace gromov::bindings
