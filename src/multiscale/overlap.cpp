#include "multiscale/overlap.h"

#include <numeric>

#include "kernels/coordinates.h"
#include "kernels/dispatch.h"
#include "multiscale/points.h"
#include "multiscale/unbalanced.h"

namespace gromov::multiscale {
namespace {

/// Single precision sums this many entries, and double precision those sums.
constexpr int kShortSum = 128;
constexpr double kLeastOverlapMass = 0.25;

struct Sums {
  Matrix cross;
  std::array<Matrix, 2> own;
  double mass = 0;
  double node_cost = 0;

  explicit Sums(int rank) : cross(Matrix::Zero(rank, rank)), own{cross, cross} {}
};

double squared_distance(const float* a, const float* b, int count) {
  float sums[kRowPadding] = {};
  for (int first = 0; first < count; first += kRowPadding) {
    for (int k = 0; k < kRowPadding; ++k) {
      sums[k] += (a[first + k] - b[first + k]) * (a[first + k] - b[first + k]);
    }
  }
  return std::accumulate(sums, sums + kRowPadding, 0.0);
}

void add_entries(std::span<const PlanEntry> entries, const Level& level, const Model& model,
                 Sums& sums) {
  const auto rank = static_cast<int>(sums.cross.rows());
  const auto& [rows, columns] = level.sides;
  std::array<FloatGrid, 2> gathered;
  for (FloatGrid& grid : gathered) grid.assign_zeros(kShortSum, rank);
  FloatGrid product;
  product.reshape(rank, rank);
  int count = 0;
  const auto add_product = [&](int left, int right, Matrix& sum) {
    const std::ptrdiff_t stride = product.view().stride;
    kernels<CoordinateKernels>().products(product.view(), {gathered[left][0], 1, stride},
                                          {gathered[right][0], count, rank, stride});
    for (int a = 0; a < rank; ++a) {
      for (int b = 0; b < rank; ++b) sum(a, b) += product[a][b];
    }
  };
  const auto flush = [&] {
    add_product(0, 1, sums.cross);
    for (const int side : {0, 1}) add_product(side, side, sums.own[side]);
    count = 0;
  };
  for (const auto [row, column, mass] : entries) {
    if (row == kNoPart || column == kNoPart) continue;
    sums.mass += mass;
    sums.node_cost += mass * model.node.of(squared_distance(rows.data[row], columns.data[column],
                                                            rows.data.columns()));
    const auto root = static_cast<float>(std::sqrt(mass));
    for (int a = 0; a < rank; ++a) {
      gathered[0][count][a] = root * rows.basis[row][a];
      gathered[1][count][a] = root * columns.basis[column][a];
    }
    if (++count == kShortSum) flush();
  }
  flush();
}

/// sum_ijkl A_ik B_jl T_ij T_kl for the matrices with the cores a and b, whose bases overlap so.
double inner_product(const Matrix& a, const Matrix& overlap, const Matrix& b) {
  const Index rank = overlap.rows();
  return product(a.topLeftCorner(rank, rank), overlap)
      .cwiseProduct(product(overlap, b.topLeftCorner(rank, rank)))
      .sum();
}

}  // namespace

Overlap overlap_of(const Plan& plan, const Level& level, const Model& model, int rank,
                   Threads threads) {
  constexpr int kEntries = 4 * kBand;
  const auto size = static_cast<int>(plan.size());
  std::vector<Sums> bands((size + kEntries - 1) / kEntries, Sums(rank));
  threads.for_bands(size, kEntries, [&](int begin, int end) {
    add_entries(std::span(plan).subspan(begin, end - begin), level, model, bands[begin / kEntries]);
  });
  Sums all(rank);
  for (const Sums& band : bands) {
    all.cross += band.cross;
    for (const int side : {0, 1}) all.own[side] += band.own[side];
    all.mass += band.mass;
    all.node_cost += band.node_cost;
  }
  Overlap overlap{all.cross / all.mass, {all.own[0] / all.mass, all.own[1] / all.mass}};
  const auto& [first, second] = model.cores;
  const double structure = inner_product(first, overlap.own[0], first) +
                           inner_product(second, overlap.own[1], second) -
                           2 * inner_product(first, overlap.cross, second);
  const MassProblem terms{.structure = model.structure_weight / 2 * std::max(structure, 0.0),
                          .node = all.node_cost / all.mass,
                          .penalties = model.penalties,
                          .divergences = divergences_of(plan, level, model)};
  // A poor plan may be best left empty. It is held at some mass, so that it can still improve.
  overlap.mass = std::max(terms.best_mass(), kLeastOverlapMass);
  overlap.cost = terms.cost_at(overlap.mass);
  return overlap;
}

double distance_between(const Overlap& a, const Overlap& b, const Model& model) {
  const Index rank = a.cross.rows();
  return product(a.cross - b.cross, model.cores[1].topLeftCorner(rank, rank)).squaredNorm();
}

}  // namespace gromov::multiscale
