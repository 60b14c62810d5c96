#include "solve/soft/soft_search.h"

namespace gromov {

/// Each effort above `fast` adds a start: the best unregularised plan that it finds.
Solution& SoftSearch::run(Problem& problem, const SearchOptions& search, const Plan& init,
                          const ExactSearch& search_exactly) {
  best_.iterations = 0;
  for (const Effort effort : {Effort::fast, Effort::balanced, Effort::thorough}) {
    if (effort > search.effort) break;
    const Solution* exact = effort == Effort::fast ? nullptr : &search_exactly(effort);
    const bool converged = descent_.run(problem, search, exact ? exact->plan : init);
    best_.iterations += descent_.iterations() + (exact ? exact->iterations : 0);
    if (exact && descent_.value() >= best_.cost) continue;
    best_.cost = descent_.value();
    best_.converged = converged;
    descent_.read_plan(best_.plan);
  }
  return best_;
}

}  // namespace gromov
