#include "gromov/networks.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {

void bind_networks(nb::module_& module) {
  module.def(
      "align_networks",
      [](const Graph& g, const Graph& h, const FgwOptions& search, std::vector<Landmark> landmarks,
         std::vector<int> partners, int n_jobs, const ProgressFunction& progress) {
        const NetworkOptions options{.feature_metric = search.feature_metric,
                                     .landmarks = std::move(landmarks),
                                     .partners = std::move(partners),
                                     .effort = search.effort,
                                     .seed = search.seed};
        NetworkAlignment found =
            run_one_solve([&] { return align_networks(g, h, options, n_jobs); }, progress);
        return std::tuple(std::move(found.partners), std::move(found.confidence), found.edges_kept,
                          found.evidence, found.related);
      },
      "g"_a, "h"_a, "search"_a, nb::kw_only(), "landmarks"_a, "partners"_a, "n_jobs"_a,
      "progress"_a.none());
}

}  // namespace gromov::bindings
