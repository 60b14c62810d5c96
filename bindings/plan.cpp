#include <utility>

#include "bindings.h"

namespace gromov::bindings {

PlanArrays plan_to_python(const Plan& plan) {
  const auto size = static_cast<Index>(plan.size());
  Vector masses(size);
  Eigen::VectorXi rows(size);
  Eigen::VectorXi columns(size);
  for (Index k = 0; k < size; ++k) {
    masses[k] = plan[k].mass;
    rows[k] = plan[k].row;
    columns[k] = plan[k].column;
  }
  return {std::move(masses), std::tuple(std::move(rows), std::move(columns))};
}

Plan plan_from_python(const PlanArrays& plan) {
  const auto& [masses, positions] = plan;
  const auto& [rows, columns] = positions;
  Plan entries(masses.size());
  for (Index k = 0; k < masses.size(); ++k) entries[k] = {rows[k], columns[k], masses[k]};
  return entries;
}

}  // namespace gromov::bindings
