#include "solve/exact/exact_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/cancellation.h"
#include "transport/plans.h"

// The figures in the comments are mean excesses over the best known costs, on other samples than
// those of benchmarks/search.py.

namespace gromov {
namespace {

/// Below this curvature the linear part is so steep that soft plans do not meet their marginals.
constexpr double kLeastCurvature = 0.25;
/// If the eigenvectors hold less of the structures than this, as for adjacency matrices and random
/// ones, anchors find plans that alignments miss.
constexpr double kLeastShare = 0.6;

/// Coarse copies have at most this many parts, which keeps a batch within 8 MiB. Above
/// kSearchedOnceSize nodes the first search has reached that limit, and is not repeated.
constexpr int kMostParts = 512;
constexpr int kSearchedOnceSize = 600;

/// The descents from alignments, and how far above the best one those may lie, as a share of the
/// cost. For 100 Gaussian points, two descents end 3.1% above and three 2.7%.
constexpr int kAlignedDescents = 3;
constexpr double kAlignedMargin = 0.07;
/// An alignment whose cosine with a visited one is above this leads to the same plan again.
constexpr double kVisitedCosine = 0.998;

/// The local search seldom gains more than this share, so descents that end further above the best
/// go without it. They are given up once a step closes less than kLeastCatchUp of that gap.
constexpr double kPolishReach = 0.02;
constexpr double kLeastCatchUp = 0.2;

/// Molecules whose labels dominate end 0.3% above if one anchor that agrees with the best ends the
/// search, 0.1% with two, and 0.05% with all of them.
constexpr int kAnchors = 4;
constexpr int kAgreeingAnchors = 2;
constexpr int kEscapes = 2;

/// `thorough` has about ten times the work of `balanced`.
constexpr int kThoroughAlignedRounds = 4;
constexpr int kThoroughAnchors = 48;

}  // namespace

void ExactSearch::run(Problem& problem, const SearchOptions& options, const Plan& init,
                      Solution& best) {
  problem_ = &problem;
  options_ = options;
  best_ = &best;
  is_low_rank_assigned_ = false;
  fixed_points_.clear();
  visited_.clear();
  anchors_.clear();
  Pace pace;
  descent_.assign(problem, options, pace);

  constexpr double kFirstShares[] = {1, 0.7, 0.1};
  pace.head_for(kFirstShares[static_cast<int>(options.effort)], 12);
  descend_once(init);
  best.optimal = is_proven_optimal();
  if (!best.optimal && options.effort != Effort::fast) {
    const double before = best.cost;
    pace.head_for(options.effort == Effort::balanced ? 1 : 0.15, 30);
    search_widely();
    best.optimal = best.cost < before && is_proven_optimal();
  }
  if (!best.optimal && options.effort == Effort::thorough) {
    pace.head_for(1, 20 * kThoroughAnchors);
    search_thoroughly();
    best.optimal = is_proven_optimal();
  }
  best.iterations = descent_.iterations();
}

void ExactSearch::descend_once(const Plan& init) {
  bool is_aligned = init.empty() && size() >= SearchOptions::kSketchedSize && can_align();
  if (is_aligned) {
    // The search grows with the descent's cost, and stays under a third of it.
    const int batches = std::clamp(size() / 60, 1, 16);
    Random random(0);
    alignments_.run(low_rank_,
                    {(batches + 3) / 4, batches, std::min(size() / 2, kMostParts), HUGE_VAL},
                    random);
    is_aligned = alignments_.size() > 0;
  }
  if (is_aligned) {
    start_aligned(0);
  } else if (init.empty()) {
    descent_.start_from_product();
  } else {
    descent_.start_from_plan(init);
  }
  best_->converged = descent_.run_exactly();
  best_->plan = descent_.plan();
  best_->cost = descent_.accurate_value();
  is_best_polished_ = false;
  is_descent_at_best_ = true;
  if (is_aligned) visited_.push_back(low_rank_.alignment_of(best_->plan));
}

void ExactSearch::search_widely() {
  if (!can_align()) {
    if (!is_low_rank_assigned_) return search_anchored(kAnchors + 1);
    return node_term_decides() ? polish_best() : search_anchored(kAgreeingAnchors);
  }
  if (size() <= kSearchedOnceSize || visited_.empty()) {
    Random random(1);
    search_aligned(1, std::clamp(size() / 25, 4, 24), kAlignedDescents, random);
  }
  polish_best();
  if (low_rank_.share() < kLeastShare && size() <= kSearchedOnceSize)
    return search_anchored(kAnchors + 1);
  // Where the starts disagree, an escape takes molecules from 0.18% above to 0.13%.
  if (size() < SearchOptions::kSketchedSize && alignments_.size() > 1) escape_from_best(1);
}

void ExactSearch::search_thoroughly() {
  Random random(options_.seed);
  const bool is_aligned = can_align();
  if (is_aligned) {
    for (int round = 0; round < kThoroughAlignedRounds; ++round) search_aligned(4, 8, 6, random);
    polish_best();
    escape_from_best(kEscapes);
  }
  for (int round = 0; round < kThoroughAnchors / (is_aligned ? 2 : 1); ++round) {
    const double before = best_->cost;
    const int row = random.below(problem_->g().size());
    search_from({row, random.below(problem_->h().size())});
    if (best_->cost < before) escape_from_best(kEscapes);
  }
}

bool ExactSearch::is_proven_optimal() {
  const Objective& objective = problem_->objective();
  const double slack = problem_->noise(best_->cost);
  if (best_->cost <= slack) return true;
  if (objective.alpha == 0) return best_->converged;
  if (objective.marginals.are_fixed() && size() == 1) return true;
  if (!objective.is_plain() || !options_.reads_profiles(*problem_)) return false;
  // The bound is the least transport for the profile cost, which is at most that of this plan.
  if (problem_->profile_cost(best_->plan) < best_->cost - slack) return false;
  problem_->profile_cost(descent_.scratch());
  return best_->cost <= descent_.exact_scratch_cost() + slack;
}

bool ExactSearch::can_align() {
  if (!problem_->g().sketch || !problem_->h().sketch) return false;
  if (!problem_->objective().marginals.are_fixed()) return false;
  if (!is_low_rank_assigned_) low_rank_.assign(*problem_);
  is_low_rank_assigned_ = true;
  return low_rank_.curvature() >= kLeastCurvature;
}

/// Whether the node term alone forbids nearly every exchange between two entries of the best plan.
/// Labels allow many, however much they weigh. Where features allow few, as in ENZYMES, further
/// starts gain 0.01%.
bool ExactSearch::node_term_decides() {
  constexpr int kDraws = 64;
  const Plan& plan = best_->plan;
  const Grid& cost = problem_->linear();
  Random random(0);
  int allowed = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const auto [i, j, mass] = plan[random.below(std::ssize(plan))];
    const auto [k, l, other_mass] = plan[random.below(std::ssize(plan))];
    const double change = cost[i][l] + cost[k][j] - cost[i][j] - cost[k][l];
    allowed += i != k && j != l && change <= low_rank_.unit() / 6 ? 1 : 0;
  }
  return allowed <= kDraws / 10;
}

