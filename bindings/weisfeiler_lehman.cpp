#include "gromov/weisfeiler_lehman.h"

#include "bindings.h"

namespace gromov::bindings {

void bind_weisfeiler_lehman(nb::module_& module) {
  module.def(
      "weisfeiler_lehman",
      [](const std::vector<Graph>& graphs, int rounds) {
        return run_interruptibly([&] { return weisfeiler_lehman(graphs, rounds); });
      },
      "graphs"_a, "rounds"_a);
}

}  // namespace gromov::bindings
