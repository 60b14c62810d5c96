#include "geometry/cuts.h"

#include <algorithm>

#include "base/select.h"
#include "geometry/float_points.h"

namespace gromov {
namespace {

constexpr int kGuideNodes = 128;
constexpr int kPowerSteps = 3;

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

}  // namespace

Cuts cut_into_cells(const FloatGrid& points, std::span<const double> masses, std::uint64_t seed,
                    Threads threads) {
  std::vector<Placed> order;
  for (int node = 0; node < points.rows(); ++node) {
    if (masses[node] > 0) order.push_back({0, node});
  }
  const auto size = static_cast<int>(order.size());
  std::vector<double> scatter(size);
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
    for (const Placed& placed : cell)
      scatter[begin + cut] += masses[placed.node] * (spread + 1e-20);
    return begin + cut;
  });
  Cuts cuts;
  for (int place = 0; place < size; ++place) {
    cuts.nodes.push_back(order[place].node);
    if (place > 0) cuts.places.push_back(place);
  }
  checkpoint();
  std::ranges::stable_sort(cuts.places, std::greater(), [&](int k) { return scatter[k]; });
  return cuts;
}

}  // namespace gromov