void ExactSearch::start_aligned(int rank) {
  low_rank_.write_gradient(alignments_.alignment(rank), descent_.scratch());
  descent_.start_from_scratch_cost(alignments_.column_offsets(rank));
}

bool ExactSearch::is_visited(const Alignment& alignment) const {
  const auto product = [](const Alignment& a, const Alignment& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  return std::ranges::any_of(visited_, [&](const Alignment& other) {
    return product(alignment, other) >
           kVisitedCosine * std::sqrt(product(alignment, alignment) * product(other, other));
  });
}

void ExactSearch::search_aligned(int least_batches, int most_batches, int descents,
                                 Random& random) {
  // The other descents of a small pair are cheap, and vary in details that alignments do not see.
  const bool skips_visited = size() >= SearchOptions::kSketchedSize && descents == kAlignedDescents;
  const double margin = kAlignedMargin * descents / kAlignedDescents * best_->cost;
  alignments_.run(low_rank_, {least_batches, most_batches, kMostParts, margin}, random);
  for (int rank = 0; rank < std::min(descents, alignments_.size()); ++rank) {
    if (skips_visited && is_visited(alignments_.alignment(rank))) continue;
    start_aligned(rank);
    is_descent_at_best_ = false;
    const double reach = (1 + kPolishReach) * best_->cost;
    const bool converged = descent_.race(reach, kLeastCatchUp);
    if (skips_visited) visited_.push_back(low_rank_.alignment_of(descent_.plan()));
    if (descent_.value() > reach || !is_new_fixed_point()) continue;
    is_best_polished_ |= descent_.value() <= best_->cost + descent_.tolerance();
    keep_if_better(converged && local_search_.improve(*problem_, descent_));
  }
}

/// Ends early once so many anchors have led to the best cost so far.
void ExactSearch::search_anchored(int agreements_needed) {
  polish_best();
  const bool has_profiles = options_.reads_profiles(*problem_);
  anchors_.assign(*problem_, has_profiles);
  anchors_.rule_out(best_->plan);
  if (has_profiles && agreements_needed > kAnchors) {
    problem_->profile_cost(descent_.scratch());
    descent_.start_from_scratch_cost();
    finish_start();
  }
  for (int k = 0; k < kAnchors && !anchors_.empty(); ++k) {
    const double before = best_->cost;
    search_from(anchors_.take_best());
    const bool agrees = std::abs(descent_.value() - before) <= 1e-3 * before;
    if (agrees && --agreements_needed == 0) return;
  }
  escape_from_best(kEscapes);
}

void ExactSearch::search_from(Anchor anchor) {
  problem_->anchored_cost(anchor.row, anchor.column, descent_.scratch());
  descent_.start_from_scratch_cost();
  finish_start();
  if (problem_->objective().marginals.kind == Marginals::Kind::free_columns) grow_from(anchor);
}

/// Places the rows one by one, each given those before. With free column weights, rows that look
/// alike from the anchor would otherwise all take the same column.
void ExactSearch::grow_from(Anchor anchor) {
  Grid& cost = descent_.scratch();
  cost.assign(problem_->linear());
  grown_.clear();
  for (int placed = 0; placed < cost.rows(); ++placed) {
    checkpoint();
    const int row = (anchor.row + placed) % cost.rows();
    const auto cheapest = std::min_element(cost[row], cost[row] + cost.columns()) - cost[row];
    const int column = placed == 0 ? anchor.column : static_cast<int>(cheapest);
    grown_.push_back({row, column, problem_->g().weights[row]});
    problem_->add_gradient({&grown_.back(), 1}, cost);
  }
  descent_.start_from_plan(grown_);
  finish_start();
}

/// Better plans often lie near the best one, so start from its gradient with its own entries
/// dearer.
void ExactSearch::escape_from_best(int attempts) {
  for (int attempt = 1; attempt <= attempts; ++attempt) {
    Grid& cost = descent_.scratch();
    cost.assign(problem_->linear());
    problem_->add_gradient(best_->plan, cost);
    for (const PlanEntry& entry : best_->plan) {
      cost[entry.row][entry.column] += attempt * best_->cost / 2;
    }
    descent_.start_from_scratch_cost();
    finish_start();
  }
}

void ExactSearch::finish_start() {
  is_descent_at_best_ = false;
  bool converged = descent_.run();
  if (converged && is_new_fixed_point()) converged = local_search_.improve(*problem_, descent_);
  anchors_.rule_out(descent_.plan());
  keep_if_better(converged);
}

void ExactSearch::polish_best() {
  if (is_best_polished_ || !best_->converged) return;
  if (!is_descent_at_best_) descent_.start_from_plan(best_->plan);
  is_best_polished_ = true;
  if (is_new_fixed_point()) keep_if_better(local_search_.improve(*problem_, descent_));
}

bool ExactSearch::is_new_fixed_point() {
  const bool is_known = std::ranges::any_of(fixed_points_, [&](double value) {
    return std::abs(value - descent_.value()) <= descent_.tolerance();
  });
  if (!is_known) fixed_points_.push_back(descent_.value());
  return !is_known;
}

void ExactSearch::keep_if_better(bool converged) {
  if (descent_.value() >= best_->cost - descent_.tolerance()) return;
  const double cost = descent_.accurate_value();
  if (cost >= best_->cost) return;
  best_->cost = cost;
  best_->plan = descent_.plan();
  best_->converged = converged;
  is_best_polished_ = true;
}

}  // namespace gromov
