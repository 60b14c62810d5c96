#include "gromov/transport.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {

void bind_transport(nb::module_& module) {
  nb::class_<TransportResult>(module, "TransportResult")
      .def_ro("cost", &TransportResult::cost)
      .def_ro("distance", &TransportResult::distance)
      .def_prop_ro("plan",
                   [](const TransportResult& result) { return plan_to_python(result.plan); })
      .def_ro("row_potentials", &TransportResult::row_potentials)
      .def_ro("column_potentials", &TransportResult::column_potentials)
      .def_ro("iterations", &TransportResult::iterations);
  module.def(
      "transport",
      [](const MatrixRef& cost, const VectorRef& a, const VectorRef& b) {
        return run_interruptibly([&] { return transport(cost, a, b); });
      },
      "cost"_a, "a"_a, "b"_a);
  module.def(
      "wasserstein",
      [](const MatrixRef& x, const MatrixRef& y, const VectorRef& a, const VectorRef& b, double p) {
        return run_interruptibly([&] { return wasserstein(x, y, a, b, {.p = p}); });
      },
      "x"_a, "y"_a, "a"_a, "b"_a, "p"_a);
}

}  // namespace gromov::bindings
