#include "gromov/choices.h"

#include "bindings.h"
#include "gromov/auto_alpha.h"

namespace gromov::bindings {

void bind_choices(nb::module_& module) {
  using Graphs = std::vector<Graph>;
  nb::class_<TermSizes>(module, "TermSizes")
      .def_ro("node", &TermSizes::node)
      .def_ro("structure", &TermSizes::structure);
  module.def(
      "term_sizes",
      [](const Graphs& graphs, const FgwOptions& options, const Matrix& feature_cost) {
        return run_interruptibly([&] {
          return feature_cost.size() > 0 || graphs.size() == 2
                     ? term_sizes(graphs.at(0), graphs.at(1), options, feature_cost)
                     : term_sizes(graphs, options);
        });
      },
      "graphs"_a, "options"_a, nb::kw_only(), "feature_cost"_a);
  module.def("balancing_alpha", &balancing_alpha, "sizes"_a);
  module.def("balancing_length_scale", &balancing_length_scale, "sizes"_a, "options"_a);
  module.def(
      "auto_beta",
      [](const Graphs& graphs, const FgwOptions& options) {
        return run_interruptibly([&] { return auto_beta(graphs, options); });
      },
      "graphs"_a, "options"_a);
  module.def(
      "auto_label_scale",
      [](const Graphs& graphs, const FgwOptions& options) {
        return run_interruptibly([&] { return auto_label_scale(graphs, options); });
      },
      "graphs"_a, "options"_a);
  module.def(
      "hold_counts",
      [](const Graphs& graphs) { return run_interruptibly([&] { return hold_counts(graphs); }); },
      "graphs"_a);
  module.def(
      "is_small_world",
      [](const Graph& graph) { return run_interruptibly([&] { return is_small_world(graph); }); },
      "graph"_a);
}

}  // namespace gromov::bindings
