#include "graph/canonical_order.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/cancellation.h"
#include "base/grid.h"
#include "base/random.h"
#include "graph/disjoint_sets.h"
#include "graph/partition.h"
#include "kernels/dispatch.h"

namespace gromov {
namespace {

/// The search may read this many matrix entries, plus kWorkPerEntry for each entry of the matrix.
constexpr std::int64_t kBaseWork = 50'000'000;
constexpr std::int64_t kWorkPerEntry = 16;

/// Finds the order with the least fingerprint among those that singling out nodes leads to. Both
/// fingerprints and symmetries are judged at the given precision.
class Search {
 public:
  Search(ConstView matrix, std::span<const Fingerprint> node_data, Precision precision)
      : matrix_(matrix),
        node_data_(node_data),
        precision_(precision),
        work_limit_(kBaseWork + kWorkPerEntry * matrix.rows * matrix.rows) {}

  CanonicalOrder run() {
    std::vector<std::uint64_t> colours;
    colours.reserve(node_data_.size());
    for (const Fingerprint& data : node_data_) {
      colours.push_back(precision_ == Precision::exact ? data.exact : data.coarse);
    }
    explore(Partition(matrix_, colours, precision_, work_));
    Leaf& least = leaves_.begin()->second;
    return {std::move(least.order), least.fingerprint, proven_};
  }

  /// Whether run() met a symmetry that holds only up to rounding.
  bool met_near_symmetry() const { return met_near_symmetry_; }

 private:
  struct Leaf {
    std::vector<int> order;
    std::vector<int> path;
    Fingerprint fingerprint;
  };

  /// What counts of a fingerprint.
  Fingerprint at_precision(Fingerprint whole) const {
    return precision_ == Precision::exact ? whole : Fingerprint{whole.coarse};
  }

  /// Returns the depth at which the search goes on.
  std::size_t explore(Partition partition) {
    checkpoint();
    std::span<const int> tie = partition.first_tie();
    for (; !tie.empty() && are_all_twins(tie); tie = partition.first_tie()) {
      partition.dissolve_first_tie();
    }
    if (tie.empty()) return visit_leaf(partition.nodes());

    const std::size_t depth = path_.size();
    DisjointSets orbits(matrix_.rows);
    std::size_t symmetries_seen = 0;
    std::vector<int> tried;
    for (const int node : tie) {
      for (; !tried.empty() && symmetries_seen < symmetries_.size(); ++symmetries_seen) {
        const std::vector<int>& symmetry = symmetries_[symmetries_seen];
        if (!fixes_path(symmetry)) continue;
        for (int k = 0; k < matrix_.rows; ++k) orbits.join(k, symmetry[k]);
      }
      const auto is_equivalent = [&](int other) {
        return orbits.representative(other) == orbits.representative(node) ||
               are_twins(other, node);
      };
      if (std::any_of(tried.begin(), tried.end(), is_equivalent)) continue;
      if (work_ > work_limit_ && !leaves_.empty()) {
        proven_ = false;
        break;
      }
      tried.push_back(node);
      Partition child = partition;
      child.single_out(node);
      path_.push_back(node);
      const std::size_t resume_depth = explore(std::move(child));
      path_.pop_back();
      if (resume_depth < depth) return resume_depth;
    }
    return depth;
  }

  /// Two leaves that read the same give a symmetry, and what is left of the branch repeats another.
  std::size_t visit_leaf(const std::vector<int>& order) {
    const Fingerprint found = fingerprint(order);
    const auto [known, is_new] =
        leaves_.try_emplace(at_precision(found), Leaf{order, path_, found});
    if (is_new) return path_.size();
    const Leaf& twin = known->second;
    met_near_symmetry_ |= twin.fingerprint != found;
    std::vector<int>& symmetry = symmetries_.emplace_back(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) symmetry[twin.order[k]] = order[k];
    return std::mismatch(path_.begin(), path_.end(), twin.path.begin(), twin.path.end()).first -
           path_.begin();
  }

  Fingerprint fingerprint(const std::vector<int>& order) {
    work_ += static_cast<std::int64_t>(order.size() * order.size());
    std::vector<std::uint64_t> places(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) places[order[k]] = (k + 1) * kGoldenRatio;
    const HashKernels& hash = kernels<HashKernels>();
    Fingerprint whole;
    for (const int node : order) {
      if (order.size() > 256) checkpoint();
      Fingerprint row = node_data_[node];
      row.coarse += hash.coarse_sum(matrix_[node], places.data(), matrix_.rows);
      row.exact += hash.exact_sum(matrix_[node], places.data(), matrix_.rows);
      whole = {extend_hash(whole.coarse, row.coarse), extend_hash(whole.exact, row.exact)};
    }
    return whole;
  }

  bool fixes_path(const std::vector<int>& symmetry) {
    work_ += matrix_.rows;
    return std::all_of(path_.begin(), path_.end(),
                       [&](int node) { return symmetry[node] == node; });
  }

  /// Whether exchanging just these two nodes is a symmetry.
  bool are_twins(int a, int b) {
    if (at_precision(node_data_[a]) != at_precision(node_data_[b])) return false;
    bool is_exact = node_data_[a] == node_data_[b];
    const auto agree = [&](double first, double second) {
      if (first == second) return true;
      is_exact = false;
      return precision_ == Precision::coarse && coarse_key(first) == coarse_key(second);
    };
    for (int other = 0; other < matrix_.rows; ++other) {
      ++work_;
      const int image = other == a ? b : other == b ? a : other;
      if (!agree(matrix_[a][other], matrix_[b][image]) ||
          !agree(matrix_[other][a], matrix_[image][b])) {
        return false;
      }
    }
    met_near_symmetry_ |= !is_exact;
    return true;
  }

  bool are_all_twins(std::span<const int> cell) {
    return std::all_of(cell.begin() + 1, cell.end(), [&](int node) {
      if (matrix_.rows > 256) checkpoint();
      return are_twins(cell[0], node);
    });
  }

  ConstView matrix_;
  std::span<const Fingerprint> node_data_;
  Precision precision_;
  std::int64_t work_ = 0;
  std::int64_t work_limit_;
  bool proven_ = true;
  bool met_near_symmetry_ = false;
  std::vector<int> path_;  ///< The nodes singled out so far.
  std::map<Fingerprint, Leaf> leaves_;
  std::vector<std::vector<int>> symmetries_;
};

}  // namespace

CanonicalOrder canonical_order(ConstView matrix, std::span<const Fingerprint> node_data) {
  Search search(matrix, node_data, Precision::coarse);
  CanonicalOrder order = search.run();
  if (!search.met_near_symmetry()) return order;

  // Of orders that differ only by rounding, the numbering chose one. So number the nodes by their
  // exact values, and search again.
  const CanonicalOrder exact = Search(matrix, node_data, Precision::exact).run();
  Grid renumbered;
  renumbered.assign_zeros(matrix.rows, matrix.rows);
  std::vector<Fingerprint> renumbered_data(matrix.rows);
  for (int i = 0; i < matrix.rows; ++i) {
    if (matrix.rows > 256) checkpoint();
    renumbered_data[i] = node_data[exact.nodes[i]];
    for (int k = 0; k < matrix.rows; ++k) renumbered[i][k] = matrix[exact.nodes[i]][exact.nodes[k]];
  }
  order = Search(renumbered.view(), renumbered_data, Precision::coarse).run();
  for (int& node : order.nodes) node = exact.nodes[node];
  order.proven &= exact.proven;
  return order;
}

}  // namespace gromov
