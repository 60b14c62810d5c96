#include "graph/canonical_order.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/cancellation.h"
#include "base/random.h"
#include "graph/partition.h"
#include "kernels/dispatch.h"

namespace gromov {
namespace {

/// The search may read this many matrix entries, plus kWorkPerEntry for each entry of the matrix.
constexpr std::int64_t kBaseWork = 50'000'000;
constexpr std::int64_t kWorkPerEntry = 16;

class Orbits {
 public:
  explicit Orbits(int size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  void add(const std::vector<int>& symmetry) {
    for (int node = 0; node < std::ssize(symmetry); ++node) {
      const int image = representative(symmetry[node]);
      parent_[representative(node)] = image;
    }
  }

  int representative(int node) {
    while (parent_[node] != node) node = parent_[node] = parent_[parent_[node]];
    return node;
  }

 private:
  std::vector<int> parent_;
};

/// Finds the order with the least fingerprint among those that singling out nodes leads to.
class Search {
 public:
  Search(ConstView matrix, std::span<const Fingerprint> node_data)
      : matrix_(matrix),
        node_data_(node_data),
        work_limit_(kBaseWork + kWorkPerEntry * matrix.rows * matrix.rows) {}

  CanonicalOrder run() {
    std::vector<std::uint64_t> colours;
    colours.reserve(node_data_.size());
    for (const Fingerprint& data : node_data_) colours.push_back(data.coarse);
    explore(Partition(matrix_, colours, work_));
    auto& [fingerprint, leaf] = *leaves_.begin();
    return {std::move(leaf.order), fingerprint, proven_};
  }

 private:
  struct Leaf {
    std::vector<int> order;
    std::vector<int> path;
  };

  /// Returns the depth at which the search goes on.
  std::size_t explore(Partition partition) {
    checkpoint();
    std::span<const int> tie = partition.first_tie();
    for (; !tie.empty() && are_all_twins(tie); tie = partition.first_tie()) {
      partition.dissolve_first_tie();
    }
    if (tie.empty()) return visit_leaf(partition.nodes());

    const std::size_t depth = path_.size();
    Orbits orbits(matrix_.rows);
    std::size_t symmetries_seen = 0;
    std::vector<int> tried;
    for (const int node : tie) {
      for (; !tried.empty() && symmetries_seen < symmetries_.size(); ++symmetries_seen) {
        if (fixes_path(symmetries_[symmetries_seen])) orbits.add(symmetries_[symmetries_seen]);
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
    const auto [known, is_new] = leaves_.try_emplace(fingerprint(order), Leaf{order, path_});
    if (is_new) return path_.size();
    const Leaf& twin = known->second;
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
    if (node_data_[a] != node_data_[b]) return false;
    for (int other = 0; other < matrix_.rows; ++other) {
      ++work_;
      const int image = other == a ? b : other == b ? a : other;
      if (matrix_[a][other] != matrix_[b][image] || matrix_[other][a] != matrix_[image][b]) {
        return false;
      }
    }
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
  std::int64_t work_ = 0;
  std::int64_t work_limit_;
  bool proven_ = true;
  std::vector<int> path_;  ///< The nodes singled out so far.
  std::map<Fingerprint, Leaf> leaves_;
  std::vector<std::vector<int>> symmetries_;
};

}  // namespace

CanonicalOrder canonical_order(ConstView matrix, std::span<const Fingerprint> node_data) {
  return Search(matrix, node_data).run();
}

}  // namespace gromov
