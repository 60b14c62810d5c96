#include "multiscale/bisection.h"

#include <algorithm>
#include <utility>

#include "base/cancellation.h"

namespace gromov {
namespace {

using Coordinates = AnchoredCost::Coordinates;
using Direction = Eigen::RowVectorXf;

constexpr int kSharedSteps = 3;
constexpr int kCrossedSteps = 2;
constexpr std::size_t kRoughPoints = 512;
/// A cut this close to the end of a share, relative to its mass, leaves it whole.
constexpr double kSnap = 1e-11;

long double total_mass(std::span<const Share> shares) {
  long double total = 0;
  for (const Share& share : shares) total += share.mass;
  return total;
}

/// Shares come in no order of their nodes, so each would wait for its row to come from memory.
void prefetch_ahead(const Coordinates& points, std::span<const Share> shares, std::size_t k) {
  const float* row =
      points.data() + shares[std::min(k + 8, shares.size() - 1)].node * points.cols();
  for (Index axis = 0; axis < points.cols(); axis += 16) __builtin_prefetch(row + axis);
}

/// One side of a block as a weighted cloud. Points are taken relative to one of them, because what
/// they have in common, such as a huge distance to another component, would drown the rest.
class Cloud {
 public:
  Cloud(const std::vector<Share>& shares, const Coordinates& points)
      : shares_(shares),
        points_(points),
        total_(static_cast<double>(total_mass(shares))),
        origin_(points.row(shares.front().node)),
        mean_(Direction::Zero(points.cols())) {
    for (std::size_t k = 0; k < shares.size(); ++k) {
      prefetch_ahead(points, shares, k);
      mean_ += float(shares[k].mass / total_) * (points.row(shares[k].node) - origin_);
    }
  }

  /// The covariance times `direction`, normalised; or `direction` if the cloud is flat along it.
  /// A rough one reads about kRoughPoints points.
  Direction stretch(const Direction& direction, bool is_rough = false) const {
    if (shares_.size() > 1024) checkpoint();
    Direction sum = Direction::Zero(direction.size());
    const std::size_t step = is_rough ? shares_.size() / kRoughPoints + 1 : 1;
    for (std::size_t k = 0; k < shares_.size(); k += step) {
      if (step == 1) prefetch_ahead(points_, shares_, k);
      const auto offset = points_.row(shares_[k].node) - origin_ - mean_;
      sum += float(shares_[k].mass / total_) * offset.dot(direction) * offset;
    }
    return sum.isZero(0) ? direction : sum.stableNormalized();
  }

 private:
  const std::vector<Share>& shares_;
  const Coordinates& points_;
  double total_;
  Direction origin_;
  Direction mean_;
};

/// The normals of two cuts, one per side, that optimal transport would map to each other if the
/// clouds were Gaussian: each is the other cloud's covariance times the other normal. For equal
/// clouds both approach the principal axis.
std::array<Direction, 2> matching_directions(const Block& block, const AnchoredCost& cost,
                                             Random& random) {
  const Cloud rows(block[0], cost.coordinates(0));
  const Cloud columns(block[1], cost.coordinates(1));
  Direction start(cost.coordinates(0).cols());
  for (float& value : start) value = static_cast<float>(random.uniform() - 0.5);
  // From a start across the principal axis, the two could end up pointing opposite ways.
  for (int step = 0; step < kSharedSteps; ++step) {
    start = rows.stretch(start, true) + columns.stretch(start, true);
  }
  std::array directions{start, start};
  for (int step = 0; step < kCrossedSteps; ++step) {
    directions = {columns.stretch(directions[1]), rows.stretch(directions[0])};
  }
  return directions;
}

void sort_along(const Direction& direction, const Coordinates& points, std::vector<Share>& shares) {
  std::vector<std::pair<float, Share>> keyed;
  keyed.reserve(shares.size());
  const auto origin = points.row(shares.front().node);
  for (const Share& share : shares) {
    prefetch_ahead(points, shares, keyed.size());
    keyed.emplace_back((points.row(share.node) - origin).dot(direction), share);
  }
  checkpoint();
  std::ranges::sort(keyed, {}, [](const auto& k) { return std::pair(k.first, k.second.node); });
  for (std::size_t k = 0; k < shares.size(); ++k) shares[k] = keyed[k].second;
}

/// Removes and returns the last shares, of mass `wanted` together, dividing one if need be. Neither
/// part is left empty; `wanted` is at most about half of the mass.
std::vector<Share> take_from_back(std::vector<Share>& shares, long double wanted) {
  std::vector<Share> taken;
  while (shares.size() > 1 && wanted >= shares.back().mass * (1 - kSnap)) {
    wanted -= shares.back().mass;
    taken.push_back(shares.back());
    shares.pop_back();
  }
  if (taken.empty() || wanted > kSnap * std::min(shares.back().mass, taken.back().mass)) {
    taken.push_back({shares.back().node, static_cast<double>(wanted)});
    shares.back().mass -= taken.back().mass;
  }
  return taken;
}

void bisect(Block block, AnchoredCost& cost, Strays strays, Random& random, Plan& plan) {
  const int larger = block[1].size() > block[0].size() ? 1 : 0;
  std::vector<Share>& halved = block[larger];
  std::vector<Share>& other = block[1 - larger];
  if (halved.size() <= kBlockNodes) return solve_block(std::move(block), cost, strays, plan);

  const auto directions = matching_directions(block, cost, random);
  for (const int side : {0, 1}) sort_along(directions[side], cost.coordinates(side), block[side]);
  const std::size_t half = halved.size() / 2;
  const long double total = total_mass(halved);
  // The lighter half is the one taken, so that its mass is no difference of large sums.
  if (2 * total_mass(std::span(halved).last(half)) > total) {
    for (std::vector<Share>& shares : block) std::ranges::reverse(shares);
  }
  Block taken;
  taken[larger].assign(halved.end() - std::ptrdiff_t(half), halved.end());
  halved.resize(halved.size() - half);
  taken[1 - larger] = take_from_back(other, total_mass(taken[larger]) / total * total_mass(other));
  bisect(std::move(block), cost, strays, random, plan);
  bisect(std::move(taken), cost, strays, random, plan);
}

/// Removes the dearest quarter of the entries from `first` on, and returns their shares.
Block take_dearest(Plan& plan, std::size_t first, const AnchoredCost& cost) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t k = first; k < plan.size(); ++k) {
    if (k % 1024 == 0) checkpoint();
    ranked.emplace_back(-cost.at(plan[k].row, plan[k].column), k);
  }
  std::ranges::sort(ranked);
  Block dearest;
  for (const auto& [negated_cost, k] : std::span(ranked).first(ranked.size() / 4)) {
    dearest[0].push_back({plan[k].row, plan[k].mass});
    dearest[1].push_back({plan[k].column, std::exchange(plan[k].mass, 0)});
  }
  std::erase_if(plan, [](const PlanEntry& entry) { return entry.mass == 0; });
  return dearest;
}

}  // namespace

Plan match_by_bisection(AnchoredCost& cost, Strays strays, Random& random) {
  Block all;
  for (const int side : {0, 1}) {
    const Vector& weights = cost.graph(side).weights();
    for (int node = 0; node < weights.size(); ++node) {
      if (weights[node] > 0) all[side].push_back({node, weights[node]});
    }
  }
  Plan plan;
  for (std::size_t settled = 0;; settled = plan.size()) {
    bisect(std::move(all), cost, strays, random, plan);
    if (strays == Strays::absorbed || plan.size() - settled <= kBlockNodes) return plan;
    all = take_dearest(plan, settled, cost);
  }
}

}  // namespace gromov
