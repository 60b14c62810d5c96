#include "transport/line_wasserstein.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/power_mean.h"
#include "transport/working_cost.h"

namespace gromov {
namespace {

struct Cell {
  int i = 0;
  int j = 0;
};

Line sorted_line(LineSorter& sorter, const MatrixRef& points, const Vector& weights) {
  const auto size = static_cast<int>(points.rows());
  Eigen::Map<Vector>(sorter.values(), size) = points.col(0);
  return sorter.sort(size, weights.minCoeff() == weights.maxCoeff() ? nullptr : weights.data());
}

/// A staircase from the first cell to the last, through every cell that the in-order matching uses.
struct Staircase {
  std::vector<Cell> cells{{0, 0}};
  std::int64_t middle = 0;  ///< The cell at which half of the mass has moved.

  Staircase(const Line& x, const Line& y) {
    cells.reserve(std::size_t{0} + x.size + y.size);
    double moved = 0;
    match_in_order(x, y, [&](int i, int j, double mass) {
      extend_to(i, j);
      if (moved < 0.5) middle = std::ssize(cells) - 1;
      moved += mass;
    });
    extend_to(x.size - 1, y.size - 1);
  }

  void extend_to(int i, int j) {
    while (cells.back().i < i) cells.push_back({cells.back().i + 1, cells.back().j});
    while (cells.back().j < j) cells.push_back({i, cells.back().j + 1});
  }
};

/// Makes the constraints on the staircase tight. The cost is a Monge matrix, so all others hold.
/// Working outward from the middle keeps the huge costs of outliers out of the other potentials.
void fill_potentials(const Line& x, const Line& y, double p, TransportResult& result) {
  const Staircase stairs(x, y);
  result.row_potentials.resize(x.size);
  result.column_potentials.resize(y.size);
  const auto cost = [&](Cell cell) {
    // A cell between two distant groups moves no mass, so any large cost will do for it.
    const double power = absolute_power(x[cell.i] - y[cell.j], p);
    return std::isfinite(power) ? power : kLargestCost;
  };
  const auto row = [&](Cell cell) -> double& { return result.row_potentials[x.order[cell.i]]; };
  const auto column = [&](Cell cell) -> double& {
    return result.column_potentials[y.order[cell.j]];
  };
  const Cell middle = stairs.cells[stairs.middle];
  for (const int step : {1, -1}) {
    double u = row(middle) = 0;
    double v = column(middle) = cost(middle);
    for (auto k = stairs.middle + step; k >= 0 && k < std::ssize(stairs.cells); k += step) {
      if (k % 65536 == 0) checkpoint();
      const Cell cell = stairs.cells[k];
      if (cell.i != stairs.cells[k - step].i) {
        row(cell) = u = cost(cell) - v;
      } else {
        column(cell) = v = cost(cell) - u;
      }
    }
  }
}

}  // namespace

double line_cost(const Line& x, const Line& y, double offset, double p) {
  const auto mean_of = [&](auto power) {
    double sum = 0;
    match_in_order(x, y,
                   [&](int i, int j, double mass) { sum += mass * power(x[i] - y[j] + offset); });
    return sum;
  };
  if (p == 2) return mean_of([](double gap) { return gap * gap; });
  if (p == 1) return mean_of([](double gap) { return std::abs(gap); });
  return mean_of([p, calls = 0U](double gap) mutable {
    if (++calls % 65536 == 0) checkpoint();
    return absolute_power(gap, p);
  });
}

double line_distance(const Line& x, const Line& y, double offset, double p) {
  PowerMean mean(p);
  match_in_order(x, y, [&, calls = 0U](int i, int j, double mass) mutable {
    if (++calls % 65536 == 0) checkpoint();
    mean.add(mass, x[i] - y[j] + offset);
  });
  return mean.value();
}

void require_no_overflow(const TransportResult& result, double p) {
  require(std::isfinite(result.cost) && result.row_potentials.allFinite() &&
              result.column_potentials.allFinite(),
          "the cost, which is the distance to the power p = ", p,
          ", overflows; scale the points down");
}

TransportResult line_wasserstein(const MatrixRef& x, const MatrixRef& y, const Vector& a,
                                 const Vector& b, double p) {
  require(std::max(x.rows(), y.rows()) <= Sorter::kMaxSize, "x and y may have at most ",
          Sorter::kMaxSize, " points each");
  require_memory(static_cast<double>(x.rows() + y.rows()) * kBytesPerPlannedPoint,
                 "sorting the points");
  LineSorter x_sorter(static_cast<int>(x.rows()), true);
  LineSorter y_sorter(static_cast<int>(y.rows()), true);
  const Line x_line = sorted_line(x_sorter, x, a);
  const Line y_line = sorted_line(y_sorter, y, b);

  TransportResult result;
  result.cost = line_cost(x_line, y_line, 0, p);
  result.distance =
      result.cost < kLeastAccurateCost ? line_distance(x_line, y_line, 0, p) : root(result.cost, p);
  result.plan = line_plan(x_line, y_line);
  fill_potentials(x_line, y_line, p, result);
  require_no_overflow(result, p);
  return result;
}

}  // namespace gromov
