#include "solve/levels/linear_cost.h"

#include <algorithm>
#include <utility>

#include "geometry/float_points.h"
#include "kernels/coordinates.h"
#include "kernels/dispatch.h"
#include "kernels/matrix_updates.h"

namespace gromov::multiscale {
namespace {

/// basis_i form basis_i^T for each row i.
std::vector<float> quadratic_form(const FloatGrid& basis, const Matrix& form, Threads threads) {
  FloatGrid mapped;
  assign_product(mapped, basis, form, threads);
  std::vector<float> values(basis.rows());
  for (int i = 0; i < basis.rows(); ++i) values[i] = dot(mapped[i], basis[i], mapped.columns());
  return values;
}

/// The chosen points as columns.
template <class Value>
GridOf<Value> columns_of(const FloatGrid& points, std::span<const int> chosen) {
  GridOf<Value> columns;
  columns.assign_zeros(points.columns(), static_cast<int>(chosen.size()));
  for (int k = 0; k < columns.columns(); ++k) {
    for (int axis = 0; axis < columns.rows(); ++axis) columns[axis][k] = points[chosen[k]][axis];
  }
  return columns;
}

/// Calls add(i, j, sum_k |x_ik - y_jk|^order) for the chosen rows of x and y.
template <class Add>
void for_each_distance(const FloatGrid& x, std::span<const int> rows, const FloatGrid& y,
                       std::span<const int> columns, double order, Add add) {
  const auto add_all = [&](const auto& sums) {
    for (int i = 0; i < sums.rows(); ++i) {
      for (int j = 0; j < sums.columns(); ++j) add(i, j, sums[i][j]);
    }
  };
  if (order != 1 && order != 2) {
    Grid sums;
    sums.assign_zeros(static_cast<int>(rows.size()), static_cast<int>(columns.size()));
    add_column_distances(sums, columns_of<double>(x, rows), columns_of<double>(y, columns),
                         x.columns(), 1, order);
    return add_all(sums);
  }
  const FloatGrid left = rows_of(x, rows, {});
  const FloatGrid right = columns_of<float>(y, columns);
  FloatGrid sums;
  sums.reshape(left.rows(), right.columns());
  const auto& table = kernels<CoordinateKernels>();
  (order == 2 ? table.squared_distances : table.absolute_distances)(
      sums.view(), {left[0], left.view().stride}, right.view());
  add_all(sums);
}

double power_distance(const FloatGrid& x, int row, const FloatGrid& y, int column, double order) {
  double sum = 0;
  for (int k = 0; k < x.columns(); ++k) sum += absolute_power(x[row][k] - y[column][k], order);
  return sum;
}

}  // namespace

// Row i of C is x_i U^T with x = U S, and row j of C' is z_j V^T with z = V S'. So the gradient is
// x_i own x_i^T + z_j own' z_j^T - 2 x_i cross z_j^T, and y = z cross^T gives the last term.
void LinearCost::assign(const Overlap& overlap, Threads threads) {
  const Index rank = overlap.cross.rows();
  const Matrix back = overlap.cross.transpose();
  weight_ = model_.structure_weight * overlap.mass / model_.directions;
  order_ = 2;
  sparse_ = overlap.sparse;
  mass_ = overlap.mass;
  const bool has_offsets = level_.is_partial() || model_.is_penalised();
  for (const int side : {0, 1}) {
    Matrix core = model_.cores[side].topLeftCorner(rank, rank);
    Matrix map(rank, rank * model_.directions);
    Matrix form = Matrix::Zero(rank, rank);
    for (int direction = 0; direction < model_.directions; ++direction) {
      const Matrix own_map = side == 0 ? core : product(core, back);
      map.middleCols(direction * rank, rank) = own_map;
      if (has_offsets) {
        form += product(product(core, overlap.own[side]), core.transpose()) -
                product(own_map, own_map.transpose());
      }
      core.transposeInPlace();
    }
    const FloatGrid& basis = level_.sides[side].basis;
    assign_product(coordinates_[side], basis, map, threads);
    if (has_offsets) offsets_[side] = quadratic_form(basis, form, threads);
  }
}

void LinearCost::assign(std::array<FloatGrid, 2> distances, double order, const Overlap& overlap) {
  coordinates_ = std::move(distances);
  offsets_ = {};
  sparse_ = overlap.sparse;
  mass_ = overlap.mass;
  weight_ = model_.structure_weight * mass_ / coordinates_[0].columns();
  order_ = order;
}

Grid LinearCost::between(std::span<const int> rows, std::span<const int> columns) const {
  Grid costs;
  costs.assign_zeros(static_cast<int>(rows.size()), static_cast<int>(columns.size()));
  if (rows.back() == kNoPart) rows = rows.first(rows.size() - 1);
  if (columns.back() == kNoPart) columns = columns.first(columns.size() - 1);
  const double weight = weight_;
  if (weight > 0) {
    for_each_distance(coordinates_[0], rows, coordinates_[1], columns, order_,
                      [&](int i, int j, double sum) { costs[i][j] = weight * sum; });
  }
  for (int i = 0; i < std::ssize(rows) && !offsets_[0].empty(); ++i) {
    const double own = offsets_[0][rows[i]];
    for (int j = 0; j < std::ssize(columns); ++j)
      costs[i][j] += weight * (own + offsets_[1][columns[j]]);
  }
  if (const PointCost node = model_.node; node.weight > 0) {
    for_each_distance(level_.sides[0].data, rows, level_.sides[1].data, columns, 2,
                      [&](int i, int j, double sum) { costs[i][j] += node.of(sum); });
  }
  for (const SparseTerm::Losses& losses : sparse_) {
    for (int i = 0; i < std::ssize(rows); ++i) losses.add(rows[i], columns, 2 * mass_, costs[i]);
  }
  if (std::ssize(rows) < costs.rows() && std::ssize(columns) < costs.columns()) {
    // Mass there would be one more match, which cannot save more than the least cost.
    const auto [least, most] = std::ranges::minmax(costs.values());
    costs[costs.rows() - 1][costs.columns() - 1] = most > least ? 2 * (most - least) : 1;
  }
  return costs;
}

double LinearCost::at(int row, int column) const {
  if (row == kNoPart || column == kNoPart) return 0;
  double structure = power_distance(coordinates_[0], row, coordinates_[1], column, order_);
  if (!offsets_[0].empty()) structure += offsets_[0][row] + offsets_[1][column];
  double sparse = 0;
  for (const SparseTerm::Losses& losses : sparse_)
    losses.add(row, {&column, 1}, 2 * mass_, &sparse);
  return weight_ * structure + sparse +
         model_.node.of(power_distance(level_.sides[0].data, row, level_.sides[1].data, column, 2));
}

double LinearCost::of(const Plan& plan) const {
  double total = 0;
  for (std::size_t k = 0; k < plan.size(); ++k) {
    if (k % kBand == 0) checkpoint();
    total += plan[k].mass * at(plan[k].row, plan[k].column);
  }
  return total;
}

std::vector<float> LinearCost::direction(SidePart from, SidePart to) const {
  std::vector<float> steps;
  const auto append = [&](const FloatGrid& starts, const FloatGrid& ends, double weight) {
    for (int k = 0; k < starts.view().stride; ++k) {
      steps.push_back(static_cast<float>(weight) * (ends[to.part][k] - starts[from.part][k]));
    }
  };
  append(coordinates_[from.side], coordinates_[to.side], weight_);
  append(level_.sides[from.side].data, level_.sides[to.side].data, model_.node.weight);
  return steps;
}

float LinearCost::position(SidePart of, const std::vector<float>& direction) const {
  const auto [side, part] = of;
  const FloatGrid& points = coordinates_[side];
  const FloatGrid& data = level_.sides[side].data;
  return dot(points[part], direction.data(), points.columns()) +
         dot(data[part], direction.data() + points.view().stride, data.columns());
}

}  // namespace gromov::multiscale
