#include "solve/starts/start.h"

namespace gromov {
namespace {

bool begin_at_product(Search& search, int /*attempt*/) {
  search.descent().start_from_product();
  return true;
}

/// The plan that gives the lower bound.
bool begin_at_profiles(Search& search, int /*attempt*/) {
  if (!search.options.reads_profiles(*search.problem)) return false;
  search.problem->profile_cost(search.descent().scratch());
  search.descent().start_from_scratch_cost();
  return true;
}

bool begin_at_best(Search& search, int /*attempt*/) { return search.refiner.return_to_best(); }

/// The best plan's gradient, with the plan's own entries dearer at each attempt.
bool begin_near_best(Search& search, int attempt) {
  Grid& cost = search.descent().scratch();
  cost.assign(search.problem->linear());
  search.problem->add_gradient(search.best->plan, cost);
  for (const PlanEntry& entry : search.best->plan) {
    cost[entry.row][entry.column] += (attempt + 1) * search.best->cost / 2;
  }
  search.descent().start_from_scratch_cost();
  return true;
}

}  // namespace

const Start kProduct{"product", begin_at_product};
const Start kProfiles{"profiles", begin_at_profiles};
const Start kLocalSearch{"local search", begin_at_best, &Refiner::polish};
const Start kEscape{"escape", begin_near_best};

}  // namespace gromov
