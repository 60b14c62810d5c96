#include "gromov/barycenter.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {
namespace {

nb::tuple barycenter_to_python(const BarycenterResult& result) {
  nb::list plans;
  for (const Plan& plan : result.plans) plans.append(plan_to_python(plan));
  return nb::make_tuple(result.graph, result.cost, plans, result.history, result.converged);
}

/// (ends, lengths, directed)
nb::tuple edges_to_python(const RecoveredEdges& recovered) {
  const auto& [edges, options] = recovered;
  MatrixOf<std::int32_t> ends(edges.size(), 2);
  Vector lengths(edges.size());
  for (Index k = 0; k < lengths.size(); ++k) {
    ends.row(k) << edges[k].source, edges[k].target;
    lengths[k] = edges[k].length;
  }
  return nb::make_tuple(std::move(ends), std::move(lengths), options.directed);
}

}  // namespace

void bind_barycenter(nb::module_& module) {
  nb::enum_<Fixed>(module, "Fixed")
      .value("structure", Fixed::structure)
      .value("features", Fixed::features);
  module.def(
      "barycenter",
      [](const std::vector<Graph>& graphs, const FgwOptions& fgw, std::optional<Index> size,
         const Vector& weights, const Vector& graph_weights, const std::optional<Graph>& init,
         std::optional<Fixed> fixed, int max_rounds, double tolerance, int n_jobs,
         nb::handle progress) {
        const BarycenterOptions options{fgw,           size,      weights,
                                        graph_weights, init,      fixed.value_or(Fixed::none),
                                        max_rounds,    tolerance, n_jobs};
        return barycenter_to_python(
            run_interruptibly([&] { return barycenter(graphs, options); }, progress));
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(),
      nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("recover_edges", [](const Graph& graph, EdgeStructure structure) {
    return edges_to_python(run_interruptibly([&] { return recover_edges(graph, structure); }));
  });
}

}  // namespace gromov::bindings
