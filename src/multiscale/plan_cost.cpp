#include "multiscale/plan_cost.h"

#include <cmath>
#include <numeric>

#include "multiscale/sampling.h"

namespace gromov::multiscale {
namespace {

constexpr int kPilotSamples = 32;
constexpr int kSamples = 96;

/// Calls visit(k, distortions) for each entry chosen[k] = (i, j) in turn, with the mean of
/// |C_ia - C'_jb|^q and |C_ai - C'_bj|^q for each entry (a, b) of the plan.
template <class Visit>
void for_each_distortions(const Plan& plan, std::span<const int> chosen, DistancePair& distances,
                          const StructureTerm& term, Threads threads, Visit visit) {
  const int directions = directions_of(distances);
  Matrix distortions;
  for (int first = 0; first < std::ssize(chosen); first += kRowBatch) {
    std::array<std::vector<int>, 2> nodes;
    for (int k = first; k < std::min<Index>(first + kRowBatch, std::ssize(chosen)); ++k) {
      nodes[0].push_back(plan[chosen[k]].row);
      nodes[1].push_back(plan[chosen[k]].column);
    }
    const auto count = static_cast<int>(nodes[0].size());
    distortions.resize(count, std::ssize(plan));
    for (int direction = 0; direction < directions; ++direction) {
      const Matrix& in_g = distances[0].measure(nodes[0], direction);
      const Matrix& in_h = distances[1].measure(nodes[1], direction);
      threads.worth(10.0 * static_cast<double>(distortions.size()))
          .for_each(count, [&](int k, int) {
            for (Index e = 0; e < distortions.cols(); ++e) {
              const double loss =
                  term.of_difference(in_g(k, plan[e].row) - in_h(k, plan[e].column));
              distortions(k, e) = direction == 0 ? loss : (distortions(k, e) + loss) / 2;
            }
          });
    }
    for (int k = 0; k < count; ++k) {
      checkpoint();
      visit(first + k, distortions.row(k).transpose());
    }
  }
}

/// The structure term is the sum over the entries of each one's distortion to all others.
Estimate structure_term(const Plan& plan, DistancePair& distances, const StructureTerm& term,
                        Random& random, Threads threads) {
  Vector masses(std::ssize(plan));
  std::ranges::transform(plan, masses.begin(), &PlanEntry::mass);
  const auto for_each = [&](const std::vector<int>& chosen, auto visit) {
    for_each_distortions(plan, chosen, distances, term, threads, visit);
  };
  if (std::ssize(plan) <= kAffordableRows) {
    std::vector<int> all(plan.size());
    std::iota(all.begin(), all.end(), 0);
    double sum = 0;
    for_each(all,
             [&](int k, const auto& distortions) { sum += masses[k] * masses.dot(distortions); });
    return {sum};
  }

  // A few badly matched entries can carry most of the cost, and draws by mass would miss them. So a
  // pilot guesses every entry's mean distortion, and the draws follow that guess.
  Vector guess = Vector::Zero(masses.size());
  for_each(draw_evenly(masses, kPilotSamples, random),
           [&](int, const auto& distortions) { guess += distortions; });
  const double mean_guess = masses.dot(guess) / masses.sum();
  guess.array() += mean_guess > 0 ? mean_guess / 16 : 1;
  guess /= masses.dot(guess);
  const Quantiles chances(masses.cwiseProduct(guess));
  std::vector<int> chosen(kSamples);
  for (int& entry : chosen) entry = chances.at(random.uniform());
  Vector draws(kSamples);
  for_each(chosen, [&](int k, const auto& distortions) {
    // Two entries are met through either of them, so their chances add up.
    draws[k] =
        2 * (masses.array() * distortions.array() / (guess.array() + guess[chosen[k]])).sum();
  });
  const double spread = (draws.array() - draws.mean()).matrix().stableNorm();
  return {draws.mean(), spread / std::sqrt(kSamples * (kSamples - 1))};
}

}  // namespace

PlanCost plan_cost(const Plan& plan, DistancePair& distances, const Objective& objective,
                   Random& random, Threads threads) {
  double features = 0;
  for (const auto [row, column, mass] : plan) {
    if (row % 1024 == 0) checkpoint();
    features +=
        mass * objective.node.between(distances[0].graph(), row, distances[1].graph(), column);
  }
  const double alpha = objective.alpha;
  Estimate cost = alpha > 0 ? structure_term(plan, distances, objective.structure, random, threads)
                            : Estimate();
  cost.value *= alpha;
  if (cost.standard_error) *cost.standard_error *= alpha;
  return {(1 - alpha) * features, cost};
}

}  // namespace gromov::multiscale
