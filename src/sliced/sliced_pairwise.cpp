#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/array_checks.h"
#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "gromov/sliced.h"
#include "kernels/dispatch.h"
#include "kernels/slices.h"
#include "sliced/cloud.h"
#include "sliced/directions.h"
#include "sliced/distance.h"
#include "sliced/line_loss.h"
#include "sliced/running_mean.h"

namespace gromov {
namespace {

constexpr int kWidth = SliceKernels::kPanelWidth;
/// A task compares up to this many clouds with as many others, so that their panels stay cached.
constexpr Index kLargestTile = 8;

using PerDirection = std::array<double, kWidth>;

/// A cloud's sorted projections on up to kWidth directions, one row per rank.
struct Panel {
  std::string name;
  Cloud cloud;
  std::vector<double> values{};
  std::vector<double> weights{};

  void fill(const std::vector<Vector>& directions) {
    values.resize(std::size_t{kWidth} * cloud.size());
    if (cloud.weighted()) weights.resize(values.size());
    LineSorter sorter(cloud.size(), cloud.weighted());
    for (std::size_t lane = 0; lane < directions.size(); ++lane) {
      const Line slice = cloud.slice(directions[lane], sorter);
      for (int rank = 0; rank < slice.size; ++rank) {
        const std::size_t place = std::size_t{kWidth} * rank + lane;
        values[place] = slice[rank];
        if (slice.weights) weights[place] = slice.weights[rank];
      }
    }
  }

  Line line(std::size_t lane) const {
    return {&values[lane], cloud.weighted() ? &weights[lane] : nullptr, nullptr, cloud.size(),
            kWidth};
  }
};

void add_panels(const std::vector<PointCloud>& clouds, const char* name, const char* weights_name,
                const LineLoss& loss, std::vector<Panel>& panels) {
  require(!clouds.empty(), name, " is empty");
  for (std::size_t k = 0; k < clouds.size(); ++k) {
    const std::string label = concatenate(name, "[", k, "]");
    panels.push_back({label, Cloud(clouds[k].points, clouds[k].weights, loss.centred(), label,
                                   concatenate(weights_name, "[", k, "]"))});
    const int dimension = panels.back().cloud.dimension();
    require(loss.centred() || dimension == panels[0].cloud.dimension(), label, " has ", dimension,
            " coordinates, but clouds[0] has ", panels[0].cloud.dimension(),
            "; only sliced Gromov-Wasserstein compares different dimensions");
  }
}

/// Equal weights give every direction the same matching, so the directions can share a vector.
PerDirection compare(const Panel& x, const Panel& y, const std::vector<Vector>& directions,
                     const LineLoss& loss) {
  PerDirection offsets{};
  for (std::size_t lane = 0; lane < directions.size(); ++lane) {
    offsets[lane] = loss.offset(x.cloud, y.cloud, directions[lane]);
  }
  PerDirection costs{};
  const auto& loops = kernels<SliceKernels>();
  if (x.cloud.weighted() || y.cloud.weighted() || (loss.p != 1 && loss.p != 2)) {
    for (std::size_t lane = 0; lane < directions.size(); ++lane) {
      checkpoint();
      costs[lane] = loss.cost(x.line(lane), y.line(lane), offsets[lane]);
    }
  } else if (loss.centred()) {
    loops.panel_gromov_wasserstein(x.values.data(), x.cloud.size(), y.values.data(), y.cloud.size(),
                                   costs.data());
  } else {
    loops.panel_wasserstein(x.values.data(), x.cloud.size(), y.values.data(), y.cloud.size(),
                            offsets.data(), loss.p, costs.data());
  }
  return costs;
}

/// The running means of all pairs, which take in kWidth directions at a time.
class PairMeans {
 public:
  /// Without `others`, the clouds are compared with each other.
  PairMeans(const std::vector<PointCloud>& clouds, const std::vector<PointCloud>* others,
            const SlicedPairwiseOptions& options)
      : loss_{options.method, options.p},
        n_jobs_(options.n_jobs),
        symmetric_(others == nullptr),
        rows_(std::ssize(clouds)),
        columns_(others ? std::ssize(*others) : rows_) {
    add_panels(clouds, "clouds", "weights", loss_, panels_);
    if (others) add_panels(*others, "others", "other_weights", loss_, panels_);
    require_memory(bytes_needed(), "the sliced distance matrix");
    means_.resize(rows_ * columns_);
  }

  int dimension() const {
    int largest = 0;
    for (const Panel& panel : panels_) largest = std::max(largest, panel.cloud.dimension());
    return largest;
  }

