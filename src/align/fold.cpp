#include "align/fold.h"

#include "base/array_checks.h"
#include "base/checks.h"

namespace gromov {

Fold::Fold(const Backbone& backbone, std::string_view name) : kinds(backbone.kinds) {
  require_points(backbone.points, name);
  const Index count = backbone.points.rows();
  require(backbone.points.cols() == 3, name, " has ", backbone.points.cols(),
          " coordinates, but a protein needs 3");
  require(backbone.points.cwiseAbs().maxCoeff() < 1e8, name, " has coordinates of 1e8 or more, ",
          "but a protein's are in ångströms");
  for (const auto* values : {&backbone.chains, &backbone.kinds}) {
    require(values->empty() || std::ssize(*values) == count, name, " has ", count,
            " residues, but chains or kinds for ", values->size());
  }
  kinds.resize(count, -1);
  centre = backbone.points.colwise().mean().transpose();
  for (int k = 0; k < count; ++k) {
    if (k == 0 || (!backbone.chains.empty() && backbone.chains[k] != backbone.chains[k - 1])) {
      starts.push_back(k);
    }
    chain_of.push_back(chain_count());
    points.emplace_back(backbone.points.row(k).transpose() - centre);
  }
  starts.push_back(size());
  for (int k = 0; k < count; ++k) {
    const int before = std::max(k - 2, starts[chain_of[k]]);
    const int after = std::min(k + 2, starts[chain_of[k] + 1] - 1);
    directions.push_back((points[after] - points[before]).normalized());
  }
}

double FoldPair::pull(const RigidMotion& motion) const {
  if (landmarks.empty()) return 0;
  const TmWeight weight(x.size(), 4);
  double sum = 0;
  for (const auto [row, column] : landmarks) {
    sum += weight((motion(x.points[row]) - y.points[column]).squaredNorm());
  }
  return sum * x.size() / static_cast<double>(landmarks.size());
}

}  // namespace gromov
