#include "problem/sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "base/cancellation.h"
#include "base/interleaved_sum.h"
#include "base/random.h"

namespace gromov {
namespace {

/// The coarsest copy's parts, and their factor from copy to copy. With 24 parts the search finds no
/// better plans, and with 12 it misses some.
constexpr int kFirstParts = 16;
constexpr int kGrowth = 3;
constexpr int kMostParts = 512;

/// Labels stand for corners of a cube of this dimension, about a unit apart.
constexpr int kLabelAxes = 8;
/// Further features are folded onto these axes with random signs.
constexpr int kMaxFeatureAxes = 32;

/// A row for each node. The squared distance is about what the cost charges for merging two nodes.
Grid merging_space(const PreparedGraph& graph, const Spectrum& spectrum,
                   const Objective& objective) {
  const int columns = graph.node_data.rows();
  const int features = objective.node.feature_count(columns);
  const int feature_axes = std::min(features, kMaxFeatureAxes);
  const int axes = feature_axes + (columns > features ? kLabelAxes : 0);
  const double structure_scale = std::sqrt(2 * objective.alpha);
  const double node_scale = std::sqrt(1 - objective.alpha);
  const double label_cost = features > 0 ? objective.node.label_cost : 1;
  const double label_scale = std::sqrt((1 - objective.alpha) * label_cost / (2 * kLabelAxes));
  Grid points;
  points.assign_zeros(graph.size(), 1 + spectrum.rank() + axes);
  for (int node = 0; node < graph.size(); ++node) {
    double* point = points[node];
    *point++ = structure_scale * spectrum.offsets[node];
    for (int r = 0; r < spectrum.rank(); ++r) {
      *point++ = structure_scale * spectrum.values[r] * spectrum.vectors[r][node];
    }
    for (int column = 0; column < columns; ++column) {
      const double datum = graph.node_data[column][node];
      if (column >= features) {
        const std::uint64_t corner = extend_hash(column, std::bit_cast<std::uint64_t>(datum));
        for (int k = 0; k < kLabelAxes; ++k)
          point[feature_axes + k] += (corner >> k & 1) == 1 ? label_scale : -label_scale;
      } else {
        point[column % feature_axes] +=
            (scramble(column) % 2 == 1 ? node_scale : -node_scale) * datum;
      }
    }
  }
  return points;
}

/// Splits the part with the largest scatter in two by 2-means, again and again.
class Splitter {
 public:
  Splitter(const Grid& points, const std::vector<double>& weights)
      : points_(points), weights_(weights), nodes_(weights.size()) {
    std::iota(nodes_.begin(), nodes_.end(), 0);
    centres_.assign_zeros(2, points.columns());
    parts_.push_back(measured(nodes_));
  }

  /// Each node's part, once there are `count` parts or none can be split.
  std::vector<int> split_into(int count) {
    while (std::ssize(parts_) < count && parts_.front().scatter > 0) {
      if (parts_.front().nodes.size() > 64) checkpoint();
      std::ranges::pop_heap(parts_, is_tighter);
      const std::span<int> nodes = parts_.back().nodes;
      const std::size_t cut = bisect(parts_.back());
      if (cut == 0 || cut == nodes.size()) {
        parts_.back().scatter = 0;
      } else {
        parts_.back() = measured(nodes.first(cut));
        std::ranges::push_heap(parts_, is_tighter);
        parts_.push_back(measured(nodes.subspan(cut)));
      }
      std::ranges::push_heap(parts_, is_tighter);
    }
    std::vector<Part> ordered = parts_;
    std::ranges::sort(ordered, {}, [](const Part& part) { return part.nodes.data(); });
    std::vector<int> part_of(nodes_.size());
    for (int part = 0; part < std::ssize(ordered); ++part) {
      for (const int node : ordered[part].nodes) part_of[node] = part;
    }
    return part_of;
  }

 private:
  struct Part {
    std::span<int> nodes;
    double scatter = 0;
    int outlier = 0;  ///< The node that lies furthest from the mean.
  };

  static bool is_tighter(const Part& a, const Part& b) {
    return a.scatter != b.scatter ? a.scatter < b.scatter : a.nodes.data() < b.nodes.data();
  }

