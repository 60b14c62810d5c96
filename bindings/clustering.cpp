#include "gromov/clustering.h"

#include "bindings.h"

namespace gromov::bindings {

void bind_clustering(nb::module_& module) {
  module.def(
      "k_means",
      [](const std::vector<Graph>& graphs, int n_clusters, const FgwOptions& fgw,
         std::optional<Index> size, int n_init, int max_rounds, double tolerance, int n_jobs,
         const ProgressFunction& progress) {
        const KMeansOptions options{.fgw = fgw,
                                    .size = size,
                                    .n_init = n_init,
                                    .max_rounds = max_rounds,
                                    .tolerance = tolerance,
                                    .n_jobs = n_jobs};
        const KMeansResult result =
            run_interruptibly([&] { return k_means(graphs, n_clusters, options); }, progress);
        return std::tuple(result.centroids, result.labels, result.cost, result.rounds,
                          result.converged);
      },
      "graphs"_a, "n_clusters"_a, "fgw"_a, nb::kw_only(), "size"_a.none(), "n_init"_a,
      "max_rounds"_a, "tolerance"_a, "n_jobs"_a, "progress"_a.none());
  module.def(
      "k_medoids",
      [](const MatrixRef& distances, int n_clusters, int n_init, std::uint64_t seed, int n_jobs) {
        const KMedoidsResult result = run_interruptibly([&] {
          return k_medoids(distances, n_clusters,
                           {.n_init = n_init, .seed = seed, .n_jobs = n_jobs});
        });
        return std::tuple(result.medoids, result.labels, result.cost);
      },
      "distances"_a, "n_clusters"_a, nb::kw_only(), "n_init"_a, "seed"_a, "n_jobs"_a);
}

}  // namespace gromov::bindings
