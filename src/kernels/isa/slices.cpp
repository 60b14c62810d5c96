#include "kernels/slices.h"

#include "kernels/isa/simd.h"
#include "kernels/line_terms.h"

namespace gromov {
namespace GROMOV_ISA {
namespace {

constexpr int kWidth = SliceKernels::kPanelWidth;
constexpr int kVectorsPerRow = kWidth / kDoubleLanes;

/// With the dimension known and no gaps between the rows, the compiler gives each point a lane.
template <int kDimension>
void project_packed(ConstView points, const double* __restrict origin,
                    const double* __restrict direction, double shift,
                    double* __restrict projections) {
  const double* __restrict coordinates = points.data;
  for (std::ptrdiff_t i = 0; i < points.rows; ++i) {
    double sum = 0;
    for (int k = 0; k < kDimension; ++k) {
      sum += (coordinates[i * kDimension + k] - origin[k]) * direction[k];
    }
    projections[i] = sum - shift;
  }
}

/// The projection of the first `count` coordinates, a multiple of kWidth, in kWidth partial sums.
double project_groups(const double* point, const double* origin, const double* direction,
                      int count) {
  Doubles sums[kVectorsPerRow] = {};
  for (int first = 0; first < count; first += kWidth) {
    for (int part = 0; part < kVectorsPerRow; ++part) {
      const int k = first + part * kDoubleLanes;
      sums[part] +=
          (load<Doubles>(point + k) - load<Doubles>(origin + k)) * load<Doubles>(direction + k);
    }
  }
  const auto sum = [&](int k) { return sums[k / kDoubleLanes][k % kDoubleLanes]; };
  return ((sum(0) + sum(4)) + (sum(2) + sum(6))) + ((sum(1) + sum(5)) + (sum(3) + sum(7)));
}

void project(ConstView points, const double* origin, const double* direction, double shift,
             double* projections) {
  if (points.stride == points.columns) {
    if (points.columns == 2)
      return project_packed<2>(points, origin, direction, shift, projections);
    if (points.columns == 3)
      return project_packed<3>(points, origin, direction, shift, projections);
  }
  const int grouped = points.columns / kWidth * kWidth;
  for (int i = 0; i < points.rows; ++i) {
    const double* point = points[i];
    double sum = grouped > 0 ? project_groups(point, origin, direction, grouped) : 0;
    for (int k = grouped; k < points.columns; ++k) sum += (point[k] - origin[k]) * direction[k];
    projections[i] = sum - shift;
  }
}

Doubles panel_part(const double* panel, std::ptrdiff_t rank, int part) {
  return load<Doubles>(panel + rank * kWidth + part * kDoubleLanes);
}

template <bool kSquared>
void panel_power_means(const double* x, int n, const double* y, int m, const double* offsets,
                       double* costs) {
  Doubles sums[kVectorsPerRow] = {};
  match_uniform(n, m, [&](int i, int j, double mass) {
    for (int part = 0; part < kVectorsPerRow; ++part) {
      const Doubles gap =
          panel_part(x, i, part) - panel_part(y, j, part) + panel_part(offsets, 0, part);
      sums[part] += mass * (kSquared ? gap * gap : absolute(gap));
    }
  });
  for (int part = 0; part < kVectorsPerRow; ++part) store(costs + part * kDoubleLanes, sums[part]);
}

void panel_wasserstein(const double* x, int n, const double* y, int m, const double* offsets,
                       double p, double* costs) {
  if (p == 2) return panel_power_means<true>(x, n, y, m, offsets, costs);
  panel_power_means<false>(x, n, y, m, offsets, costs);
}

void panel_gromov_wasserstein(const double* x, int n, const double* y, int m, double* costs) {
  for (int part = 0; part < kVectorsPerRow; ++part) {
    MatchMoments<Doubles> in_order{};
    MatchMoments<Doubles> reversed{};
    match_uniform(n, m, [&](int i, int j, double mass) {
      in_order.add(mass, panel_part(x, i, part), panel_part(y, j, part));
      reversed.add(mass, panel_part(x, i, part), panel_part(y, m - 1 - j, part));
    });
    store(costs + part * kDoubleLanes, lesser(reversed.cost(), in_order.cost()));
  }
}

}  // namespace
}  // namespace GROMOV_ISA

const SliceKernels& SliceKernels::GROMOV_ISA() {
  namespace isa = gromov::GROMOV_ISA;
  static constexpr SliceKernels table{isa::project, isa::panel_wasserstein,
                                      isa::panel_gromov_wasserstein};
  return table;
}

}  // namespace gromov
