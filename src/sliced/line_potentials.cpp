#include "sliced/line_potentials.h"

#include "base/cancellation.h"
#include "base/power.h"

namespace gromov {
namespace {

/// Solves row(i) + column(j) = cost(i, j) along the in-order matching, by ranks. Points without
/// weight are priced against the partner that their first mass would get.
template <class Cost, class Row, class Column>
void solve_along_matching(const Line& x, const Line& y, Cost cost, Row row, Column column) {
  int last_i = -1;
  int last_j = -1;
  double u = 0;
  double v = 0;
  match_in_order(x, y, [&](int i, int j, double) {
    if (i % 65536 == 65535 || j % 65536 == 65535) checkpoint();
    if (last_i >= 0 && i != last_i && j != last_j) {
      // Two points run out together, so the cost has a kink. This is the mean of its two sides.
      u = (cost(i, last_j) - v + cost(i, j) - cost(last_i, j) + u) / 2;
    } else if (last_i >= 0 && i != last_i) {
      u = cost(i, j) - v;
    }
    if (j != last_j) v = cost(i, j) - u;
    while (last_i < i) ++last_i, row(last_i) = cost(last_i, j) - v;
    while (last_j < j) ++last_j, column(last_j) = cost(i, last_j) - u;
  });
  for (int i = last_i + 1; i < x.size; ++i) row(i) = cost(i, last_j) - v;
  for (int j = last_j + 1; j < y.size; ++j) column(j) = cost(last_i, j) - u;
}

/// With u and v as in MatchMoments, the derivative by the mass at (i, j) is twice the mean of
/// (u - u')^2 (v - v')^2 over the matching.
void gromov_wasserstein_potentials(const Line& x, const Line& y, Slopes potentials) {
  const MonotoneMatching matching = best_monotone_matching(x, y);
  const MatchMoments<double> moments = matching.moments;
  const Line partner = matching.reversed ? y.reversed() : y;
  double uuv = 0;
  double uvv = 0;
  match_in_order(x, partner, [&](int i, int j, double mass) {
    const double u = x[i] - partner[j];
    const double v = x[i] + partner[j];
    uuv += mass * u * u * v;
    uvv += mass * u * v * v;
  });
  const auto cost = [&](int i, int j) {
    const double u = x[i] - partner[j];
    const double v = x[i] + partner[j];
    return 2 * (u * u * (v * v + moments.vv) + v * v * moments.uu + 4 * u * v * moments.uv -
                2 * (u * uvv + v * uuv));
  };
  solve_along_matching(
      x, partner, cost, [&](int i) -> double& { return potentials.x[x.order[i]]; },
      [&](int j) -> double& {
        return potentials.y[y.order[matching.reversed ? y.size - 1 - j : j]];
      });
}

}  // namespace

void line_potentials(const LineLoss& loss, const Line& x, const Line& y, double offset,
                     Slopes potentials) {
  if (loss.centred()) return gromov_wasserstein_potentials(x, y, potentials);
  solve_along_matching(
      x, y, [&](int i, int j) { return absolute_power(x[i] - y[j] + offset, loss.p); },
      [&](int i) -> double& { return potentials.x[x.order[i]]; },
      [&](int j) -> double& { return potentials.y[y.order[j]]; });
}

}  // namespace gromov
