#include "gromov/plan_uses.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {

void bind_plan_uses(nb::module_& module) {
  module.def(
      "transfer",
      [](const PlanArrays& plan, Index rows, const MatrixRef& values) {
        return run_interruptibly([&] { return transfer(plan_from_python(plan), rows, values); });
      },
      "plan"_a, "rows"_a, "values"_a);
  module.def(
      "transfer_labels",
      [](const PlanArrays& plan, Index rows, const LabelMatrix& labels) {
        return run_interruptibly(
            [&] { return transfer_labels(plan_from_python(plan), rows, labels); });
      },
      "plan"_a, "rows"_a, "labels"_a);
  module.def(
      "superpose",
      [](const PlanArrays& plan, const MatrixRef& x, const MatrixRef& y, bool reflection) {
        Superposition result =
            run_interruptibly([&] { return superpose(plan_from_python(plan), x, y, reflection); });
        return std::tuple(std::move(result.rotation), std::move(result.translation),
                          std::move(result.points), result.rmsd);
      },
      "plan"_a, "x"_a, "y"_a, nb::kw_only(), "reflection"_a);
  module.def(
      "node_costs",
      [](const Graph& g, const Graph& h, const PlanArrays& plan, const FgwOptions& options,
         const Matrix& feature_cost) {
        NodeCosts result = run_interruptibly(
            [&] { return node_costs(g, h, plan_from_python(plan), options, feature_cost); });
        return std::tuple(std::move(result.g), std::move(result.h), result.estimated);
      },
      "g"_a, "h"_a, "plan"_a, "options"_a, nb::kw_only(), "feature_cost"_a);
}

}  // namespace gromov::bindings
