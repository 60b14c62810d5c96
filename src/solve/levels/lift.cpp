#include "solve/levels/lift.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "geometry/float_points.h"

namespace gromov::multiscale {
namespace {

/// Hands out the mass of each part child by child. The heaviest comes last, and takes the rounding.
class Dealer {
 public:
  /// `sums` are what the parts have, or empty if that is their masses.
  Dealer(const Parts& parts, const Parts& children, const std::vector<double>& sums)
      : first_(parts.first_child), next_(first_), order_(children.size()), left_(children.masses) {
    std::iota(order_.begin(), order_.end(), 0);
    for (int part = 0; part < parts.size(); ++part) {
      const std::span own(order_.begin() + first_[part], order_.begin() + first_[part + 1]);
      std::swap(*std::ranges::max_element(own, {}, [&](int k) { return left_[k]; }), own.back());
      if (sums.empty()) continue;
      for (const int child : own) left_[child] *= sums[part] / parts.masses[part];
    }
    whole_ = left_;
  }

  /// The child whose turn it is, and the most that it can take.
  std::pair<int, double> offer(int part) const {
    constexpr double kAny = std::numeric_limits<double>::infinity();
    if (part == kNoPart) return {kNoPart, kAny};
    const int child = order_[next_[part]];
    return {child, is_last(part) ? kAny : left_[child]};
  }

  void take(int part, double mass) {
    if (part == kNoPart || is_last(part)) return;
    const int child = order_[next_[part]];
    left_[child] -= mass;
    if (left_[child] <= kRounding * whole_[child]) ++next_[part];
  }

 private:
  bool is_last(int part) const { return next_[part] + 1 == first_[part + 1]; }

  const std::vector<int>& first_;
  std::vector<int> next_;
  std::vector<int> order_;
  std::vector<double> left_;
  std::vector<double> whole_;
};

}  // namespace

std::vector<double> sums_of(const Plan& plan, std::size_t parts, int side) {
  std::vector<double> sums(parts);
  for (const PlanEntry& entry : plan) {
    if (is_match(entry)) sums[part_of(entry, side)] += entry.mass;
  }
  return sums;
}

Plan only_plan(const Level& top) {
  const auto [rows, columns] = top.unmatched;
  Plan plan{{0, 0, top.sides[0].masses[0] - rows}, {0, kNoPart, rows}, {kNoPart, 0, columns}};
  std::erase_if(plan, [](const PlanEntry& entry) { return entry.mass == 0; });
  return plan;
}

Plan lift(const Plan& plan, const Level& coarse, const Level& fine, const Model& model) {
  const auto dealer = [&](int side) {
    return Dealer(coarse.sides[side], fine.sides[side],
                  std::isfinite(model.penalties[side])
                      ? sums_of(plan, coarse.sides[side].size(), side)
                      : std::vector<double>());
  };
  Dealer rows = dealer(0);
  Dealer columns = dealer(1);
  Plan lifted;
  for (const PlanEntry& entry : plan) {
    for (double left = entry.mass; left > kRounding * entry.mass;) {
      if (lifted.size() % kBand == 0) checkpoint();
      const auto [row, supply] = rows.offer(entry.row);
      const auto [column, demand] = columns.offer(entry.column);
      const double mass = std::min({left, supply, demand});
      lifted.push_back({row, column, mass});
      rows.take(entry.row, mass);
      columns.take(entry.column, mass);
      left -= mass;
    }
  }
  return lifted;
}

}  // namespace gromov::multiscale
