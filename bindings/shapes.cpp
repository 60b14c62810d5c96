#include <nanobind/stl/array.h>

#include <utility>

#include "bindings.h"
#include "gromov/common_part.h"
#include "gromov/surface_cells.h"

namespace gromov::bindings {

void bind_shapes(nb::module_& module) {
  module.def(
      "common_part",
      [](const std::vector<Bond>& first, const std::vector<Bond>& second,
         const LabelMatrix& agreement, const std::vector<int>& start, int root) {
        CommonPart found = run_one_solve(
            [&] {
              return common_part(first, second, agreement, {start, root});
            },
            {});
        return std::tuple(std::move(found.partners), std::move(found.shares), found.bonds,
                          found.optimal);
      },
      "first"_a, "second"_a, "agreement"_a, nb::kw_only(), "start"_a, "root"_a);
  module.def(
      "surface_cells",
      [](const Matrix& points, const LabelMatrix& ends, int count) {
        SurfaceCells found = run_one_solve([&] { return surface_cells(points, ends, count); }, {});
        return std::tuple(std::move(found.sites), std::move(found.cells));
      },
      "points"_a, "ends"_a, "count"_a);
}

}  // namespace gromov::bindings
