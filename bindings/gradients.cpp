#include "gromov/gradients.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {
namespace {

/// (g, h, feature_cost)
using GraphArguments = nb::typed<nb::tuple, Graph, Graph, Matrix>;
using GraphBatch = nb::typed<nb::list, GraphArguments>;
/// Of (x, y, a, b).
using CloudBatch = nb::typed<nb::list, nb::typed<nb::sequence, Matrix>>;

GraphPair graph_pair(nb::handle pair) {
  return {.g = nb::cast<Graph>(pair[0]),
          .h = nb::cast<Graph>(pair[1]),
          .feature_cost = nb::cast<Matrix>(pair[2])};
}

CloudPair cloud_pair(nb::handle pair) {
  return {.x = nb::cast<Matrix>(pair[0]),
          .y = nb::cast<Matrix>(pair[1]),
          .a = nb::cast<Vector>(pair[2]),
          .b = nb::cast<Vector>(pair[3])};
}

auto to_python(GraphGradient by) {
  return std::tuple(std::move(by.structure), std::move(by.features), std::move(by.edge_features),
                    std::move(by.weights));
}

auto to_python(FgwGradients by) {
  return std::tuple(by.cost, to_python(std::move(by.g)), to_python(std::move(by.h)),
                    std::move(by.feature_cost), by.alpha);
}

auto to_python(CloudGradients by) {
  return std::tuple(by.cost, std::move(by.x), std::move(by.y), std::move(by.a), std::move(by.b));
}

template <class Pair, class Solve>
auto solve_batch(nb::handle pairs, Pair (*convert)(nb::handle), Solve solve) {
  std::vector<Pair> converted;
  for (const nb::handle pair : pairs) converted.push_back(convert(pair));
  auto solved = run_interruptibly([&] { return solve(converted); });
  std::vector<decltype(to_python(solved.front()))> results;
  results.reserve(solved.size());
  for (auto& result : solved) results.push_back(to_python(std::move(result)));
  return results;
}

template <class Options>
auto sliced_batch(const CloudBatch& pairs, Options options, bool weight_gradients) {
  options.weight_gradients = weight_gradients;
  return solve_batch(pairs, cloud_pair,
                     [&](const auto& batch) { return sliced_gradients(batch, options); });
}

}  // namespace

void bind_gradients(nb::module_& module) {
  module.def(
      "fgw_gradients_at",
      [](const GraphArguments& pair, const PlanArrays& plan, const FgwOptions& fgw) {
        const GraphPair graphs = graph_pair(pair);
        const Plan entries = plan_from_python(plan);
        return to_python(run_interruptibly([&] {
          return fgw_gradients(graphs, entries, {.fgw = fgw, .weight_gradients = true});
        }));
      },
      "pair"_a, "plan"_a, "fgw"_a);
  module.def(
      "fgw_gradients",
      [](const GraphBatch& pairs, const FgwOptions& fgw, bool weight_gradients, int n_jobs) {
        return solve_batch(pairs, graph_pair, [&](const auto& batch) {
          return fgw_gradients(
              batch, {.fgw = fgw, .weight_gradients = weight_gradients, .n_jobs = n_jobs});
        });
      },
      "pairs"_a, "fgw"_a, nb::kw_only(), "weight_gradients"_a, "n_jobs"_a);
  module.def(
      "wasserstein_gradients",
      [](const CloudBatch& pairs, double p, int n_jobs) {
        return solve_batch(pairs, cloud_pair, [&](const auto& batch) {
          return wasserstein_gradients(batch, {.p = p}, n_jobs);
        });
      },
      "pairs"_a, "p"_a, "n_jobs"_a);
  module.def("sliced_gradients", &sliced_batch<SlicedWassersteinOptions>, "pairs"_a, "options"_a,
             "weight_gradients"_a);
  module.def("sliced_gradients", &sliced_batch<SlicedGwOptions>, "pairs"_a, "options"_a,
             "weight_gradients"_a);
}

}  // namespace gromov::bindings
