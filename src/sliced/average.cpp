#include "sliced/average.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/cancellation.h"
#include "base/memory.h"
#include "base/parallel.h"

namespace gromov {
namespace {

/// A thread is worth starting for about this many projected points.
constexpr std::int64_t kPointsPerThread = 20'000;
/// The numbers that a batch of directions may hold, if one direction per thread needs fewer.
constexpr std::int64_t kBatchNumbers = 1 << 20;

/// What one direction leaves behind, until its batch is added to the average.
struct Slice {
  double cost = 0;
  Vector direction;
  Vector x_direction;  ///< The direction as x sees it: rotation * direction.
  Vector x_slopes;
  Vector y_slopes;
  Vector x_direction_gradient;
};

struct Scratch {
  LineSorter x;
  LineSorter y;
};

/// The sum of the points, each times its slope.
Vector combine_points(const Cloud& cloud, const Vector& slopes) {
  Vector sum = Vector::Zero(cloud.dimension());
  for (int i = 0; i < cloud.size(); ++i) {
    for (int axis = 0; axis < sum.size(); ++axis)
      sum[axis] += slopes[i] * cloud.coordinate(i, axis);
  }
  return sum;
}

/// Starts from the slice's `direction`.
void measure(const SlicedProblem& problem, const Matrix& rotation, Gradients gradients,
             Scratch& scratch, Slice& slice) {
  slice.x_direction = slice.direction;
  if (rotation.size() > 0) slice.x_direction = rotation.lazyProduct(slice.direction);
  const Line x = problem.x.slice(slice.x_direction, scratch.x);
  const Line y = problem.y.slice(slice.direction, scratch.y);
  const double offset = problem.loss.offset(problem.x, problem.y, slice.direction);
  if (gradients == Gradients::none) {
    slice.cost = problem.loss.cost(x, y, offset);
    return;
  }
  slice.x_slopes.resize(x.size);
  slice.y_slopes.resize(y.size);
  slice.cost = problem.loss.cost(x, y, offset, {slice.x_slopes.data(), slice.y_slopes.data()});
  if (gradients == Gradients::by_rotation) {
    slice.x_direction_gradient = combine_points(problem.x, slice.x_slopes);
  }
}

/// Adds every slice's `left` times the transpose of its `right`, in order, a block of rows per
/// task.
void add_outer_products(const std::vector<Slice>& batch, Vector Slice::*left, Vector Slice::*right,
                        int workers, Matrix& sum) {
  const Index columns = sum.cols();
  const Index block = std::max<Index>(1, 4096 / columns);
  const Index blocks = (sum.rows() + block - 1) / block;
  parallel_for(blocks, worker_count(workers, blocks), [&](std::int64_t task, int) {
    const Index end = std::min(sum.rows(), (task + 1) * block);
    for (const Slice& slice : batch) {
      const double* factors = (slice.*right).data();
      for (Index i = task * block; i < end; ++i) {
        const double scale = (slice.*left)[i];
        double* row = &sum(i, 0);
        for (Index k = 0; k < columns; ++k) row[k] += scale * factors[k];
      }
    }
  });
}

}  // namespace

SliceAverage average_over_slices(const SlicedProblem& problem, const Matrix& rotation,
                                 Gradients gradients) {
  const Cloud& x = problem.x;
  const Cloud& y = problem.y;
  const std::int64_t count = problem.directions.count();
  const std::int64_t points = std::int64_t{x.size()} + y.size();
  const std::int64_t dimension = std::max(x.dimension(), y.dimension());
  const bool has_slopes = gradients != Gradients::none;
  const int workers =
      worker_count(problem.n_jobs, std::min(count, count * points / kPointsPerThread));
  const std::int64_t numbers_per_slice = (has_slopes ? points : 0) + 3 * dimension + 32;
  const std::int64_t batch_size =
      workers * std::max<std::int64_t>(1, kBatchNumbers / numbers_per_slice / workers);
  const std::int64_t gradient_numbers = gradients == Gradients::by_points ? points * dimension : 0;
  require_memory(LineSorter::kBytesPerPoint * static_cast<double>(workers * points) +
                     8 * static_cast<double>(batch_size * numbers_per_slice + gradient_numbers),
                 "slicing the clouds");

  std::vector<Scratch> scratch;
  scratch.reserve(workers);
  for (int worker = 0; worker < workers; ++worker) {
    scratch.push_back({LineSorter(x.size(), has_slopes || x.weighted()),
                       LineSorter(y.size(), has_slopes || y.weighted())});
  }
  SliceAverage average;
  if (gradients == Gradients::by_points) {
    average.x_gradient.setZero(x.size(), x.dimension());
    average.y_gradient.setZero(y.size(), y.dimension());
  } else if (gradients == Gradients::by_rotation) {
    average.rotation_gradient.setZero(rotation.rows(), rotation.cols());
  }

  Progress progress(count);
  std::vector<Slice> batch;
  for (std::int64_t first = 0; first < count; first += batch_size) {
    checkpoint();
    batch.resize(std::min(batch_size, count - first));
    parallel_for(std::ssize(batch), workers, [&](std::int64_t task, int worker) {
      batch[task].direction = problem.directions[static_cast<int>(first + task)];
      measure(problem, rotation, gradients, scratch[worker], batch[task]);
      progress.advance();
    });
    for (const Slice& slice : batch) average.cost.add(slice.cost);
    if (gradients == Gradients::by_points) {
      add_outer_products(batch, &Slice::x_slopes, &Slice::x_direction, workers, average.x_gradient);
      add_outer_products(batch, &Slice::y_slopes, &Slice::direction, workers, average.y_gradient);
    } else if (gradients == Gradients::by_rotation) {
      add_outer_products(batch, &Slice::x_direction_gradient, &Slice::direction, workers,
                         average.rotation_gradient);
    }
  }
  for (Matrix* sum : {&average.x_gradient, &average.y_gradient, &average.rotation_gradient}) {
    *sum /= static_cast<double>(count);
  }
  return average;
}

}  // namespace gromov
