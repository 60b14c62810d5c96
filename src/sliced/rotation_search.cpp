#include "sliced/rotation_search.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "sliced/rotation_starts.h"

namespace gromov {
namespace {

/// The starts are explored on a sketch of the problem, of at most this size.
constexpr int kSketchPoints = 1000;
constexpr int kSketchDirections = 100;
constexpr double kSketchTolerance = 1e-3;
/// This many of the best results then descend on the whole problem.
constexpr int kFinalists = 3;
constexpr double kTolerance = 1e-7;
/// A cost below this, in units of the radius to the fourth power, is a perfect fit.
constexpr double kNegligible = 1e-22;
/// Rotations that are closer than this lie in one basin.
constexpr double kSameBasin = 0.05;
/// At most this many matrices of the rotation's size exist at once.
constexpr double kLiveMatrices = 64;

double squared_radius(const Cloud& cloud, int point) {
  double sum = 0;
  for (int axis = 0; axis < cloud.dimension(); ++axis) {
    sum += cloud.coordinate(point, axis) * cloud.coordinate(point, axis);
  }
  return sum;
}

/// The mean of |point|^order, for an order of 2 or 4.
double radial_moment(const Cloud& cloud, int order) {
  checkpoint();
  double sum = 0;
  for (int i = 0; i < cloud.size(); ++i) {
    const double square = squared_radius(cloud, i);
    sum += cloud.weight(i) * square * (order == 4 ? square : 1);
  }
  return sum;
}

/// Points to the side on which the cloud has its longer tail.
Vector skew(const Cloud& cloud) {
  checkpoint();
  Vector sum = Vector::Zero(cloud.dimension());
  for (int i = 0; i < cloud.size(); ++i) {
    const double weight = cloud.weight(i) * squared_radius(cloud, i);
    for (int axis = 0; axis < sum.size(); ++axis) sum[axis] += weight * cloud.coordinate(i, axis);
  }
  return sum;
}

/// The cloud itself if it is small. Else the points at evenly spaced quantiles of the radius, which
/// are the same ones however the cloud is turned or ordered.
PointCloud sketch(const Cloud& cloud) {
  const int size = std::min(cloud.size(), kSketchPoints);
  PointCloud sample{Matrix(size, cloud.dimension()), Vector::Ones(size)};
  const auto take = [&](int row, int point) {
    for (int axis = 0; axis < cloud.dimension(); ++axis) {
      sample.points(row, axis) = cloud.coordinate(point, axis);
    }
  };
  if (size == cloud.size()) {
    for (int i = 0; i < size; ++i) {
      take(i, i);
      sample.weights[i] = cloud.weight(i);
    }
    return sample;
  }
  Sorter by_radius(cloud.size(), true);
  for (int i = 0; i < cloud.size(); ++i) by_radius.values()[i] = squared_radius(cloud, i);
  by_radius.sort(cloud.size());
  double covered = 0;
  for (int row = 0, rank = 0; row < size; ++row) {
    while (covered < (row + 0.5) / size) covered += cloud.weight(by_radius.order()[rank++]);
    take(row, by_radius.order()[rank - 1]);
  }
  return sample;
}

/// The problem's cost in multiples of `unit`, which keeps the descent's products in range.
RotationCost scaled_cost(const SlicedProblem& problem, double unit) {
  return [&problem, unit](const Matrix& rotation, Matrix& gradient) {
    const SliceAverage average = average_over_slices(problem, rotation, Gradients::by_rotation);
    gradient = average.rotation_gradient / unit;
    return average.cost.mean() / unit;
  };
}

/// Rotations with their costs on the whole problem, best first, and one per basin.
class Candidates {
 public:
  Candidates(const SlicedProblem& problem, double unit) : problem_(problem), unit_(unit) {}

