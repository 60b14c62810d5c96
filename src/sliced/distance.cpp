#include "sliced/distance.h"

#include "base/cancellation.h"
#include "base/power_mean.h"

namespace gromov {

double distance_of(const SlicedProblem& problem, double cost) {
  const auto& [x, y, directions, loss, n_jobs] = problem;
  if (cost >= kLeastAccurateCost || x == y) return root(cost, loss.p);
  LineSorter x_sorter(x.size(), x.weighted());
  LineSorter y_sorter(y.size(), y.weighted());
  PowerMean mean(loss.p);
  for (int k = 0; k < directions.count(); ++k) {
    checkpoint();
    const Vector direction = directions[k];
    mean.add(1.0 / directions.count(),
             loss.distance(x.slice(direction, x_sorter), y.slice(direction, y_sorter),
                           loss.offset(x, y, direction)));
  }
  return mean.value();
}

}  // namespace gromov
