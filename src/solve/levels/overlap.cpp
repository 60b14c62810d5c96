#include "solve/levels/overlap.h"

#include <algorithm>

#include "geometry/float_points.h"
#include "kernels/coordinates.h"
#include "kernels/dispatch.h"
#include "solve/levels/unbalanced.h"

namespace gromov::multiscale {
namespace {

/// Single precision sums this many parts, and double precision those sums.
constexpr int kShortSum = 128;
constexpr double kLeastOverlapMass = 0.25;

/// left^T diag(weights) right over the leading `rank` columns. Empty weights stand for 1.
Matrix sum_of_products(const FloatGrid& left, std::span<const double> weights,
                       const FloatGrid& right, int rank, Threads threads) {
  constexpr int kRows = 4 * kBand;
  std::vector<Matrix> bands((left.rows() + kRows - 1) / kRows, Matrix::Zero(rank, rank));
  threads.for_bands(left.rows(), kRows, [&](int begin, int end) {
    FloatGrid weighted;
    FloatGrid sums;
    weighted.reshape(kShortSum, rank);
    sums.reshape(rank, rank);
    for (int first = begin; first < end; first += kShortSum) {
      const int count = std::min(kShortSum, end - first);
      for (int k = 0; k < count; ++k) {
        const float weight = weights.empty() ? 1 : static_cast<float>(weights[first + k]);
        for (int a = 0; a < rank; ++a) weighted[k][a] = weight * left[first + k][a];
      }
      kernels<CoordinateKernels>().products(sums.view(), {weighted[0], 1, weighted.view().stride},
                                            {right[first], count, rank, right.view().stride});
      for (int a = 0; a < rank; ++a) {
        for (int b = 0; b < rank; ++b) bands[begin / kRows](a, b) += sums[a][b];
      }
    }
  });
  for (std::size_t band = 1; band < bands.size(); ++band) bands[0] += bands[band];
  return bands[0];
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
  const Parts& rows = level.sides[0];
  const Parts& columns = level.sides[1];
  double total = 0;
  for (const PlanEntry& entry : plan) total += is_match(entry) ? entry.mass : 0;
  FloatGrid moved;  // T V
  moved.assign_zeros(rows.size(), rank);
  std::array sums{std::vector<double>(rows.size()), std::vector<double>(columns.size())};
  double node_cost = 0;
  for (std::size_t k = 0; k < plan.size(); ++k) {
    if (k % kBand == 0) checkpoint();
    if (!is_match(plan[k])) continue;
    const auto [row, column, own] = plan[k];
    const double mass = own / total;
    sums[0][row] += mass;
    sums[1][column] += mass;
    node_cost += mass * model.node.of(squared_distance(rows.data[row], columns.data[column],
                                                       rows.data.columns()));
    float* to = moved[row];
    const float* from = columns.basis[column];
    for (int a = 0; a < rank; ++a) to[a] += static_cast<float>(mass) * from[a];
  }
  Overlap overlap{sum_of_products(rows.basis, {}, moved, rank, threads),
                  {sum_of_products(rows.basis, sums[0], rows.basis, rank, threads),
                   sum_of_products(columns.basis, sums[1], columns.basis, rank, threads)}};
  double sparse_cost = 0;
  for (const SparseTerm& term : level.sparse_terms) {
    sparse_cost += overlap.sparse.emplace_back(term, plan, 1 / total).value();
  }
  const auto& [first, second] = model.cores;
  const double structure = inner_product(first, overlap.own[0], first) +
                           inner_product(second, overlap.own[1], second) -
                           2 * inner_product(first, overlap.cross, second);
  const MassProblem terms{
      .structure = model.structure_weight / 2 * std::max(structure, 0.0) + sparse_cost,
      .node = node_cost,
      .penalties = model.penalties,
      .divergences = divergences_of(plan, {rows.masses, columns.masses}, model.penalties)};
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
