#include "solve/levels/hierarchy.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "geometry/cuts.h"
#include "geometry/float_points.h"

namespace gromov::multiscale {
namespace {

constexpr double kLargestGrowth = 3.5;
/// The leading coordinates of a node's row of structure, which guide the cuts.
constexpr int kGuideAxes = 16;

/// Squared distances between these points are about the model's costs.
FloatGrid guide_points(const Model& model, int side, const NodePoints& nodes, Threads threads) {
  const Matrix& core = model.cores[side];
  Matrix map = Matrix::Zero(core.rows(), kGuideAxes + nodes.data.columns());
  map.leftCols(kGuideAxes) = core.leftCols(kGuideAxes) * std::sqrt(model.structure_weight);
  map.row(0).setZero();
  FloatGrid points;
  assign_product(points, nodes.basis, map, threads);
  const auto scale = static_cast<float>(std::sqrt(model.node.weight));
  for (int node = 0; node < points.rows(); ++node) {
    if (node % kBand == 0) checkpoint();
    for (int k = 0; k < nodes.data.columns(); ++k) {
      points[node][kGuideAxes + k] = scale * nodes.data[node][k];
    }
  }
  return points;
}

FloatGrid means_of(const FloatGrid& points, const Parts& children, const Parts& parts) {
  FloatGrid means;
  means.assign_zeros(parts.size(), points.columns());
  for (int part = 0; part < parts.size(); ++part) {
    if (part % kBand == 0) checkpoint();
    for (int k = parts.first_child[part]; k < parts.first_child[part + 1]; ++k) {
      const auto share = static_cast<float>(children.masses[k] / parts.masses[part]);
      for (int a = 0; a < points.columns(); ++a) means[part][a] += share * points[k][a];
    }
  }
  return means;
}

Parts merge(const Parts& children, std::vector<int> first_child) {
  Parts parts;
  parts.first_child = std::move(first_child);
  for (std::size_t part = 0; part + 1 < parts.first_child.size(); ++part) {
    parts.masses.push_back(std::accumulate(children.masses.begin() + parts.first_child[part],
                                           children.masses.begin() + parts.first_child[part + 1],
                                           0.0));
  }
  parts.basis = means_of(children.basis, children, parts);
  parts.data = means_of(children.data, children, parts);
  return parts;
}

/// What merging adds to Level::blur, for a core that is nearly diagonal.
double blur_of(const Parts& children, const Parts& parts, const Matrix& core) {
  const Vector weights = core.rowwise().squaredNorm();
  double sum = 0;
  for (int part = 0; part < parts.size(); ++part) {
    if (part % kBand == 0) checkpoint();
    for (int k = parts.first_child[part]; k < parts.first_child[part + 1]; ++k) {
      double square = 0;
      for (int a = 1; a < kGuideAxes; ++a) {
        square += weights[a] * absolute_power(children.basis[k][a] - parts.basis[part][a], 2);
      }
      sum += children.masses[k] * square;
    }
  }
  return sum / std::accumulate(parts.masses.begin(), parts.masses.end(), 0.0);
}

}  // namespace

std::vector<int> level_sizes(int coarsest, int nodes) {
  std::vector<int> sizes{nodes};
  while (sizes.back() > coarsest) {
    const int coarser = static_cast<int>(sizes.back() / kLargestGrowth);
    sizes.push_back(2 * coarser < 3 * coarsest ? coarsest : coarser);
  }
  sizes.push_back(1);
  std::ranges::reverse(sizes);
  return sizes;
}

Hierarchy build_hierarchy(const Model& model, std::array<NodePoints, 2> nodes, const Masses& masses,
                          const std::vector<int>& sizes, std::uint64_t seed, Threads threads) {
  Hierarchy hierarchy;
  std::vector<Level>& levels = hierarchy.levels;
  levels.resize(sizes.size());
  for (const int side : {0, 1}) {
    const NodePoints own = std::move(nodes[side]);
    const Cuts cuts = cut_into_cells(guide_points(model, side, own, threads), masses.of_nodes[side],
                                     seed, threads);
    hierarchy.nodes[side] = cuts.nodes;
    Parts& finest = levels.back().sides[side];
    finest.basis = rows_of(own.basis, cuts.nodes, threads);
    finest.data = rows_of(own.data, cuts.nodes, threads);
    for (const int node : cuts.nodes) finest.masses.push_back(masses.of_nodes[side][node]);

    // By place, the first level at which a part starts there.
    std::vector<std::size_t> starts_at(cuts.nodes.size(), sizes.size() - 1);
    starts_at[0] = 0;
    for (int k = 0; k < std::ssize(cuts.places); ++k) {
      starts_at[cuts.places[k]] = std::ranges::lower_bound(sizes, k + 2) - sizes.begin();
    }
    double blur = 0;
    for (std::size_t level = sizes.size() - 1; level-- > 0;) {
      std::vector<int> first_child;
      for (int k = 0; k < std::ssize(starts_at); ++k) {
        if (starts_at[k] <= level) first_child.push_back(k);
      }
      first_child.push_back(static_cast<int>(starts_at.size()));
      std::erase(starts_at, level + 1);
      const Parts& children = levels[level + 1].sides[side];
      levels[level].sides[side] = merge(children, std::move(first_child));
      blur += blur_of(children, levels[level].sides[side], model.cores[side]);
      levels[level].blur += blur;
    }
  }
  for (Level& level : levels) {
    level.unmatched = masses.unmatched;
    level.is_integral = masses.is_integral;
  }
  return hierarchy;
}

}  // namespace gromov::multiscale
