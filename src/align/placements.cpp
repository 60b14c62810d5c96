#include "align/placements.h"

#include <array>
#include <bit>
#include <utility>

#include "base/cancellation.h"

namespace gromov {
namespace {

// Chosen on whole, cut and distorted dehydrogenases. A second length of fragments
// raised the mean TM-score by less than 0.001.
constexpr int kFragmentLength = 12;
constexpr int kFragments = 64;
constexpr int kMatches = 32;

/// In ångströms: how far a residue looks for a partner, and how near two motions count as one.
constexpr double kReach = 5;
constexpr double kAlike = 3;

/// At most `count` numbers below `size`, evenly spread.
std::vector<int> spread(int size, int count) {
  std::vector<int> chosen(std::min(size, count));
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    chosen[k] = static_cast<int>((2 * k + 1) * size / (2 * chosen.size()));
  }
  return chosen;
}

/// The residue nearest to each cell of a grid, if one is within reach. The grid wraps around, so
/// its size is bounded, and a residue that it names may be far away.
class NearestResidue {
 public:
  explicit NearestResidue(const std::vector<Point>& points) {
    Point extent = Point::Zero();
    for (const Point& point : points) extent = extent.cwiseMax(point.cwiseAbs());
    for (int axis = 0; axis < 3; ++axis) {
      const double cells = std::min(2 * (extent[axis] + kReach) / kCell, 256.0);
      sides_[axis] = std::bit_ceil(static_cast<std::size_t>(cells));
    }
    residues_.assign(sides_[0] * sides_[1] * sides_[2], -1);
    std::vector<float> least(residues_.size(), static_cast<float>(kReach * kReach));
    const int steps = static_cast<int>(std::lround(kReach / kCell));
    for (int k = 0; k < std::ssize(points); ++k) {
      checkpoint();
      const Point middle = kCell * ((points[k] / kCell).array().floor() + 0.5);
      for (int a = -steps; a <= steps; ++a) {
        for (int b = -steps; b <= steps; ++b) {
          for (int c = -steps; c <= steps; ++c) {
            const Point place = middle + kCell * Point(a, b, c);
            const auto square = static_cast<float>((place - points[k]).squaredNorm());
            if (const std::size_t at = cell(place); square < least[at]) {
              least[at] = square;
              residues_[at] = k;
            }
          }
        }
      }
    }
  }

  int operator()(const Point& point) const { return residues_[cell(point)]; }

 private:
  static constexpr double kCell = 2;

  std::size_t cell(const Point& point) const {
    std::size_t at = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto step = static_cast<std::int64_t>(point[axis] / kCell + 0x1p32);
      at = at * sides_[axis] + (static_cast<std::size_t>(step) & (sides_[axis] - 1));
    }
    return at;
  }

  std::array<std::size_t, 3> sides_{};
  std::vector<int> residues_;
};

/// The distances among five evenly spaced residues of a fragment.
using Shape = Eigen::Matrix<double, 10, 1>;

Shape shape_of(const Fold& fold, int start, int length) {
  Shape shape;
  const auto place = [&](int k) { return fold.points[start + k * (length - 1) / 4]; };
  for (int a = 0, entry = 0; a < 5; ++a) {
    for (int b = 0; b < a; ++b) shape[entry++] = (place(a) - place(b)).norm();
  }
  return shape;
}

/// For some fragments of x, the motions onto the fragments of y that are most like them.
std::vector<RigidMotion> fragment_motions(const FoldPair& pair) {
  const int length = std::min(kFragmentLength, pair.x.size());
  std::vector<RigidMotion> motions;
  std::vector<Shape> shapes;
  for (int start = 0; start + length <= pair.y.size(); ++start) {
    shapes.push_back(shape_of(pair.y, start, length));
  }
  const int places = pair.x.size() - length + 1;
  std::vector<std::pair<double, int>> ranked(shapes.size());
  const int matches = std::min<int>(std::ssize(ranked), kMatches + pair.y.size() / 100);
  for (const int start : spread(places, std::min(kFragments, (places + 2) / 3))) {
    checkpoint();
    const Shape own = shape_of(pair.x, start, length);
    for (int k = 0; k < std::ssize(shapes); ++k) ranked[k] = {(shapes[k] - own).squaredNorm(), k};
    std::partial_sort(ranked.begin(), ranked.begin() + matches, ranked.end());
    for (int rank = 0; rank < matches; ++rank) {
      RigidFit fit;
      for (int k = 0; k < length; ++k) {
        fit.add(pair.x.points[start + k], pair.y.points[ranked[rank].second + k]);
      }
      motions.push_back(fit.motion());
    }
  }
  return motions;
}

