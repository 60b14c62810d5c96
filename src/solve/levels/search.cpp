#include "solve/levels/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/checks.h"
#include "base/sampling.h"
#include "geometry/float_points.h"
#include "solve/levels/lift.h"
#include "solve/levels/polish.h"
#include "solve/levels/unbalanced.h"

namespace gromov::multiscale {
namespace {

/// A descent ends with two passes that together gain less than this share of the cost.
constexpr double kLeastGain = 1e-3;
constexpr int kMostPasses = 40;
/// Graphs with fewer nodes than this may take more passes than the budget's, in proportion.
constexpr int kLargeGraph = 50'000;
constexpr int kLargestBlock = 1024;
/// A candidate is dropped if it costs this many times the best, and the level's blur besides.
constexpr double kHopelessRatio = 1.2;
/// Candidates that are no farther apart than this share of the blur count as one.
constexpr double kAlike = 0.25;
constexpr int kSignedAxes = 4;

/// An overlap that pairs the leading axes of the two bases, with the signs in these bits.
Matrix with_signs(int bits, int rank) {
  Matrix cross = Matrix::Zero(rank, rank);
  for (int axis = 1; axis <= kSignedAxes; ++axis)
    cross(axis, axis) = (bits >> (axis - 1) & 1) == 1 ? -1 : 1;
  return cross;
}

/// One that pairs the leading `axes` by a random rotation or reflection.
Matrix with_rotation(int axes, int rank, Random& random) {
  Matrix cross = Matrix::Zero(rank, rank);
  for (int axis = 1; axis <= axes; ++axis) {
    for (int k = 1; k <= axes; ++k) cross(axis, k) = random.uniform() + random.uniform() - 1;
    for (int k = 1; k < axis; ++k)
      cross.row(axis) -= cross.row(axis).dot(cross.row(k)) * cross.row(k);
    cross.row(axis).normalize();
  }
  return cross;
}

/// A plan that leaves out one end of a side. Steps shift mass too slowly to get there from a whole
/// plan, which has stretched the other graph over that end.
Plan without_an_end(const Level& level, int side, Random& random) {
  constexpr double kLeftOver = 0.05;
  std::array masses{level.sides[0].masses, level.sides[1].masses};
  const FloatGrid& basis = level.sides[side].basis;
  std::vector<std::pair<double, int>> places;
  places.reserve(basis.rows());
  std::array<double, kSignedAxes> direction{};
  for (int axis = 0; axis < kSignedAxes; ++axis)
    direction[axis] = (2 * random.uniform() - 1) / (axis + 1);
  for (int part = 0; part < basis.rows(); ++part) {
    places.emplace_back(
        std::inner_product(direction.begin(), direction.end(), basis[part] + 1, 0.0), part);
  }
  std::ranges::sort(places);
  const auto count = static_cast<int>((0.05 + 0.45 * random.uniform()) * basis.rows());
  for (const auto& place : std::span(places).first(count)) masses[side][place.second] *= kLeftOver;
  const double total = std::accumulate(masses[side].begin(), masses[side].end(), 0.0);
  Plan plan;
  for (int row = 0; row < std::ssize(masses[0]); ++row) {
    for (int column = 0; column < std::ssize(masses[1]); ++column)
      plan.push_back({row, column, masses[0][row] * masses[1][column] / total});
  }
  return plan;
}

std::int64_t work_at(int level_size) { return 4 * std::int64_t{std::max(level_size, 2000)}; }

}  // namespace

std::int64_t Search::work(const std::vector<int>& level_sizes) {
  std::int64_t sum = 0;
  for (const int size : std::span(level_sizes).subspan(1)) sum += work_at(size);
  return sum;
}

/// Few parts cannot tell the finer columns of a basis apart.
int Search::rank_at(const Level& level) const {
  return std::min(budget_.rank, padded(static_cast<int>(2 * std::sqrt(level.size()))));
}

Plan Search::start(int number, const Plan& any, const Level& level, Random& random) const {
  const int rank = rank_at(level);
  Overlap overlap;
  if (number > 1 << kSignedAxes && number % 2 == 0) {
    const auto draw = [&](int side) {
      return Quantiles(level.sides[side].masses).at(random.uniform());
    };
    const int row = draw(0);
    overlap = overlap_of({{row, draw(1), 1}}, level, model_, rank, {});
  } else {
    overlap.own.fill(Matrix::Identity(rank, rank));
    overlap.cross = number == 0                  ? Matrix::Zero(rank, rank)
                    : number <= 1 << kSignedAxes ? with_signs(number, rank)
                                                 : with_rotation(2 + random.below(6), rank, random);
    overlap.cross(0, 0) = 1;
  }
  LinearCost cost(model_, level);
  cost.assign(overlap, {});
  if (number < budget_.starts)
    return polish(any, 0, cost, level.size(), Strays::absorbed, random, {});
  int side = number / 2 % 2;
  if (!std::isfinite(model_.penalties[side])) side = 1 - side;
  return polish(without_an_end(level, side, random), 0, cost, level.size(), Strays::absorbed,
                random, {});
}

Candidate Search::descend(Plan plan, const Level& level, Random& random, Threads threads,
                          Progress& progress, std::int64_t work) {
  const int rank = rank_at(level);
  // No later level can mend what is wrong over a longer range than its blocks have, so coarser
  // levels, which cost less, take larger ones.
  const double growth = std::pow(static_cast<double>(nodes_) / level.size(), 0.6);
  const auto block_size =
      static_cast<int>(std::min<double>(kLargestBlock, budget_.block_size * growth));
  const bool is_one_block = level.size() <= block_size;
  const int passes =
      is_one_block ? kMostPasses
                   : std::clamp(budget_.passes * kLargeGraph / nodes_, budget_.passes, kMostPasses);
  const double least_gain = options_.tolerance.value_or(kLeastGain);

  Overlap overlap = overlap_of(plan, level, model_, rank, threads);
  Candidate best;
  LinearCost cost(model_, level);
  std::vector<double> costs{overlap.cost};
  int pass = 0;
  for (bool is_gaining = true; is_gaining && pass < passes; ++pass) {
    if (pass == options_.max_iterations) {
      best.converged = false;
      break;
    }
    cost.assign(overlap, threads);
    plan = polish(plan, pass % 2, cost, block_size, Strays::absorbed, random, threads);
    if (model_.is_penalised() && !model_.has_free_columns)
      shift_mass(plan, cost, model_, overlap.mass);
    overlap = overlap_of(plan, level, model_, rank, threads);
    if (pass == 0 || overlap.cost <= best.overlap.cost) best = {plan, overlap};
    costs.push_back(best.overlap.cost);
    const int back = is_one_block ? pass : pass - 1;
    is_gaining = back < 0 || costs[back] - costs.back() > least_gain * costs.back();
    progress.advance(work / passes);
  }
  iterations_ += pass;
  progress.advance(work - work / passes * pass);
  return best;
}

void Search::keep_best(std::vector<Candidate>& candidates, const Level& level, int count) const {
  std::ranges::stable_sort(candidates, {}, [](const Candidate& c) { return c.overlap.cost; });
  const double hopeless =
      kHopelessRatio * candidates.front().overlap.cost + model_.structure_weight * level.blur;
  std::vector<Candidate> kept;
  for (Candidate& candidate : candidates) {
    if (std::ssize(kept) == count || candidate.overlap.cost > hopeless) break;
    const auto is_alike = [&](const Candidate& other) {
      return distance_between(candidate.overlap, other.overlap, model_) <= kAlike * level.blur;
    };
    if (std::ranges::none_of(kept, is_alike)) kept.push_back(std::move(candidate));
  }
  candidates = std::move(kept);
}

Candidate Search::run(const std::vector<Level>& levels, Random& random, Progress& progress) {
  nodes_ = levels.back().size();
  trace_.restart(options_.trace);
  const bool may_leave_out = model_.is_penalised() && !model_.has_free_columns;
  std::vector<Candidate> candidates(budget_.starts + (may_leave_out ? budget_.starts / 2 : 0));
  const Plan any = lift(only_plan(levels[0]), levels[0], levels[1], model_);
  for (std::size_t depth = 1; depth < levels.size(); ++depth) {
    const Level& level = levels[depth];
    const auto count = static_cast<int>(candidates.size());
    const bool is_one_each = count >= threads_.count() && count > 1;
    const std::int64_t work = work_at(level.size());
    const std::uint64_t seed = random.bits();
    (is_one_each ? threads_ : Threads()).for_each(count, [&](int k, int) {
      Random own(extend_hash(seed, k));
      Plan plan = depth == 1 ? start(k, any, level, own)
                             : lift(candidates[k].plan, levels[depth - 1], level, model_);
      candidates[k] = descend(std::move(plan), level, own, is_one_each ? Threads() : threads_,
                              progress, work / count);
    });
    progress.advance(work % count);
    const bool is_last = depth + 1 == levels.size();
    keep_best(candidates, level,
              is_last ? 1 : std::max(1, budget_.carried_parts / levels[depth + 1].size()));
    trace_.add(concatenate("best of ", count, " at ", level.size(), " parts").c_str(),
               model_.cost_unit * candidates.front().overlap.cost, iterations_);
  }
  return std::move(candidates.front());
}

}  // namespace gromov::multiscale
