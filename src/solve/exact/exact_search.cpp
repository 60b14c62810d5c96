#include "solve/exact/exact_search.h"

#include <algorithm>
#include <cmath>

#include "problem/edge_term.h"

namespace gromov {
namespace {

/// If the eigenvectors hold less of the structures than this, as for adjacency matrices and random
/// ones, other starts find plans that alignments miss. Hop counts in networks with hubs stay below
/// kMostHubShare; those in molecules and meshes do not.
constexpr double kLeastShare = 0.6;
constexpr double kMostHubShare = 0.9;
/// The edge term's shares of the cost in the kinds `edges` and `bonded`. Between the two, anchors
/// would double the time for molecules, and gain 0.5%.
constexpr double kEdgesShare = 0.25;
constexpr double kBondedShare = 0.6;
/// A partition's visit to a row takes the square of this many operations.
constexpr int kMostPartitionColumns = 256;

}  // namespace

void ExactSearch::run(Problem& problem, const SearchOptions& options, const Plan& init,
                      Solution& best) {
  Pace pace;
  search_.problem = &problem;
  search_.options = options;
  search_.pace = &pace;
  search_.best = &best;
  search_.refiner.assign(problem, options, pace, best);
  search_.is_aligned = false;
  kind_ = 0;
  best.trace.restart(options.trace);
  for (Plan& plan : best.earlier_plans) plan.clear();

  // By the effort asked for and the stage: the share of the work that is then done.
  constexpr double kDone[3][3] = {{1}, {0.7, 1}, {0.1, 0.15, 1}};
  constexpr int kSteps[] = {15, 50, 1000};
  const auto last = static_cast<int>(options.effort);
  for (int stage = 0; stage <= last; ++stage) {
    const double before = stage == 0 ? HUGE_VAL : best.cost;
    search_.effort = static_cast<Effort>(stage);
    search_.random = Random(search_.effort == Effort::thorough ? options.seed : stage);
    pace.head_for(kDone[last][stage], kSteps[stage]);
    if (stage > 0) best.earlier_plans[stage - 1] = best.plan;
    if (stage == 0 && !init.empty()) {
      search_.descent().start_from_plan(init);
      finish({"init", nullptr}, best);
    }
    for (const schedule::Row& row : schedule::kRows) {
      if (row.effort == search_.effort && (stage > 0 || best.plan.empty())) follow(row, best);
    }
    best.optimal = (stage == 0 || best.cost < before) &&
                   search_.refiner.is_proven_optimal(options.reads_profiles(problem));
    if (best.optimal) break;
  }
  best.iterations = search_.descent().iterations();
}

bool ExactSearch::write_aligned_cost(Problem& problem, const SearchOptions& options, Grid& cost) {
  search_.problem = &problem;
  search_.options = options;
  search_.effort = Effort::fast;
  search_.random = Random(0);
  return (measure_kind() & (schedule::smooth | schedule::rough)) != 0 &&
         write_aligned_gradient(search_, cost);
}

void ExactSearch::follow(const schedule::Row& row, Solution& best) {
  const int size = search_.size();
  if (size < row.least_size || size > row.most_size || !is_of(row.kinds)) return;
  for (int attempt = 0; attempt < row.attempts; ++attempt) {
    if (search_.refiner.agreeing() >= row.agreeing) return;
    if (row.start->begin(search_, attempt)) {
      finish(*row.start, best);
    } else if (attempt == 0 && !best.plan.empty()) {  // Finding nothing new takes time too.
      best.trace.add(row.start->name, best.cost, search_.descent().iterations());
    }
  }
}

void ExactSearch::finish(const Start& start, Solution& best) {
  (search_.refiner.*(best.plan.empty() ? &Refiner::finish_first : start.finish))();
  const Descent& descent = search_.descent();
  best.trace.add(start.name, std::max(descent.value(), best.cost), descent.iterations());
}

/// Adds to the problem's own kind what the best plan so far shows.
bool ExactSearch::is_of(unsigned kinds) {
  using enum schedule::Kind;
  if (kinds == any) return true;
  const Solution& best = *search_.best;
  if (kind_ == 0) kind_ = measure_kind();
  if (best.plan.empty()) return (kinds & kind_) != 0;
  // Less than a fifth of the two structures' variance is unmatched.
  const bool is_close = best.cost < search_.low_rank.unit() / 10;
  if ((kind_ & network) != 0 && is_close && search_.low_rank.is_large()) kind_ ^= network | copies;
  if ((kind_ & steep) != 0 && (kind_ & settled) != 0)
    kind_ ^= node_term_decides() ? steep : settled;
  if ((kind_ & smooth) != 0 && (kind_ & settled) != 0)
    kind_ ^= !is_close && node_term_decides() && !has_far_rivals() ? smooth : settled;
  if ((kinds & kind_) != 0) return true;
  const EdgeTerm* term = search_.problem->edge_term();
  if ((kinds & (edges | bonded)) == 0 || term == nullptr) return false;
  return term->value(best.plan) > ((kinds & edges) != 0 ? kEdgesShare : kBondedShare) * best.cost;
}

unsigned ExactSearch::measure_kind() {
  using enum schedule::Kind;
  const PreparedGraph& g = search_.problem->g();
  const PreparedGraph& h = search_.problem->h();
  const Objective& objective = search_.problem->objective();
  const bool are_merged = g.sketch && h.sketch && g.sketch->is_smooth() && h.sketch->is_smooth();
  if (objective.marginals.kind == Marginals::Kind::free_columns) {
    const bool are_few = 4 * h.size() <= g.size() && h.size() <= kMostPartitionColumns;
    if (are_few && objective.alpha > 0 && objective.structure.is_factored()) return parts;
    // A motif would lie within a few of the columns' parts.
    return are_merged && h.size() < 4 * g.size() ? merged : relaxed;
  }
  if (!objective.marginals.are_fixed() || !objective.structure.compares_differences()) {
    return are_merged ? merged : other;
  }
  if (!g.sketch || !h.sketch) return other;
  search_.low_rank.assign(*search_.problem);
  const double share = search_.low_rank.share();
  // Among small graphs, hop counts are no network: their alignments do as well.
  const bool is_small = search_.size() < SearchOptions::kSketchedSize;
  const bool is_linked = share < (is_small ? kLeastShare : kMostHubShare) &&
                         search_.links[0].assign(g) && search_.links[1].assign(h);
  if (is_linked && share < kLeastShare) return network;
  unsigned kind = share < kLeastShare ? rough : smooth;
  if (search_.low_rank.is_steep()) kind = steep;
  // The first plan will tell which of the two it is.
  if (kind == steep || (kind == smooth && is_small && objective.node.compares_features()))
    kind |= settled;
  return is_linked ? kind | hubs : kind;
}

/// Whether the node term alone forbids nearly every exchange between two entries of the best plan.
/// Labels allow many, however much they weigh. Where features allow few, as in ENZYMES and BZR,
/// further starts gain 0.1% or less.
bool ExactSearch::node_term_decides() const {
  constexpr int kDraws = 64;
  const Plan& plan = search_.best->plan;
  Random random(0);
  int allowed = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const PlanEntry& first = plan[random.below(std::ssize(plan))];
    allowed += node_term_allows(first, plan[random.below(std::ssize(plan))]) ? 1 : 0;
  }
  return allowed <= kDraws / 10;
}

/// Whether it allows over a fifth of the entries an exchange with a distant one. Features then
/// repeat, as in a symmetric shape, and only a search tells which part is which.
bool ExactSearch::has_far_rivals() const {
  const Plan& plan = search_.best->plan;
  const PreparedGraph& g = search_.problem->g();
  std::size_t rivalled = 0;
  for (std::size_t k = 0; k < plan.size(); k += 2) {
    const PlanEntry& own = plan[k];
    const auto is_far_rival = [&](const PlanEntry& other) {
      return node_term_allows(own, other) && g.structure[own.row][other.row] > g.means[0][own.row];
    };
    rivalled += std::ranges::any_of(plan, is_far_rival) ? 2 : 0;
    if (5 * rivalled > plan.size()) return true;
  }
  return false;
}

bool ExactSearch::node_term_allows(const PlanEntry& a, const PlanEntry& b) const {
  const Grid& cost = search_.problem->linear();
  const double change =
      cost[a.row][b.column] + cost[b.row][a.column] - cost[a.row][a.column] - cost[b.row][b.column];
  return change <= search_.low_rank.unit() / 6 && a.row != b.row && a.column != b.column;
}

}  // namespace gromov
