#include "multiscale/levels.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/select.h"
#include "multiscale/points.h"

namespace gromov::multiscale {
namespace {

constexpr double kLargestGrowth = 3.5;
/// The leading coordinates of a node's row of structure, which guide the cuts.
constexpr int kGuideAxes = 16;
constexpr int kGuideNodes = 128;
constexpr int kPowerSteps = 3;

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

struct Placed {
  float position;
  int node;

  auto operator<=>(const Placed&) const = default;
};

/// Sets the positions along the principal axis of a sample, with 0 at its mean. Returns the
/// mean squared distance from that.
float place_along_axis(std::span<Placed> cell, const FloatGrid& points, Random random) {
  const int axes = points.columns();
  const auto count = static_cast<int>(std::min<std::size_t>(cell.size(), kGuideNodes));
  FloatGrid sample;
  sample.assign_zeros(count + 3, axes);
  float* mean = sample[count];
  float* axis = sample[count + 1];
  float* next = sample[count + 2];
  for (int k = 0; k < count; ++k) {
    std::copy_n(points[cell[k * cell.size() / count].node], axes, sample[k]);
    for (int a = 0; a < axes; ++a) mean[a] += sample[k][a] / static_cast<float>(count);
  }
  for (int step = 0; step <= (count > 2 ? kPowerSteps : 0); ++step) {
    std::fill_n(next, axes, 0);
    for (int k = 0; k < count; ++k) {
      for (int a = 0; a < axes && step == 0; ++a) sample[k][a] -= mean[a];
      const float along =
          step == 0 ? static_cast<float>(random.uniform() - 0.5) : dot(sample[k], axis, axes);
      for (int a = 0; a < axes; ++a) next[a] += along * sample[k][a];
    }
    float largest = 0;
    for (int a = 0; a < axes; ++a) largest = std::max(largest, std::abs(next[a]));
    for (int a = 0; a < axes && largest > 0; ++a) axis[a] = next[a] / largest;
  }
  const float middle = dot(mean, axis, axes);
  for (Placed& placed : cell) placed.position = dot(points[placed.node], axis, axes) - middle;
  float spread = 0;
  for (int k = 0; k < count; ++k) spread += dot(sample[k], sample[k], axes);
  return spread / count;
}

struct Cuts {
  std::vector<int> nodes;  ///< In an order in which every cell is a range.
  /// The places in it where a cell was cut, from the cell with the most scatter down.
  std::vector<int> places;
};

Cuts cut_into_cells(const FloatGrid& points, const std::vector<double>& masses, std::uint64_t seed,
                    Threads threads) {
  std::vector<Placed> order;
  for (int node = 0; node < points.rows(); ++node) {
    if (masses[node] > 0) order.push_back({0, node});
  }
  const auto size = static_cast<int>(order.size());
  std::vector<float> scatter(size);
  split_recursively(size, threads.worth(5000.0 * size), [&](int begin, int end) {
    const std::span cell(order.begin() + begin, order.begin() + end);
    const int count = end - begin;
    if (count == 1) return end;
    if (count > 64) checkpoint();
    const double spread =
        place_along_axis(cell, points, Random(extend_hash(extend_hash(seed, begin), end)));
    const auto below = std::ranges::count_if(cell, [](Placed p) { return p.position < 0; });
    const int cut = std::clamp(static_cast<int>(below), count / 8 + 1, count - 1 - count / 8);
    move_least_to_front(cell, cut);
    scatter[begin + cut] = static_cast<float>(count * (spread + 1e-20));
    return begin + cut;
  });
  Cuts cuts;
  for (int place = 0; place < size; ++place) {
    cuts.nodes.push_back(order[place].node);
    if (scatter[place] > 0) cuts.places.push_back(place);
  }
  checkpoint();
  std::ranges::stable_sort(cuts.places, std::greater(), [&](int k) { return scatter[k]; });
  return cuts;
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
