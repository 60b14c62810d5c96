#include "gromov/backbones.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {

void bind_backbones(nb::module_& module) {
  using Arrays = std::tuple<Matrix, std::vector<int>, std::vector<int>>;
  module.def(
      "align_backbones",
      [](const Arrays& x, const Arrays& y, const std::vector<std::tuple<int, int>>& landmarks,
         double overlap, const ProgressFunction& progress) {
        BackboneOptions options{.overlap = overlap};
        for (const auto& [row, column] : landmarks) options.landmarks.push_back({row, column});
        const auto backbone = [](const Arrays& arrays) {
          return Backbone{std::get<0>(arrays), std::get<1>(arrays), std::get<2>(arrays)};
        };
        BackboneAlignment found = run_one_solve(
            [&] { return align_backbones(backbone(x), backbone(y), options); }, progress);
        return std::tuple(std::move(found.partners), std::move(found.confidence),
                          std::move(found.rotation), std::move(found.translation), found.tm_score_x,
                          found.tm_score_y, found.permuted);
      },
      "x"_a, "y"_a, nb::kw_only(), "landmarks"_a, "overlap"_a, "progress"_a.none());
}

}  // namespace gromov::bindings
