#include <utility>

#include "bindings.h"
#include "gromov/matrix.h"

namespace gromov::bindings {

nb::tuple plan_to_python(const Plan& plan) {
  const auto size = static_cast<Index>(plan.size());
  Vector masses(size);
  Eigen::VectorXi rows(size);
  Eigen::VectorXi columns(size);
  for (Index k = 0; k < size; ++k) {
    masses[k] = plan[k].mass;
    rows[k] = plan[k].row;
    columns[k] = plan[k].column;
  }
  return nb::make_tuple(std::move(masses), nb::make_tuple(std::move(rows), std::move(columns)));
}

Plan plan_from_python(nb::handle plan) {
  if (plan.is_none()) return {};
  const auto masses = nb::cast<Vector>(plan[0]);
  const nb::object positions = plan[1];
  const auto rows = nb::cast<Eigen::VectorXi>(positions[0]);
  const auto columns = nb::cast<Eigen::VectorXi>(positions[1]);
  Plan entries(masses.size());
  for (Index k = 0; k < masses.size(); ++k) entries[k] = {rows[k], columns[k], masses[k]};
  return entries;
}

}  // namespace gromov::bindings
