#include "solve/soft/soft_search.h"

#include <algorithm>

#include "solve/exact/exact_search.h"

namespace gromov {
namespace {

/// A further start is followed this far before it is compared with the best plan.
constexpr double kTrialTolerance = 1e-4;
/// The entropy blurs what an unregularised start would gain by smaller steps than this.
constexpr double kStartTolerance = 1e-2;

SearchOptions options_for_start(const Problem& problem, SearchOptions search) {
  const int size = std::min(problem.g().size(), problem.h().size());
  if (problem.objective().regularization == 0 || size < SearchOptions::kSketchedSize) return search;
  search.tolerance = std::max(search.tolerance.value_or(0), kStartTolerance);
  // With sketches, even the first descent starts from the best of many alignments.
  const bool is_sketched = problem.g().sketch && problem.h().sketch;
  return is_sketched && search.effort == Effort::balanced ? search.at(Effort::fast) : search;
}

}  // namespace

/// Each effort above `fast` adds a start: the best unregularised plan that it finds.
Solution& SoftSearch::run(Problem& problem, const SearchOptions& search, const Plan& init,
                          ExactSearch& exact_search) {
  descent_.assign(problem, search);
  descent_.start(init, false);
  keep(descent_.run(search.tolerance));

  const Marginals marginals = problem.objective().marginals;
  const bool is_penalised = marginals.kind == Marginals::Kind::penalised;
  const Plan none;
  std::int64_t exact_iterations = 0;
  for (const Effort effort : {Effort::balanced, Effort::thorough}) {
    if (effort > search.effort || problem.objective().alpha == 0) break;
    if (is_penalised) problem.set_marginals({});
    exact_search.run(problem, options_for_start(problem, search.at(effort)),
                     is_penalised ? none : init, exact_);
    problem.set_marginals(marginals);
    exact_iterations += exact_.iterations;
    try_start(exact_.plan, search.tolerance);
  }
  best_.iterations = descent_.iterations() + exact_iterations;
  return best_;
}

/// A plan takes the best one's place only if neither its objective nor its cost is worse.
void SoftSearch::try_start(const Plan& start, std::optional<double> tolerance) {
  const auto is_better = [&] {
    return descent_.value().objective < best_objective_ - 1e-9 * best_.cost;
  };
  descent_.start(start, true);
  const bool needs_trial = tolerance.value_or(0) < kTrialTolerance;
  SoftDescent::Ending ending =
      descent_.run(needs_trial ? kTrialTolerance : tolerance, best_objective_);
  if (ending == SoftDescent::Ending::outdone || !is_better()) return;
  if (needs_trial) ending = descent_.run(tolerance);
  if (is_better() && descent_.value().cost <= best_.cost) keep(ending);
}

void SoftSearch::keep(SoftDescent::Ending ending) {
  best_objective_ = descent_.value().objective;
  best_.cost = descent_.value().cost;
  best_.converged = ending == SoftDescent::Ending::converged;
  best_.optimal = false;
  descent_.read_plan(best_.plan);
}

}  // namespace gromov
