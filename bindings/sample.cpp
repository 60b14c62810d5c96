#include "gromov/sample.h"

#include "bindings.h"

namespace gromov::bindings {

void bind_sample(nb::module_& module) {
  module.def(
      "sample",
      [](const Graph& graph, Index size, const std::vector<Index>& keep) {
        const SampleResult result = run_interruptibly([&] { return sample(graph, size, keep); });
        return std::tuple(result.graph, result.nodes);
      },
      "graph"_a, "size"_a, "keep"_a = std::vector<Index>());
}

}  // namespace gromov::bindings
