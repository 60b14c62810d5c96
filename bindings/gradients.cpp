#include "gromov/gradients.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {
namespace {

/// From (g, h, feature_cost).
GraphPair graph_pair(nb::handle pair) {
  return {nb::cast<Graph>(pair[0]), nb::cast<Graph>(pair[1]), nb::cast<Matrix>(pair[2])};
}

/// From (x, y, a, b).
CloudPair cloud_pair(nb::handle pair) {
  return {nb::cast<Matrix>(pair[0]), nb::cast<Matrix>(pair[1]), nb::cast<Vector>(pair[2]),
          nb::cast<Vector>(pair[3])};
}

nb::tuple to_python(GraphGradient by) {
  return nb::make_tuple(std::move(by.structure), std::move(by.features), std::move(by.weights));
}

nb::tuple to_python(FgwGradients by) {
  return nb::make_tuple(by.cost, to_python(std::move(by.g)), to_python(std::move(by.h)),
                        std::move(by.feature_cost), by.alpha);
}

nb::tuple to_python(CloudGradients by) {
  return nb::make_tuple(by.cost, std::move(by.x), std::move(by.y), std::move(by.a),
                        std::move(by.b));
}

template <class Pair, class Solve>
nb::list solve_batch(nb::handle pairs, Pair (*convert)(nb::handle), Solve solve) {
  std::vector<Pair> converted;
  for (const nb::handle pair : pairs) converted.push_back(convert(pair));
  nb::list results;
  for (auto& result : run_interruptibly([&] { return solve(converted); })) {
    results.append(to_python(std::move(result)));
  }
  return results;
}

template <class Options>
nb::list sliced_batch(nb::handle pairs, Options options, bool weight_gradients) {
  options.weight_gradients = weight_gradients;
  return solve_batch(pairs, cloud_pair,
                     [&](const auto& batch) { return sliced_gradients(batch, options); });
}

}  // namespace

void bind_gradients(nb::module_& module) {
  module.def("fgw_gradients_at", [](nb::handle pair, nb::handle plan, const FgwOptions& fgw) {
    const GraphPair graphs = graph_pair(pair);
    const Plan entries = plan_from_python(plan);
    return to_python(run_interruptibly(
        [&] { return fgw_gradients(graphs, entries, {.fgw = fgw, .weight_gradients = true}); }));
  });
  module.def("fgw_gradients",
             [](nb::handle pairs, const FgwOptions& fgw, bool weight_gradients, int n_jobs) {
               return solve_batch(pairs, graph_pair, [&](const auto& batch) {
                 return fgw_gradients(batch, {fgw, weight_gradients, n_jobs});
               });
             });
  module.def("wasserstein_gradients", [](nb::handle pairs, double p, int n_jobs) {
    return solve_batch(pairs, cloud_pair, [&](const auto& batch) {
      return wasserstein_gradients(batch, {p}, n_jobs);
    });
  });
  module.def("sliced_gradients", &sliced_batch<SlicedWassersteinOptions>);
  module.def("sliced_gradients", &sliced_batch<SlicedGwOptions>);
}

}  // namespace gromov::bindings
