#pragma once

// What the scalar and the vector comparisons of sorted values share, so that they round alike.
// Everything is always inlined, which makes it safe to use in src/kernels/isa.

namespace gromov {

/// Calls visit(i, j, mass) along the in-order matching of n equal weights with m equal weights.
template <class Visit>
[[gnu::always_inline]] inline void match_uniform(int n, int m, Visit visit) {
  if (n == m) {
    const double mass = 1.0 / n;
    for (int i = 0; i < n; ++i) visit(i, i, mass);
    return;
  }
  // In units of 1 / (n m) the masses are integers, so no rounding error builds up.
  const double unit = 1 / (static_cast<double>(n) * m);
  for (int i = 0, j = 0, supply = m, demand = n; i < n;) {
    const int units = supply < demand ? supply : demand;
    visit(i, j, units * unit);
    if ((supply -= units) == 0) ++i, supply = m;
    if ((demand -= units) == 0) ++j, demand = n;
  }
}

/// The moments that give the Gromov-Wasserstein cost of a matching between centred values.
///
/// With u = x - y and v = x + y, (x - x')^2 - (y - y')^2 is (u - u')(v - v'). The mean of its
/// square is a sum of three non-negative terms, so nothing cancels.
template <class Value>
struct MatchMoments {
  Value uu;
  Value vv;
  Value uv;
  Value uuvv;

  [[gnu::always_inline]] void add(double mass, Value x, Value y) {
    const Value u = x - y;
    const Value v = x + y;
    const Value product = u * v;
    const Value weighted = mass * product;
    uu += mass * u * u;
    vv += mass * v * v;
    uv += weighted;
    uuvv += weighted * product;
  }

  [[gnu::always_inline]] Value cost() const { return 2 * (uuvv + uu * vv) + 4 * (uv * uv); }
};

}  // namespace gromov
