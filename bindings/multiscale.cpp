#include "gromov/multiscale.h"

#include "bindings.h"

namespace gromov::bindings {

void bind_multiscale(nb::module_& module) {
  nb::class_<MultiscaleResult, FgwResult>(module, "MultiscaleResult")
      .def_ro("standard_error", &MultiscaleResult::standard_error);
  module.def(
      "multiscale_fused_gromov_wasserstein",
      [](const Graph& g, const Graph& h, const FgwOptions& options,
         const ProgressFunction& progress) {
        return run_one_solve([&] { return multiscale_fused_gromov_wasserstein(g, h, options); },
                             progress);
      },
      "g"_a, "h"_a, "options"_a, nb::kw_only(), "progress"_a.none());
}

}  // namespace gromov::bindings
