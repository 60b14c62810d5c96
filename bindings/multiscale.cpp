#include "gromov/multiscale.h"

#include "bindings.h"

namespace gromov::bindings {

void bind_multiscale(nb::module_& module) {
  module.def(
      "multiscale_fused_gromov_wasserstein",
      [](const Graph& g, const Graph& h, const FgwOptions& options,
         const std::vector<Landmark>& landmarks, int n_jobs, const ProgressFunction& progress) {
        return run_one_solve(
            [&] { return multiscale_fused_gromov_wasserstein(g, h, options, n_jobs, landmarks); },
            progress);
      },
      "g"_a, "h"_a, "options"_a, nb::kw_only(), "landmarks"_a, "n_jobs"_a, "progress"_a.none());
  module.def(
      "multiscale_match",
      [](const Graph& g, const Graph& h, const FgwOptions& options,
         const std::vector<Landmark>& landmarks, int n_jobs, const ProgressFunction& progress) {
        const MultiscaleMatchResult result = run_one_solve(
            [&] { return multiscale_match(g, h, options, n_jobs, landmarks); }, progress);
        return std::tuple(result.partners, result.cost, result.distance, result.optimal,
                          result.standard_error);
      },
      "g"_a, "h"_a, "options"_a, nb::kw_only(), "landmarks"_a, "n_jobs"_a, "progress"_a.none());
}

}  // namespace gromov::bindings
