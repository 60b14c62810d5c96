#include "gromov/sample.h"

#include "bindings.h"

namespace gromov::bindings {

void bind_sample(nb::module_& module) {
  module.def(
      "sample",
      [](const Graph& graph, Index size) {
        const SampleResult result = run_interruptibly([&] { return sample(graph, size); });
        return std::tuple(result.graph, result.nodes);
      },
      "graph"_a, "size"_a);
}

}  // namespace gromov::bindings
