#include "gromov/clustering.h"

#include "bindings.h"

namespace gromov::bindings {

void bind_clustering(nb::module_& module) {
  module.def(
      "k_means",
      [](const std::vector<Graph>& graphs, int n_clusters, const FgwOptions& fgw,
         std::optional<Index> size, int n_init, int max_rounds, double tolerance, int n_jobs,
         nb::handle progress) {
        const KMeansOptions options{fgw, size, n_init, max_rounds, tolerance, n_jobs};
        const auto [centroids, labels, cost, rounds, converged] =
            run_interruptibly([&] { return k_means(graphs, n_clusters, options); }, progress);
        return nb::make_tuple(centroids, labels, cost, rounds, converged);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
      nb::arg().none());
  module.def("k_medoids", [](const MatrixRef& distances, int n_clusters, int n_init,
                             std::uint64_t seed, int n_jobs) {
    const auto [medoids, labels, cost] = run_interruptibly([&] {
      return k_medoids(distances, n_clusters, {n_init, seed, n_jobs});
    });
    return nb::make_tuple(medoids, labels, cost);
  });
}

}  // namespace gromov::bindings
