#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "base/array_checks.h"
#include "base/cancellation.h"
#include "base/checks.h"
#include "base/parallel.h"
#include "clustering/seeding.h"
#include "gromov/clustering.h"

namespace gromov {
namespace {

/// The least share of the cost that an exchange must save, so that rounding cannot make it cycle.
constexpr double kLeastGain = 1e-12;

struct Nearest {
  int cluster = 0;
  double distance = std::numeric_limits<double>::infinity();
  double second_distance = std::numeric_limits<double>::infinity();
};

void check_distances(const MatrixRef& distances) {
  require(distances.rows() == distances.cols(), "distances must be square, not ", distances.rows(),
          " x ", distances.cols());
  require_finite(distances, "distances");
  for (Index i = 0; i < distances.rows(); ++i) {
    checkpoint();
    require(distances(i, i) == 0, "distances[", i, ", ", i, "] is not 0");
    for (Index k = 0; k < i; ++k) {
      require(distances(i, k) >= 0, "distances[", i, ", ", k, "] is negative");
      require(distances(i, k) == distances(k, i), "distances is not symmetric at [", i, ", ", k,
              "]");
    }
  }
}

/// Returns the cost.
double assign(const MatrixRef& distances, std::span<const int> medoids,
              std::vector<Nearest>& nearest) {
  nearest.assign(distances.rows(), {});
  for (int cluster = 0; cluster < std::ssize(medoids); ++cluster) {
    for (Index item = 0; item < distances.rows(); ++item) {
      const double distance = distances(medoids[cluster], item);
      Nearest& found = nearest[item];
      found.second_distance = std::min(found.second_distance, std::max(found.distance, distance));
      if (distance >= found.distance && item != medoids[cluster]) continue;
      found.cluster = cluster;
      found.distance = distance;
    }
  }
  double cost = 0;
  for (const Nearest& found : nearest) cost += found.distance;
  return cost;
}

/// One pass over the items scores a candidate against all medoids, and a gain is taken at once.
KMedoidsResult exchange_medoids(const MatrixRef& distances, std::vector<int> medoids) {
  const auto count = static_cast<int>(distances.rows());
  std::vector<Nearest> nearest;
  double cost = assign(distances, medoids, nearest);
  std::vector<double> removal_loss;
  for (int candidate = 0, in_vain = 0; in_vain++ < count; candidate = (candidate + 1) % count) {
    checkpoint();
    double gain = 0;
    removal_loss.assign(medoids.size(), 0);
    for (int item = 0; item < count; ++item) {
      const double distance = distances(candidate, item);
      const Nearest& found = nearest[item];
      if (distance < found.distance) {
        gain += found.distance - distance;
      } else {
        removal_loss[found.cluster] += std::min(distance, found.second_distance) - found.distance;
      }
    }
    const auto least = std::ranges::min_element(removal_loss);
    if (!(gain - *least > kLeastGain * cost)) continue;
    medoids[least - removal_loss.begin()] = candidate;
    cost = assign(distances, medoids, nearest);
    in_vain = 0;
  }

  std::ranges::sort(medoids);
  KMedoidsResult result{medoids, {}, assign(distances, medoids, nearest)};
  for (const Nearest& found : nearest) result.labels.push_back(found.cluster);
  return result;
}

}  // namespace

KMedoidsResult k_medoids(const MatrixRef& distances, int n_clusters,
                         const KMedoidsOptions& options) {
  check_distances(distances);
  require_cluster_counts(n_clusters, options.n_init, static_cast<int>(distances.rows()), "items");
  const std::vector<double> weights(distances.rows(), 1);
  std::vector<KMedoidsResult> results(options.n_init);
  Progress progress(options.n_init);
  parallel_for(options.n_init, worker_count(options.n_jobs, options.n_init),
               [&](std::int64_t start, int) {
                 Random random(extend_hash(options.seed, start));
                 const auto costs_to = [&](int center, std::span<double> costs) {
                   std::copy_n(distances.row(center).data(), costs.size(), costs.begin());
                 };
                 results[start] =
                     exchange_medoids(distances, draw_seeds(weights, n_clusters, random, costs_to));
                 progress.advance();
               });
  return std::move(*std::ranges::min_element(results, {}, &KMedoidsResult::cost));
}

}  // namespace gromov
