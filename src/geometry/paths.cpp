#include <algorithm>
#include <numeric>

#include "base/infinity.h"
#include "geometry/geometry.h"
#include "graph/diameter.h"
#include "graph/shortest_paths.h"

namespace gromov {
namespace {

class PathGeometry final : public Geometry {
 public:
  PathGeometry(Index size, EdgeList list, Threads threads)
      : Geometry(size, list.options.directed, threads), list_(std::move(list)) {
    const int workers = std::min(threads.count(), kRowBatch);
    searches_[0].assign(workers, PathSearch(size, list_));
    if (is_directed()) searches_[1].assign(workers, PathSearch(size, reversed(list_)));
  }

  double cycles_per_entry() const override { return 100; }

 private:
  void measure(std::span<const int> nodes, int direction, Matrix& rows) override {
    const double cycles = static_cast<double>(rows.size()) * cycles_per_entry();
    threads().worth(cycles).for_each(static_cast<int>(nodes.size()), [&](int k, int worker) {
      rows.row(k).setConstant(kInfinity);
      searches_[direction][worker].lower_to_distances_from(nodes[k],
                                                           {&rows(k, 0), &rows(k, 0) + size()});
    });
    if (rows.maxCoeff() < kInfinity) return;
    std::replace(rows.data(), rows.data() + rows.size(), kInfinity, unreachable());
  }

  /// A ring or a sphere would take a search from most nodes, though the first few come close.
  double unreachable() {
    if (!list_.options.unreachable) {
      std::vector<int> nodes(size());
      std::iota(nodes.begin(), nodes.end(), 0);
      const Index searches = std::max<Index>(32, kAffordableRows * kAffordableRows / size());
      list_.options.unreachable =
          largest_finite_distance(list_, nodes, searches) + unreachable_margin(list_.edges);
    }
    return *list_.options.unreachable;
  }

  EdgeList list_;
  std::array<std::vector<PathSearch>, 2> searches_;  ///< By direction, then thread.
};

}  // namespace

std::unique_ptr<Geometry> path_geometry(Index size, EdgeList list, Threads threads) {
  return std::make_unique<PathGeometry>(size, std::move(list), threads);
}

}  // namespace gromov
