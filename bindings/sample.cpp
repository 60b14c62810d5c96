#include "gromov/sample.h"

#include "bindings.h"

namespace gromov::bindings {

void bind_sample(nb::module_& module) {
  module.def("sample", [](const Graph& graph, Index size) {
    const SampleResult result = run_interruptibly([&] { return sample(graph, size); });
    return nb::make_tuple(nb::cast(result.graph, nb::rv_policy::copy), result.nodes);
  });
}

}  // namespace gromov::bindings