  std::int64_t pairs() const { return symmetric_ ? rows_ * (rows_ + 1) / 2 : rows_ * columns_; }

  void add(const std::vector<Vector>& directions, Progress& progress) {
    parallel_for(std::ssize(panels_), worker_count(n_jobs_, std::ssize(panels_)),
                 [&](std::int64_t task, int) { panels_[task].fill(directions); });
    const Index tile = std::clamp<Index>(std::max(rows_, columns_) / 16, 1, kLargestTile);
    const Index across = (columns_ + tile - 1) / tile;
    const Index tiles = across * ((rows_ + tile - 1) / tile);
    parallel_for(tiles, worker_count(n_jobs_, tiles), [&](std::int64_t task, int) {
      const Index top = task / across * tile;
      const Index left = task % across * tile;
      for (Index i = top; i < std::min(top + tile, rows_); ++i) {
        checkpoint();
        for (Index j = symmetric_ ? std::max(left, i) : left; j < std::min(left + tile, columns_);
             ++j) {
          const PerDirection costs = compare(panels_[i], column(j), directions, loss_);
          RunningMean& mean = means_[i * columns_ + j];
          for (std::size_t lane = 0; lane < directions.size(); ++lane) mean.add(costs[lane]);
          progress.advance(std::ssize(directions));
        }
      }
    });
  }

  SlicedPairwiseResult result(const Directions& directions) const {
    SlicedPairwiseResult result{Matrix(rows_, columns_), Matrix(rows_, columns_),
                                Matrix(rows_, columns_)};
    for (Index i = 0; i < rows_; ++i) {
      checkpoint();
      for (Index j = 0; j < columns_; ++j) {
        const RunningMean& mean = means_[symmetric_ && j < i ? j * columns_ + i : i * columns_ + j];
        require(std::isfinite(mean.mean()), panels_[i].name, " and ", column(j).name,
                " are too large: the cost overflows");
        result.cost(i, j) = mean.mean();
        result.distance(i, j) =
            symmetric_ && j < i
                ? result.distance(j, i)
                : distance_of({panels_[i].cloud, column(j).cloud, directions, loss_}, mean.mean());
        result.standard_error(i, j) = mean.standard_error();
      }
    }
    return result;
  }

 private:
  const Panel& column(Index j) const { return panels_[symmetric_ ? j : rows_ + j]; }

  double bytes_needed() const {
    double numbers = 0;
    double largest = 0;
    for (const Panel& panel : panels_) {
      numbers += (panel.cloud.weighted() ? 2.0 : 1.0) * kWidth * panel.cloud.size();
      largest = std::max<double>(largest, panel.cloud.size());
    }
    return numbers * sizeof(double) +
           largest * LineSorter::kBytesPerPoint * worker_count(n_jobs_, std::ssize(panels_)) +
           static_cast<double>(rows_ * columns_) * (sizeof(RunningMean) + 3 * sizeof(double));
  }

  LineLoss loss_;
  int n_jobs_;
  bool symmetric_;
  Index rows_;
  Index columns_;
  std::vector<Panel> panels_;  ///< Of the clouds, then of the others.
  std::vector<RunningMean> means_;
};

SlicedPairwiseResult sliced_matrix(const std::vector<PointCloud>& clouds,
                                   const std::vector<PointCloud>* others,
                                   const SlicedPairwiseOptions& options) {
  require_order(options.p, "p");
  require(options.method == SlicedMethod::wasserstein || options.p == 2,
          "p must be 2 for sliced Gromov-Wasserstein, not ", options.p);
  PairMeans means(clouds, others, options);
  const Directions directions(options.projections, means.dimension(), options.seed);
  Progress progress(means.pairs() * directions.count());
  std::vector<Vector> batch;
  for (int k = 0; k < directions.count(); ++k) {
    batch.push_back(directions[k]);
    if (batch.size() < kWidth && k + 1 < directions.count()) continue;
    checkpoint();
    means.add(batch, progress);
    batch.clear();
  }
  return means.result(directions);
}

}  // namespace

SlicedPairwiseResult sliced_pairwise(const std::vector<PointCloud>& clouds,
                                     const SlicedPairwiseOptions& options) {
  return sliced_matrix(clouds, nullptr, options);
}

SlicedPairwiseResult sliced_pairwise(const std::vector<PointCloud>& clouds,
                                     const std::vector<PointCloud>& others,
                                     const SlicedPairwiseOptions& options) {
  return sliced_matrix(clouds, &others, options);
}

}  // namespace gromov
