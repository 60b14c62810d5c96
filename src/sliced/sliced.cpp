#include "gromov/sliced.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/array_checks.h"
#include "base/checks.h"
#include "sliced/average.h"
#include "sliced/distance.h"
#include "sliced/rotation_search.h"

namespace gromov {
namespace {

template <class Options>
Gradients wanted_gradients(const Options& options) {
  if (options.weight_gradients) return Gradients::by_points_and_weights;
  return options.gradients ? Gradients::by_points : Gradients::none;
}

SlicedResult evaluate(const SlicedProblem& problem, Matrix rotation, Gradients gradients) {
  SliceAverage average = average_over_slices(problem, rotation, gradients);
  const double cost = average.cost.mean();
  require(std::isfinite(cost), "x and y are too large: the cost overflows");
  return {.cost = cost,
          .distance = rotation.size() > 0 ? std::sqrt(cost) : distance_of(problem, cost),
          .standard_error = average.cost.standard_error(),
          .x_gradient = std::move(average.x_gradient),
          .y_gradient = std::move(average.y_gradient),
          .a_gradient = std::move(average.a_gradient),
          .b_gradient = std::move(average.b_gradient),
          .rotation = std::move(rotation)};
}

/// x has no more coordinates than y.
SlicedResult embed_and_evaluate(const Cloud& x, const Cloud& y, const SlicedGwOptions& options) {
  const SlicedProblem problem{x, y, Directions(options.projections, y.dimension(), options.seed),
                              LineLoss{SlicedMethod::gromov_wasserstein}, options.n_jobs};
  if (!options.rotation_invariant) return evaluate(problem, Matrix(), wanted_gradients(options));
  // At a minimum the rotation's own change does not move the cost, so the gradients hold it fixed.
  FoundRotation best = search_rotations(problem, options.max_iterations, options.seed);
  SlicedResult result = evaluate(problem, std::move(best.rotation), wanted_gradients(options));
  result.converged = best.converged;
  return result;
}

/// The result for the points that were multiplied by `factor` to give this one.
SlicedResult demagnified(SlicedResult result, double factor) {
  const auto shrink = [&](auto& value, int power) {
    for (int k = 0; k < power; ++k) value /= factor;
  };
  shrink(result.cost, 4);
  shrink(result.distance, 2);
  shrink(result.standard_error, 4);
  for (Matrix* gradient : {&result.x_gradient, &result.y_gradient}) shrink(*gradient, 3);
  for (Vector* gradient : {&result.a_gradient, &result.b_gradient}) shrink(*gradient, 4);
  return result;
}

}  // namespace

SlicedResult sliced_wasserstein(const MatrixRef& x, const MatrixRef& y, const VectorRef& a,
                                const VectorRef& b, const SlicedWassersteinOptions& options) {
  require_order(options.p, "p");
  const Cloud from(x, a, false, "x", "a");
  const Cloud to(y, b, false, "y", "b");
  require(x.cols() == y.cols(), "x has ", x.cols(), " coordinates, but y has ", y.cols(),
          "; only sliced Gromov-Wasserstein compares different dimensions");
  const SlicedProblem problem{from, to,
                              Directions(options.projections, to.dimension(), options.seed),
                              LineLoss{SlicedMethod::wasserstein, options.p}, options.n_jobs};
  return evaluate(problem, Matrix(), wanted_gradients(options));
}

SlicedResult sliced_gromov_wasserstein(const MatrixRef& x, const MatrixRef& y, const VectorRef& a,
                                       const VectorRef& b, const SlicedGwOptions& options) {
  require(options.max_iterations > 0, "max_iterations must be positive, not ",
          options.max_iterations);
  const Cloud from(x, a, true, "x", "a");
  const Cloud to(y, b, true, "y", "b");
  if (const double factor = magnification(std::max(from.largest(), to.largest())); factor != 1) {
    return demagnified(sliced_gromov_wasserstein(factor * x, factor * y, a, b, options), factor);
  }
  const bool swapped = options.rotation_invariant ? is_smaller(to, from) : y.cols() < x.cols();
  if (!swapped) return embed_and_evaluate(from, to, options);
  SlicedResult result = embed_and_evaluate(to, from, options);
  result.x_gradient.swap(result.y_gradient);
  result.a_gradient.swap(result.b_gradient);
  result.rotation.transposeInPlace();
  return result;
}

}  // namespace gromov
