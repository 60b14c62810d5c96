#include "solve/exact/exact_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/cancellation.h"
#include "problem/edge_term.h"

// The figures in the comments are mean excesses over the best known costs, on other samples than
// those of benchmarks/search.py.

namespace gromov {
namespace {

/// If the eigenvectors hold less of the structures than this, as for adjacency matrices and random
/// ones, other starts find plans that alignments miss. Hop counts in networks with hubs stay below
/// kMostNetworkShare; those in molecules and meshes do not.
constexpr double kLeastShare = 0.6;
constexpr double kMostNetworkShare = 0.9;

/// Coarse copies have at most this many parts, which keeps a batch within 8 MiB. Above
/// kSearchedOnceSize nodes the first search has come near that limit, and is not repeated.
constexpr int kMostParts = 512;
constexpr int kSearchedOnceSize = 600;

/// The descents from alignments, and how far above the best one those may lie, as a share of the
/// cost. For 100 Gaussian points, a third descent gains 0.4%.
constexpr int kAlignedDescents = 3;
constexpr double kAlignedMargin = 0.07;
/// An alignment whose cosine with a visited one is above this leads to the same plan again.
constexpr double kVisitedCosine = 0.998;

/// Networks of 1,000 nodes with a quarter of their edges changed end within 8% of the true map's
/// cost after 30 rounds, and within 1% after 60.
constexpr int kShortAnnealing = 30;
constexpr int kLongAnnealing = 70;
/// A partition of 1,000 nodes into 42 parts varies by 0.3% between runs, and by no more between 50
/// and 200 sweeps. So several short runs serve better than a long one.
constexpr int kPartitionSweeps = 50;
constexpr int kPartitionRuns = 3;
/// Above this many rows an annealed start is so much better than anchors that they are left out.
constexpr int kAnchoredSize = 200;

/// Molecules whose labels dominate end 0.3% above if one anchor that agrees with the best ends the
/// search, 0.1% with two, and 0.05% with all of them.
constexpr int kAnchors = 4;
constexpr int kAgreeingAnchors = 2;
constexpr int kAllAnchors = kAnchors + 1;
constexpr int kEscapes = 2;

/// `thorough` has ten to twenty times the work of `balanced`.
constexpr int kThoroughAlignedRounds = 4;
constexpr int kThoroughAnnealings = 12;
constexpr int kThoroughAnchors = 48;

}  // namespace

void ExactSearch::run(Problem& problem, const SearchOptions& options, const Plan& init,
                      Solution& best) {
  Pace pace;
  problem_ = &problem;
  options_ = options;
  pace_ = &pace;
  best_ = &best;
  refiner_.assign(problem, options, pace, best);
  is_sketched_ = is_network_ = std::nullopt;
  is_first_aligned_ = false;
  visited_.clear();
  for (Plan& plan : best.earlier_plans) plan.clear();
  const auto is_proven = [&] {
    return refiner_.is_proven_optimal(options.reads_profiles(problem));
  };

  constexpr double kFirstShares[] = {1, 0.7, 0.1};
  pace.head_for(kFirstShares[static_cast<int>(options.effort)], 15);
  start_first(init);
  refiner_.finish_first();
  best.optimal = is_proven();
  if (!best.optimal && options.effort != Effort::fast) {
    const double before = best.cost;
    best.earlier_plans[0] = best.plan;
    pace.head_for(options.effort == Effort::balanced ? 1 : 0.15, 50);
    search_widely();
    if (edge_term_decides()) search_anchored(kAllAnchors);
    best.optimal = best.cost < before && is_proven();
  }
  if (!best.optimal && options.effort == Effort::thorough) {
    best.earlier_plans[1] = best.plan;
    pace.head_for(1, 20 * kThoroughAnchors);
    search_thoroughly();
    best.optimal = is_proven();
  }
  best.iterations = descent().iterations();
}

void ExactSearch::start_first(const Plan& init) {
  if (!init.empty()) return descent().start_from_plan(init);
  Random random(0);
  if (problem_->g().size() >= SearchOptions::kSketchedSize &&
      PartitionAnnealing::suits(*problem_)) {
    return descent().start_from_plan(partitions_.run(*problem_, kPartitionSweeps, random));
  }
  if (size() < SearchOptions::kSketchedSize) return descent().start_from_product();
  if (is_high_rank() && is_network()) return start_annealed(kShortAnnealing, random);
  if (can_align()) {
    // The search grows with the descent's cost, and stays a fraction of it.
    const int batches = std::clamp(size() / 60, 1, 16);
    const int parts = std::min(size() / 2, kMostParts);
    alignments_.run(low_rank_, {(batches + 3) / 4, batches, parts, HUGE_VAL}, random);
    is_first_aligned_ = alignments_.size() > 0;
  }
  if (is_first_aligned_) return start_aligned(0);
  descent().start_from_product();
}

void ExactSearch::search_widely() {
  if (is_first_aligned_) visited_.push_back(low_rank_.alignment_of(best_->plan));
  Random random(1);
  const bool is_large = problem_->g().size() > kAnchoredSize;
  if (PartitionAnnealing::suits(*problem_)) {
    for (int run = 0; run < kPartitionRuns; ++run) {
      descent().start_from_plan(partitions_.run(*problem_, kPartitionSweeps, random));
      refiner_.finish_if_promising();
    }
    if (is_large) return refiner_.polish_best();
  }
  if (is_network()) {
    start_annealed(kLongAnnealing, random);
    refiner_.finish_if_promising();
    if (is_large && is_high_rank()) {
      refiner_.polish_best();
      if (are_near_copies()) return;
      // Where one plain descent beats the annealing, the other starts are likely to as well.
      const double annealed = best_->cost;
      descent().start_from_product();
      refiner_.finish();
      if (best_->cost == annealed) return;
    }
  }
  if (!is_sketched()) return search_anchored(kAllAnchors);
  if (!can_align()) {
    return node_term_decides() ? refiner_.polish_best() : search_anchored(kAgreeingAnchors);
  }

  if (size() <= kSearchedOnceSize || !is_first_aligned_) {
    search_aligned(1, std::clamp(size() / 25, 4, 24), kAlignedDescents, random);
  }
  if (low_rank_.is_large() && alignments_.mirror_best()) {
    start_aligned(0);
    refiner_.finish_if_promising();
  }
  refiner_.polish_best();
  if (size() <= kSearchedOnceSize && is_high_rank()) return search_anchored(kAllAnchors);
  // Where node data pull the plan about, its details matter more than its alignment, and the plain
  // start often ends lower.
  if (is_first_aligned_ && problem_->objective().node.kind != NodeCost::none &&
      size() <= kSearchedOnceSize) {
    descent().start_from_product();
    refiner_.finish_if_promising();
    refiner_.escape_from_best(1);
  }
  // Where the starts disagree, an escape takes molecules from 0.18% above to 0.15%.
  if (size() < SearchOptions::kSketchedSize && alignments_.size() > 1) refiner_.escape_from_best(1);
}

void ExactSearch::search_thoroughly() {
  Random random(options_.seed);
  const bool is_partition = PartitionAnnealing::suits(*problem_);
  for (int run = 0; run < kThoroughAnnealings && (is_partition || is_network()); ++run) {
    if (is_partition) {
      descent().start_from_plan(partitions_.run(*problem_, 2 * kPartitionSweeps, random));
    } else {
      start_annealed(kLongAnnealing, random);
    }
    refiner_.finish_if_promising();
  }
  const bool is_annealed = is_partition || (is_high_rank() && is_network() && are_near_copies());
  if (problem_->g().size() > kAnchoredSize && is_annealed) return;

  if (can_align()) {
    for (int round = 0; round < kThoroughAlignedRounds; ++round) {
      search_aligned(4, 8, 2 * kAlignedDescents, random);
    }
    refiner_.escape_from_best(kEscapes);
  }
  for (int round = 0; round < kThoroughAnchors / (can_align() ? 2 : 1); ++round) {
    const double before = best_->cost;
    const int row = random.below(problem_->g().size());
    search_from({row, random.below(problem_->h().size())});
    if (best_->cost < before) refiner_.escape_from_best(kEscapes);
  }
}

bool ExactSearch::is_sketched() {
  if (!is_sketched_) {
    is_sketched_ =
        problem_->g().sketch && problem_->h().sketch && problem_->objective().marginals.are_fixed();
    if (*is_sketched_) low_rank_.assign(*problem_);
  }
  return *is_sketched_;
}

bool ExactSearch::is_high_rank() { return is_sketched() && low_rank_.share() < kLeastShare; }

bool ExactSearch::is_network() {
  if (!is_network_) {
    // Among small graphs, hop counts are no network: their alignments and anchors do as well.
    const bool is_small = size() < SearchOptions::kSketchedSize;
    is_network_ = is_sketched() &&
                  low_rank_.share() < (is_small ? kLeastShare : kMostNetworkShare) &&
                  networks_.assign(*problem_);
  }
  return *is_network_;
}

/// Whether the best plan leaves less than a fifth of the two structures' variance unmatched.
/// Annealing finds such plans best. Between unrelated networks, other starts can end 12% lower.
bool ExactSearch::are_near_copies() const { return best_->cost < low_rank_.unit() / 10; }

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

/// Alignments and annealing read only the structures, but anchors see the edge data too.
bool ExactSearch::edge_term_decides() {
  const EdgeTerm* edges = problem_->edge_term();
  return edges != nullptr && is_sketched() && edges->value(best_->plan) > best_->cost / 4;
}

void ExactSearch::start_aligned(int rank) {
  low_rank_.write_gradient(alignments_.alignment(rank), descent().scratch());
  descent().start_from_scratch_cost(alignments_.column_offsets(rank));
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
  // Descents into one basin end in different details, which pays only where they are cheap.
  const bool skips_visited = size() >= SearchOptions::kSketchedSize && descents == kAlignedDescents;
  const double margin = kAlignedMargin * descents / kAlignedDescents * best_->cost;
  alignments_.run(low_rank_, {least_batches, most_batches, kMostParts, margin}, random);
  for (int rank = 0; rank < std::min(descents, alignments_.size()); ++rank) {
    if (skips_visited && is_visited(alignments_.alignment(rank))) continue;
    start_aligned(rank);
    refiner_.finish_if_promising();
    if (skips_visited) visited_.push_back(low_rank_.alignment_of(descent().plan()));
  }
}

void ExactSearch::start_annealed(int rounds, Random& random) {
  networks_.run(rounds, random, *pace_, descent().scratch());
  descent().start_from_scratch_cost();
}

/// Ends early once so many anchors have led to the best cost so far.
void ExactSearch::search_anchored(int agreements_needed) {
  refiner_.polish_best();
  const bool reads_profiles = options_.reads_profiles(*problem_);
  anchors_.assign(*problem_, reads_profiles);
  anchors_.rule_out(best_->plan);
  if (reads_profiles && agreements_needed == kAllAnchors) {
    problem_->profile_cost(descent().scratch());
    descent().start_from_scratch_cost();
    refiner_.finish();
    anchors_.rule_out(descent().plan());
  }
  for (int k = 0; k < kAnchors && !anchors_.empty(); ++k) {
    const double before = best_->cost;
    search_from(anchors_.take_best());
    anchors_.rule_out(descent().plan());
    const bool agrees = std::abs(descent().value() - before) <= 1e-3 * before;
    if (agrees && --agreements_needed == 0) return;
  }
  refiner_.escape_from_best(kEscapes);
}

void ExactSearch::search_from(Anchor anchor) {
  problem_->anchored_cost(anchor.row, anchor.column, descent().scratch());
  descent().start_from_scratch_cost();
  refiner_.finish();
  if (problem_->objective().marginals.kind == Marginals::Kind::free_columns) grow_from(anchor);
}

/// Places the rows one by one, each given those before. With free column weights, rows that look
/// alike from the anchor would otherwise all take the same column.
void ExactSearch::grow_from(Anchor anchor) {
  Grid& cost = descent().scratch();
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
  descent().start_from_plan(grown_);
  refiner_.finish();
}

}  // namespace gromov
