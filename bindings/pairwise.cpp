#include "gromov/pairwise.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {

using Graphs = std::vector<Graph>;

void bind_pairwise(nb::module_& module) {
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
