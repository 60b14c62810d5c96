#include "edit/branch_and_bound.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "edit/assignment_bound.h"

namespace gromov {
namespace {

/// A node's edges to free nodes. For each direction it counts all of them, and then those of each
/// label. Labels that share a counter only loosen the bound.
class FreeEdges {
 public:
  void add(Joint joint, int sign) {
    add(0, joint.out, sign);
    add(kPerDirection, joint.back, sign);
  }

  /// The most that these edges can save when they are paired with the other's.
  int saving(const FreeEdges& other) const {
    std::int16_t sum = 0;
    for (int k = 0; k < 2 * kPerDirection; ++k) sum += std::min(counts_[k], other.counts_[k]);
    return sum;
  }

 private:
  static constexpr int kPerDirection = 8;

  void add(int first, Bundle arcs, int sign) {
    counts_[first] += sign * arcs.count;
    counts_[first + 1 + arcs.label % (kPerDirection - 1)] += sign * arcs.count;
  }

  std::array<std::int16_t, 2 * kPerDirection> counts_{};
};

void count_as_free(const EditGraph& graph, int node, int sign, std::vector<FreeEdges>& edges) {
  for (const auto& neighbour : graph.neighbours[node]) {
    edges[neighbour.node].add(graph.joint(neighbour.node, node), sign);
  }
}

std::vector<FreeEdges> all_edges_free(const EditGraph& graph) {
  std::vector<FreeEdges> edges(graph.size());
  for (int node = 0; node < graph.size(); ++node) {
    for (const auto& neighbour : graph.neighbours[node]) edges[node].add(neighbour.joint, 1);
  }
  return edges;
}

/// Next comes the node with the most edges to those before it, and then with the most edges at all,
/// since the bound is exact only for edges with a paired end.
std::vector<int> connected_order(const EditGraph& graph) {
  std::vector<std::pair<int, std::size_t>> urgency;
  urgency.reserve(graph.size());
  for (const auto& neighbours : graph.neighbours) urgency.emplace_back(0, neighbours.size());
  std::vector<int> order(graph.size());
  for (int& node : order) {
    node = static_cast<int>(std::ranges::max_element(urgency) - urgency.begin());
    urgency[node].first = -graph.size();
    for (const auto& neighbour : graph.neighbours[node]) ++urgency[neighbour.node].first;
  }
  return order;
}

/// Its bounds are in halves of an edit.
class MappingTree {
 public:
  MappingTree(const EditPair& pair, std::int64_t work, BestMapping& best)
      : pair_(pair),
        best_(best),
        mapping_(pair),
        order_(connected_order(pair.rows)),
        row_edges_(all_edges_free(pair.rows)),
        column_edges_(all_edges_free(pair.columns)),
        branches_(pair.rows.size()),
        work_left_(work) {}

  /// Returns whether it has seen all that follows from the first `depth` pairs.
  bool explore(int depth) {
    if (depth == pair_.rows.size()) {
      best_.offer(mapping_);
      return true;
    }
    checkpoint();
    const int bound = 2 * mapping_.saving() + bound_the_rest(depth);
    if (depth == 0) best_.ceiling = std::min(best_.ceiling, std::max(bound / 2, best_.saving));
    if (bound < wanted()) return true;

    const int row = order_[depth];
    std::vector<Branch>& branches = branches_[depth];
    branches.clear();
    for (int k = 0; k < std::ssize(free_columns_); ++k) {
      const int column = free_columns_[k];
      branches.push_back({assignment_.loss(0, k), -mapping_.saving(row, column), column});
    }
    std::ranges::sort(branches);
    for (const auto& [loss, tie_break, column] : branches) {
      if (bound - loss < wanted() || best_.is_optimal()) break;
      if (work_left_ < 0) return false;
      mapping_.add(row, column);
      count_pair_as_free(row, column, -1);
      if (!explore(depth + 1)) return false;
      count_pair_as_free(row, column, 1);
      mapping_.remove(row);
    }
    return true;
  }

 private:
  using Branch = std::tuple<int, int, int>;

  int wanted() const { return 2 * (best_.saving + 1); }

  void count_pair_as_free(int row, int column, int sign) {
    count_as_free(pair_.rows, row, sign, row_edges_);
    count_as_free(pair_.columns, column, sign, column_edges_);
  }

  int bound_the_rest(int depth) {
    free_columns_.clear();
    for (int column = 0; column < pair_.columns.size(); ++column) {
      if (mapping_.row_of(column) == NodeMapping::kFree) free_columns_.push_back(column);
    }
    const std::span<int> values =
        assignment_.reshape(pair_.rows.size() - depth, static_cast<int>(free_columns_.size()));
    auto value = values.begin();
    for (const int row : std::span(order_).subspan(depth)) {
      for (const int column : free_columns_) {
        *value++ = 2 * mapping_.saving(row, column) + row_edges_[row].saving(column_edges_[column]);
      }
    }
    work_left_ -= std::ssize(values) + pair_.columns.size();
    return assignment_.solve(wanted() - 2 * mapping_.saving(), work_left_);
  }

  const EditPair& pair_;
  BestMapping& best_;
  NodeMapping mapping_;
  std::vector<int> order_;
  std::vector<FreeEdges> row_edges_;
  std::vector<FreeEdges> column_edges_;
  std::vector<std::vector<Branch>> branches_;  ///< By depth.
  std::vector<int> free_columns_;
  AssignmentBound assignment_;
  std::int64_t work_left_;
};

}  // namespace

void branch_and_bound(const EditPair& pair, std::int64_t work, BestMapping& best) {
  if (!best.is_optimal() && MappingTree(pair, work, best).explore(0)) best.ceiling = best.saving;
}

}  // namespace gromov