RigidMotion landmark_motion(const FoldPair& pair) {
  RigidFit fit;
  for (const auto [row, column] : pair.landmarks) {
    // Their neighbours fix the turn that one or two landmarks leave open.
    for (int step = -3; step <= 3; ++step) {
      const int i = row + step, j = column + step;
      if (std::min(i, j) < 0 || i >= pair.x.size() || j >= pair.y.size()) continue;
      fit.add(pair.x.points[i], pair.y.points[j], step == 0 ? 10 : 1);
    }
  }
  return fit.motion();
}

/// Refits the motion to the probes that lie beside a stretch of y with their direction, and returns
/// how much of x did so.
double settle(const FoldPair& pair, const NearestResidue& nearest, const std::vector<int>& probes,
              RigidMotion& motion) {
  constexpr double kScale = 12;
  RigidFit fit;
  double sum = 0;
  for (const int i : probes) {
    const Point moved = motion(pair.x.points[i]);
    const int j = nearest(moved);
    if (j < 0) continue;
    const double cosine =
        motion.rotation.lazyProduct(pair.x.directions[i]).dot(pair.y.directions[j]);
    if (cosine <= 0) continue;
    const double weight =
        cosine * cosine * kScale / (kScale + (moved - pair.y.points[j]).squaredNorm());
    fit.add(pair.x.points[i], pair.y.points[j], weight);
    sum += weight;
  }
  const double score = sum * pair.x.size() / static_cast<double>(probes.size()) + pair.pull(motion);
  if (sum > 3) motion = fit.motion();
  return score;
}

}  // namespace

bool place_alike(const Fold& fold, const RigidMotion& a, const RigidMotion& b, double tolerance) {
  constexpr int kSamples = 8;
  double sum = 0;
  for (int k = 0; k < kSamples; ++k) {
    const Point& point = fold.points[(2 * k + 1) * fold.points.size() / (2 * kSamples)];
    sum += (a(point) - b(point)).squaredNorm();
  }
  return sum < kSamples * tolerance * tolerance;
}

std::vector<RigidMotion> placements(const FoldPair& pair, int count) {
  struct Round {
    int probes, fits, kept;
  };
  std::vector<RigidMotion> motions = fragment_motions(pair);
  const NearestResidue nearest(pair.y.points);
  for (const Round& round : {Round{64, 1, 8 * count}, Round{256, 3, count}}) {
    const std::vector<int> probes = spread(pair.x.size(), round.probes);
    std::vector<std::pair<double, int>> ranked;
    for (RigidMotion& motion : motions) {
      checkpoint();
      for (int fit = 1; fit < round.fits; ++fit) settle(pair, nearest, probes, motion);
      ranked.emplace_back(-settle(pair, nearest, probes, motion), ranked.size());
    }
    std::sort(ranked.begin(), ranked.end());
    std::vector<RigidMotion> best;
    for (std::size_t rank = 0; rank < ranked.size() && std::ssize(best) < round.kept; ++rank) {
      const RigidMotion& motion = motions[ranked[rank].second];
      const auto is_alike = [&](const RigidMotion& other) {
        return place_alike(pair.x, motion, other, kAlike);
      };
      if (std::none_of(best.begin(), best.end(), is_alike)) best.push_back(motion);
    }
    motions = std::move(best);
  }
  if (!pair.landmarks.empty()) motions.push_back(landmark_motion(pair));
  return motions;
}

}  // namespace gromov
