#include "gromov/sliced.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {
namespace {

nb::tuple to_python(SlicedResult result) {
  return nb::make_tuple(result.cost, result.distance, result.standard_error,
                        std::move(result.x_gradient), std::move(result.y_gradient),
                        std::move(result.rotation), result.converged);
}

/// From a sequence of (points, weights).
std::vector<PointCloud> clouds_from_python(nb::handle clouds) {
  std::vector<PointCloud> converted;
  for (const nb::handle cloud : clouds) {
    converted.push_back({nb::cast<Matrix>(cloud[0]), nb::cast<Vector>(cloud[1])});
  }
  return converted;
}

nb::tuple pairwise(nb::handle clouds, nb::handle others, const SlicedPairwiseOptions& options,
                   nb::handle progress) {
  const bool symmetric = others.is_none();
  const auto rows = clouds_from_python(clouds);
  const auto columns = symmetric ? std::vector<PointCloud>() : clouds_from_python(others);
  SlicedPairwiseResult result = run_interruptibly(
      [&] {
        return symmetric ? sliced_pairwise(rows, options) : sliced_pairwise(rows, columns, options);
      },
      progress);
  return nb::make_tuple(std::move(result.cost), std::move(result.distance),
                        std::move(result.standard_error));
}

}  // namespace

void bind_sliced(nb::module_& module) {
  nb::enum_<SlicedMethod>(module, "SlicedMethod")
      .value("wasserstein", SlicedMethod::wasserstein)
      .value("gromov_wasserstein", SlicedMethod::gromov_wasserstein);
  nb::class_<Projections>(module, "Projections").def(nb::init<int, Matrix>());
  nb::class_<SlicedWassersteinOptions>(module, "SlicedWassersteinOptions")
      .def(nb::init<double, Projections, std::uint64_t, bool, int>());
  nb::class_<SlicedGwOptions>(module, "SlicedGwOptions")
      .def(nb::init<Projections, bool, int, std::uint64_t, bool, int>());
  nb::class_<SlicedPairwiseOptions>(module, "SlicedPairwiseOptions")
      .def(nb::init<SlicedMethod, double, Projections, std::uint64_t, int>());
  nb::class_<Gw1dOptions>(module, "Gw1dOptions").def(nb::init<bool, Effort, std::uint64_t>());

  module.def("sliced_wasserstein", [](const MatrixRef& x, const MatrixRef& y, const VectorRef& a,
                                      const VectorRef& b, const SlicedWassersteinOptions& options) {
    return to_python(run_interruptibly([&] { return sliced_wasserstein(x, y, a, b, options); }));
  });
  module.def(
      "sliced_gromov_wasserstein", [](const MatrixRef& x, const MatrixRef& y, const VectorRef& a,
                                      const VectorRef& b, const SlicedGwOptions& options) {
        return to_python(
            run_interruptibly([&] { return sliced_gromov_wasserstein(x, y, a, b, options); }));
      });
  module.def("gromov_wasserstein_1d", [](const VectorRef& x, const VectorRef& y, const VectorRef& a,
                                         const VectorRef& b, const Gw1dOptions& options) {
    return run_interruptibly([&] { return gromov_wasserstein_1d(x, y, a, b, options); });
  });
  module.def("sliced_pairwise", &pairwise, nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg().none());
}

}  // namespace gromov::bindings
