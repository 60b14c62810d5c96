#include "solve/soft/soft_search.h"

#include <algorithm>
#include <cmath>

#include "solve/exact/exact_search.h"
#include "transport/faint_nodes.h"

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

/// The first descent starts where other libraries' do. Each effort adds a start: the best
/// unregularised plan that it finds. One descent from a saddle can end in any of the minima around
/// it: on 51 samples of SNARE-seq it ended up to 6% above POT's, and with the second start 0.2%.
Solution& SoftSearch::run(Problem& problem, const SearchOptions& search, const Plan& init,
                          ExactSearch& exact_search) {
  best_.trace.restart(search.trace);
  descent_.assign(problem, search);
  descent_.start(init, false);
  keep(descent_.run(search.tolerance));
  best_.trace.add(init.empty() ? "product" : "init", best_.cost, descent_.iterations());
  // Sinkhorn's algorithm uses up its sweeps where the regularization is tiny beside the costs. The
  // unregularised plan is then nearly the result, even of a convex problem or from a given start.
  const bool has_stalled = !best_.converged && descent_.iterations() < search.max_iterations;

  const Marginals marginals = problem.objective().marginals;
  const bool is_penalised = marginals.kind == Marginals::Kind::penalised;
  exact_.iterations = 0;
  const Plan* tried = nullptr;
  for (const Effort effort : {Effort::fast, Effort::balanced, Effort::thorough}) {
    const bool is_enough =
        problem.objective().alpha == 0 || (effort == Effort::fast && !init.empty());
    if (effort > search.effort || (is_enough && !has_stalled)) continue;
    if (tried == nullptr) {
      if (is_penalised) problem.set_marginals({});
      exact_search.run(problem, options_for_start(problem, search), is_penalised ? Plan() : init,
                       exact_);
      problem.set_marginals(marginals);
      best_.trace.add("sparse: ", exact_.trace);
    }
    const Plan& start = exact_.plan_at(options_for_start(problem, search.at(effort)).effort);
    if (tried != nullptr && *tried == start) continue;
    tried = &start;
    try_start(start, search.tolerance);
    best_.trace.add("sparse plan", descent_.value().cost, descent_.iterations());
  }
  if (!marginals.are_fixed()) {
    const bool is_free = is_penalised && std::isfinite(marginals.penalty[0] + marginals.penalty[1]);
    drop_faint_nodes(best_.plan, problem.g().weights, problem.h().weights, is_free);
  }
  best_.iterations = descent_.iterations() + exact_.iterations;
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
