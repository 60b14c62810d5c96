#include "gromov/embedding.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {

void bind_embedding(nb::module_& module) {
  module.def(
      "commonest_labels",
      [](const std::vector<Graph>& graphs) {
        Vocabulary found = run_interruptibly([&] { return commonest_labels(graphs); });
        return std::tuple(std::move(found.nodes), std::move(found.edges));
      },
      "graphs"_a);
  module.def(
      "embed",
      [](const std::vector<Graph>& graphs, const std::vector<Graph>& references,
         const LabelMatrix& node_labels, const LabelMatrix& edge_labels, const FgwOptions& fgw,
         int n_jobs, const ProgressFunction& progress) {
        return run_interruptibly(
            [&] {
              return embed(graphs, references, {node_labels, edge_labels}, {fgw, n_jobs});
            },
            progress);
      },
      "graphs"_a, "references"_a, "node_labels"_a, "edge_labels"_a, "fgw"_a, nb::kw_only(),
      "n_jobs"_a, "progress"_a.none());
}

}  // namespace gromov::bindings
