#include <cmath>

#include "base/checks.h"
#include "geometry/geometry.h"
#include "graph/point_distances.h"

namespace gromov {
namespace {

class PointGeometry final : public Geometry {
 public:
  PointGeometry(PointList cloud, std::string name, Threads threads)
      : Geometry(cloud.points.rows(), false, threads),
        cloud_(std::move(cloud)),
        name_(std::move(name)) {}

  double cycles_per_entry() const override { return static_cast<double>(cloud_.points.cols() + 4); }

 private:
  void measure(std::span<const int> nodes, int /*direction*/, Matrix& rows) override {
    Matrix sources(rows.rows(), cloud_.points.cols());
    for (Index k = 0; k < sources.rows(); ++k) sources.row(k) = cloud_.points.row(nodes[k]);
    const double cycles = static_cast<double>(rows.size()) * cycles_per_entry();
    threads().worth(cycles).for_bands(size(), 256, [&](int begin, int end) {
      const Matrix band =
          point_distances(sources, cloud_.points.middleRows(begin, end - begin), cloud_.metric);
      require(std::isfinite(band.maxCoeff()), "the distances in ", name_,
              " overflow; scale them down");
      rows.middleCols(begin, end - begin) = band;
    });
  }

  PointList cloud_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Geometry> point_geometry(PointList cloud, std::string name, Threads threads) {
  return std::make_unique<PointGeometry>(std::move(cloud), std::move(name), threads);
}

}  // namespace gromov
