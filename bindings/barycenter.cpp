#include "gromov/barycenter.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {
namespace {

auto barycenter_to_python(const BarycenterResult& result) {
  std::vector<PlanArrays> plans;
  plans.reserve(result.plans.size());
  for (const Plan& plan : result.plans) plans.push_back(plan_to_python(plan));
  return std::tuple(result.graph, result.cost, std::move(plans), result.history, result.converged);
}

/// (ends, lengths, directed, labels, features)
auto edges_to_python(const Graph& graph, const RecoveredEdges& recovered) {
  const auto& [edges, options] = recovered;
  const EdgeData data = recover_edge_data(graph, recovered);
  MatrixOf<std::int32_t> ends(edges.size(), 2);
  Vector lengths(edges.size());
  for (Index k = 0; k < lengths.size(); ++k) {
    ends.row(k) << edges[k].source, edges[k].target;
    lengths[k] = edges[k].length;
  }
  return std::tuple(std::move(ends), std::move(lengths), options.directed, data.labels,
                    data.features);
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
         const ProgressFunction& progress) {
        const BarycenterOptions options{.fgw = fgw,
                                        .size = size,
                                        .weights = weights,
                                        .graph_weights = graph_weights,
                                        .init = init,
                                        .fixed = fixed.value_or(Fixed::none),
                                        .max_rounds = max_rounds,
                                        .tolerance = tolerance,
                                        .n_jobs = n_jobs};
        return barycenter_to_python(
            run_interruptibly([&] { return barycenter(graphs, options); }, progress));
      },
      "graphs"_a, "fgw"_a, nb::kw_only(), "size"_a.none(), "weights"_a, "graph_weights"_a,
      "init"_a.none(), "fixed"_a.none(), "max_rounds"_a, "tolerance"_a, "n_jobs"_a,
      "progress"_a.none());
  module.def(
      "recover_edges",
      [](const Graph& graph, EdgeStructure structure,
         const std::optional<std::vector<int>>& valences) {
        return edges_to_python(graph, run_interruptibly([&] {
                                 return valences ? recover_edges(graph, *valences)
                                                 : recover_edges(graph, structure);
                               }));
      },
      "graph"_a, "structure"_a, "valences"_a.none());
}

}  // namespace gromov::bindings
