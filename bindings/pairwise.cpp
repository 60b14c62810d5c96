#include "gromov/pairwise.h"

#include <utility>

#include "bindings.h"
#include "gromov/tiles.h"

namespace gromov::bindings {

using Graphs = std::vector<Graph>;

namespace {

void bind_tiles(nb::module_& module) {
  module.def("tile_options", [](const Graphs& graphs, const Graphs& others, const FgwOptions& fgw) {
    const auto [settled, is_symmetric] = tile_options(graphs, others, fgw);
    return nb::make_tuple(settled.alpha, settled.feature_metric, settled.feature_power,
                          is_symmetric);
  });
  module.def("tile_threads",
             [](const Graphs& graphs, const Graphs& others, Index rows, Index columns, int n_jobs) {
               return tile_threads(graphs, others, rows, columns, n_jobs);
             });
  // Signals reach only Python's main thread, so on others poll() cancels by raising.
  module.def("tile", [](const Graphs& graphs, const Graphs& others, const FgwOptions& fgw,
                        const nb::callable& poll) {
    const Monitor monitor([&](std::int64_t, std::int64_t) {
      const nb::gil_scoped_acquire gil;
      poll();
    });
    auto [cost, distance, converged] = [&] {
      const nb::gil_scoped_release no_gil;
      const PairwiseOptions options{fgw, 1};
      return others.empty() ? pairwise(graphs, options) : pairwise(graphs, others, options);
    }();
    return nb::make_tuple(std::move(cost), std::move(distance), std::move(converged));
  });
}

}  // namespace

void bind_pairwise(nb::module_& module) {
  bind_tiles(module);
  module.def(
      "pairwise",
      [](const Graphs& graphs, const std::optional<Graphs>& others, const FgwOptions& fgw,
         int n_jobs, nb::handle progress) {
        const PairwiseOptions options{fgw, n_jobs};
        auto [cost, distance, converged] = run_interruptibly(
            [&] { return others ? pairwise(graphs, *others, options) : pairwise(graphs, options); },
            progress);
        return nb::make_tuple(std::move(cost), std::move(distance), std::move(converged));
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none());
  module.def(
      "nearest",
      [](const std::optional<Graphs>& queries, const Graphs& graphs, int k, const FgwOptions& fgw,
         int n_jobs, nb::handle progress) {
        const PairwiseOptions options{fgw, n_jobs};
        auto [indices, cost, distance, solves] = run_interruptibly(
            [&] {
              return queries ? nearest(*queries, graphs, k, options) : nearest(graphs, k, options);
            },
            progress);
        return nb::make_tuple(std::move(indices), std::move(cost), std::move(distance), solves);
      },
      nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace gromov::bindings