  void add(const Matrix& rotation) {
    const double cost =
        average_over_slices(problem_, rotation, Gradients::none).cost.mean() / unit_;
    const auto same_basin = [&](const FoundRotation& known) {
      return is_near(known.rotation, rotation);
    };
    const auto no_worse = [&](const FoundRotation& known) { return known.cost <= cost; };
    const auto place = std::partition_point(ranked_.begin(), ranked_.end(), no_worse);
    if (std::any_of(ranked_.begin(), place, same_basin)) return;
    const auto added = ranked_.insert(place, {rotation, cost});
    ranked_.erase(std::remove_if(added + 1, ranked_.end(), same_basin), ranked_.end());
  }

  const std::vector<FoundRotation>& ranked() const { return ranked_; }

 private:
  /// A rotation and its negative have the same cost.
  static bool is_near(const Matrix& a, const Matrix& b) {
    return std::min((a - b).norm(), (a + b).norm()) < kSameBasin;
  }

  const SlicedProblem& problem_;
  double unit_;
  std::vector<FoundRotation> ranked_;
};

FoundRotation best_descent(const SlicedProblem& problem, int max_iterations, std::uint64_t seed) {
  const double dimension = problem.y.dimension();
  require_memory(kLiveMatrices * sizeof(double) * dimension * dimension,
                 "the search for a rotation");
  const Matrix identity = Matrix::Identity(problem.x.dimension(), problem.y.dimension());
  const double variance = radial_moment(problem.x, 2) + radial_moment(problem.y, 2);
  const double unit = variance * variance;
  require(std::isfinite(unit), "x and y are too large: the cost overflows");
  if (unit == 0) return {identity};

  const Progress uncounted(0);  // Hides the count of each evaluation: their number is not known.
  RotationStarts starts = rotation_starts(problem.x, problem.y, std::sqrt(variance), seed);
  starts.aligned.push_back(identity);
  Candidates candidates(problem, unit);
  for (const Matrix& start : starts.aligned) candidates.add(start);
  if (candidates.ranked().front().cost <= kNegligible) return candidates.ranked().front();

  const PointCloud x_sample = sketch(problem.x);
  const PointCloud y_sample = sketch(problem.y);
  const Cloud x(x_sample.points, x_sample.weights, true, "x", "a");
  const Cloud y(y_sample.points, y_sample.weights, true, "y", "b");
  const SlicedProblem sketched{x, y, problem.directions.thinned(kSketchDirections), problem.loss,
                               problem.n_jobs};
  const RotationCost sketched_cost = scaled_cost(sketched, unit);
  for (const auto* group : {&starts.aligned, &starts.scattered}) {
    for (const Matrix& start : *group) {
      candidates.add(
          descend(sketched_cost, start, {max_iterations, kSketchTolerance, kNegligible}).rotation);
    }
  }

  const std::vector<FoundRotation>& ranked = candidates.ranked();
  FoundRotation best;
  for (int k = 0; k < kFinalists && k < std::ssize(ranked); ++k) {
    FoundRotation found = descend(scaled_cost(problem, unit), ranked[k].rotation,
                                  {max_iterations, kTolerance, kNegligible});
    if (k == 0 || found.cost < best.cost) best = std::move(found);
    if (best.cost <= kNegligible) break;
  }
  return best;
}

}  // namespace

// Not the second moment: clouds that were scaled to one size would tie in it.
bool is_smaller(const Cloud& x, const Cloud& y) {
  if (x.dimension() != y.dimension()) return x.dimension() < y.dimension();
  return radial_moment(x, 4) < radial_moment(y, 4);
}

FoundRotation search_rotations(const SlicedProblem& problem, int max_iterations,
                               std::uint64_t seed) {
  FoundRotation best = best_descent(problem, max_iterations, seed);
  // The negative has the same cost. Of the two, take the one that lays tail on tail.
  if (skew(problem.x).dot(best.rotation.lazyProduct(skew(problem.y))) < 0) best.rotation *= -1;
  return best;
}

}  // namespace gromov
