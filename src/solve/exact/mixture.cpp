#include "solve/exact/mixture.h"

#include <bit>
#include <utility>

#include "base/random.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// The masses count too: partial plans with the same positions can differ in what they leave out.
std::uint64_t hash_of(const Plan& plan) {
  std::uint64_t hash = 0;
  for (const auto [row, column, mass] : plan) {
    hash += extend_hash(extend_hash(row, column), std::bit_cast<std::uint64_t>(mass));
  }
  return hash;
}

}  // namespace

void Mixture::assign(const Plan& plan) {
  if (parts_.empty()) parts_.emplace_back();
  parts_[0].plan = plan;
  parts_[0].weight = 1;
  size_ = 1;
}

int Mixture::worst(ConstView gradient) const {
  if (size_ == 1) return 0;
  int worst = 0;
  double highest = inner_product(gradient, parts_[0].plan);
  for (int k = 1; k < size_; ++k) {
    const double value = inner_product(gradient, parts_[k].plan);
    if (value <= highest) continue;
    worst = k;
    highest = value;
  }
  return worst;
}

void Mixture::shift(int from, const Plan& vertex, double weight) {
  if (size_ == 1) {
    if (weight == parts_[0].weight) return assign(vertex);
    parts_[0].hash = hash_of(parts_[0].plan);
  }
  parts_[from].weight -= weight;
  if (parts_[from].weight <= 0) std::swap(parts_[from], parts_[--size_]);

  const std::uint64_t hash = hash_of(vertex);
  for (int k = 0; k < size_; ++k) {
    if (parts_[k].hash != hash) continue;
    parts_[k].weight += weight;
    return;
  }
  if (size_ == std::ssize(parts_)) parts_.emplace_back();
  Part& added = parts_[size_++];
  added.plan = vertex;
  added.weight = weight;
  added.hash = hash;
}

void Mixture::collapse(PlanSum& add_plans) {
  Part& first = parts_[0];
  if (size_ > 1) {
    for (PlanEntry& entry : first.plan) entry.mass *= first.weight;
    for (int k = 1; k < size_; ++k) {
      add_plans(first.plan, parts_[k].weight, parts_[k].plan, sum_);
      std::swap(first.plan, sum_);
    }
  }
  first.weight = 1;
  size_ = 1;
}

}  // namespace gromov
