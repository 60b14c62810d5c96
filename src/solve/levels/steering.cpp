#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "geometry/float_points.h"
#include "solve/levels/model.h"

namespace gromov::multiscale {
namespace {

/// More pairs than this would slow the search, and steer it no better.
constexpr int kMostSteering = 32;
/// A node term below this share of the structure's would drown in the rounding of the new data.
constexpr double kLeastNodeShare = 1e-6;
}  // namespace

void steer_by_landmarks(Model& model, std::array<NodePoints, 2>& nodes, const OrderedPair& graphs,
                        std::span<const Landmark> pairs) {
  if (pairs.empty() || model.structure_weight == 0) return;
  const int count = std::min(static_cast<int>(pairs.size()), kMostSteering);
  const bool keeps_data = model.node.weight > kLeastNodeShare * model.structure_weight;
  // Node data lies about 1 apart, and so do the distances in the model's unit.
  const double square =
      keeps_data
          ? std::pow(1 + model.structure_weight / model.node.weight, 1 / model.node.exponent) - 1
          : 1;
  if (!keeps_data) model.node = {model.structure_weight, 1};
  const double scale = std::sqrt(square / count / model.directions) / model.unit;
  const int first = keeps_data ? nodes[0].data.columns() : 0;
  std::vector<double> levels;
  for (const int side : {0, 1}) {
    FloatGrid data;
    data.assign_zeros(nodes[side].data.rows(), first + count * model.directions);
    for (int node = 0; node < data.rows(); ++node)
      std::copy_n(nodes[side].data[node], first, data[node]);
    for (int k = 0; k < count * model.directions; ++k) {
      const Landmark pair = pairs[k % count * pairs.size() / count];
      const std::array source{side == 0 ? pair.row : pair.column};
      const Matrix& row = smoothed(graphs)[side]->rows(source, k / count);
      if (side == 0) levels.push_back(row.mean());
      for (int node = 0; node < data.rows(); ++node) {
        data[node][first + k] = as_coordinate(scale * (row(0, node) - levels[k]));
      }
    }
    nodes[side].data = std::move(data);
  }
}

}  // namespace gromov::multiscale
