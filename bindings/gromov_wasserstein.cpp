#include "gromov/gromov_wasserstein.h"

#include <utility>

#include "bindings.h"
#include "gromov/match.h"

namespace gromov::bindings {

void bind_gromov_wasserstein(nb::module_& module) {
  nb::enum_<Effort>(module, "Effort")
      .value("fast", Effort::fast)
      .value("balanced", Effort::balanced)
      .value("thorough", Effort::thorough);
  nb::enum_<FeatureMetric>(module, "FeatureMetric")
      .value("auto", FeatureMetric::automatic)
      .value("euclidean", FeatureMetric::euclidean)
      .value("hamming", FeatureMetric::hamming);
  nb::enum_<Loss>(module, "Loss").value("power", Loss::power).value("kl", Loss::kl);
  nb::class_<Variant>(module, "Variant").def(nb::init<double, bool, Loss, double>());
  nb::class_<FgwOptions>(module, "FgwOptions")
      .def(nb::init<std::optional<double>, double, FeatureMetric, std::optional<double>, Effort,
                    std::uint64_t, int>(),
           nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg())
      .def_rw("variant", &FgwOptions::variant);
  nb::class_<FgwResult>(module, "FgwResult")
      .def_ro("cost", &FgwResult::cost)
      .def_ro("distance", &FgwResult::distance)
      .def_prop_ro("plan", [](const FgwResult& result) { return plan_to_python(result.plan); })
      .def_ro("converged", &FgwResult::converged)
      .def_ro("iterations", &FgwResult::iterations);

  module.def(
      "fused_gromov_wasserstein",
      [](const Graph& g, const Graph& h, const FgwOptions& options, Matrix feature_cost,
         nb::handle init) {
        const PairData pair{std::move(feature_cost), plan_from_python(init)};
        return run_interruptibly([&] { return fused_gromov_wasserstein(g, h, options, pair); });
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("match", [](const Graph& g, const Graph& h, const FgwOptions& options,
                         const Matrix& feature_cost) {
    const MatchResult result =
        run_interruptibly([&] { return match(g, h, options, feature_cost); });
    return nb::make_tuple(result.partners, result.cost, result.distance);
  });
  module.def("lower_bound", [](const Graph& g, const Graph& h, const FgwOptions& options,
                               const Matrix& feature_cost) {
    return run_interruptibly([&] { return lower_bound(g, h, options, feature_cost); });
  });
}

}  // namespace gromov::bindings