  double gap(int node, const double* centre) const {
    const double* point = points_[node];
    return interleaved_sum(padded(points_.columns()), [&](int axis) {
      return (point[axis] - centre[axis]) * (point[axis] - centre[axis]);
    });
  }

  void find_mean(std::span<const int> nodes, double* centre) const {
    const int axes = points_.columns();
    std::fill_n(centre, axes, 0);
    double total = 0;
    for (const int node : nodes) total += weights_[node];
    for (const int node : nodes) {
      const double share = weights_[node] / total;
      for (int axis = 0; axis < axes; ++axis) centre[axis] += share * points_[node][axis];
    }
  }

  Part measured(std::span<int> nodes) {
    Part part{nodes};
    if (nodes.size() == 1) return part;
    find_mean(nodes, centres_[0]);
    double widest = -1;
    for (const int node : nodes) {
      const double own = gap(node, centres_[0]);
      part.scatter += weights_[node] * own;
      if (own > widest) part.outlier = node;
      widest = std::max(widest, own);
    }
    return part;
  }

  /// Moves one half to the front, and returns its size. The first cut goes through the mean.
  std::size_t bisect(const Part& part) {
    find_mean(part.nodes, centres_[1]);
    for (int axis = 0; axis < points_.columns(); ++axis) {
      centres_[0][axis] = points_[part.outlier][axis];
      centres_[1][axis] = 2 * centres_[1][axis] - centres_[0][axis];
    }
    for (int round = 0;; ++round) {
      std::size_t cut = 0;
      for (int& node : part.nodes) {
        if (gap(node, centres_[0]) < gap(node, centres_[1])) std::swap(node, part.nodes[cut++]);
      }
      if (round == 2 || cut == 0 || cut == part.nodes.size()) return cut;
      find_mean(part.nodes.first(cut), centres_[0]);
      find_mean(part.nodes.subspan(cut), centres_[1]);
    }
  }

  const Grid& points_;
  const std::vector<double>& weights_;
  std::vector<int> nodes_;
  std::vector<Part> parts_;  ///< A heap.
  Grid centres_;
};

CoarseCopy merged(const PreparedGraph& graph, const Spectrum& spectrum, std::vector<int> part_of) {
  const int parts = std::ranges::max(part_of) + 1;
  CoarseCopy copy{std::move(part_of), std::vector<double>(parts), std::vector<double>(parts), {}};
  copy.coordinates.assign_zeros(parts, CoarseCopy::kRank);
  double scales[CoarseCopy::kRank];
  const int rank = std::min(spectrum.rank(), CoarseCopy::kRank);
  for (int r = 0; r < rank; ++r) {
    scales[r] = std::sqrt(std::abs(spectrum.values[r]) / std::sqrt(spectrum.energy));
  }
  for (int node = 0; node < graph.size(); ++node) {
    copy.weights[copy.part_of[node]] += graph.weights[node];
  }
  for (int node = 0; node < graph.size(); ++node) {
    const int part = copy.part_of[node];
    const double share = graph.weights[node] / copy.weights[part];
    copy.offsets[part] += share * spectrum.offsets[node];
    for (int r = 0; r < rank; ++r) {
      // A node of next to no weight can lie anywhere on an eigenvector.
      const double coordinate = std::clamp(scales[r] * spectrum.vectors[r][node], -1e3, 1e3);
      copy.coordinates[part][r] += static_cast<float>(share * coordinate);
    }
  }
  return copy;
}

}  // namespace

Sketch sketch_of(const PreparedGraph& graph, const Objective& objective) {
  Sketch sketch{spectrum_of(graph), {}};
  if (3 * kFirstParts <= 2 * graph.size()) {
    const Grid points = merging_space(graph, sketch.spectrum, objective);
    Splitter splitter(points, graph.weights);
    for (int parts = kFirstParts; 3 * parts <= 2 * graph.size() && parts <= kMostParts;
         parts *= kGrowth) {
      sketch.copies.push_back(merged(graph, sketch.spectrum, splitter.split_into(parts)));
    }
  }
  std::vector<int> own(graph.size());
  std::iota(own.begin(), own.end(), 0);
  sketch.copies.push_back(merged(graph, sketch.spectrum, std::move(own)));
  return sketch;
}

}  // namespace gromov
