#pragma once

#include "kernels/isa/simd.h"
#include "kernels/simplex.h"

namespace gromov::GROMOV_ISA {

/// The network simplex on a MaskTree whose slots fit in kWords 64-bit words.
///
/// Costs are integers, shifted up to leave room for a tag: the row's index. Potentials have no tag,
/// so a minimum over reduced costs carries its row along, and the arithmetic is exact.
template <int kWords>
class MaskSimplex {
 public:
  MaskSimplex(View<const std::int32_t> cost, int tag_bits, MaskTree& tree)
      : cost_(cost),
        tag_mask_((1 << tag_bits) - 1),
        tree_(tree),
        nodes_(cost.rows + cost.columns) {}

  int optimise() {
    compute_potentials();
    const int vectors = static_cast<int>(cost_.stride) / MaskTree::kCostPadding;
    const int blocks = (cost_.rows * vectors + kBlockVectors - 1) / kBlockVectors;
    const int block_rows = (cost_.rows + blocks - 1) / blocks;
    const std::int32_t threshold = -kRoundingSlack * (tag_mask_ + 1);
    int pivots = 0;
    for (int begin = 0, rows_without_pivot = 0; rows_without_pivot < cost_.rows;) {
      const int end = lesser(begin + block_rows, cost_.rows);
      const Entering arc = price(begin, end);
      rows_without_pivot += end - begin;
      begin = end == cost_.rows ? 0 : end;
      if (arc.reduced_cost >= threshold) continue;
      pivot(arc);
      ++pivots;
      rows_without_pivot = 0;
    }
    return pivots;
  }

 private:
  /// Groups of 16 arcs that are priced for each pivot.
  static constexpr int kBlockVectors = 48;
  /// Rounding makes exact ties differ by a few units, which are not worth a pivot.
  static constexpr int kRoundingSlack = 3;

  struct Entering {
    int row;
    int column;
    std::int32_t reduced_cost;
  };

  int row_node(int row) const { return cost_.columns + row; }

  std::uint64_t path(int node, int word) const {
    return tree_.path[2 * word][node] | std::uint64_t{tree_.path[2 * word + 1][node]} << 32;
  }

  Ints is_below(int slot, int first_node) const {
    const auto bit = static_cast<std::int32_t>(1U << (slot % 32));
    return (load<Ints>(tree_.path[slot / 32] + first_node) & bit) != 0;
  }

  void compute_potentials() {
    std::int32_t step[MaskTree::kMaxNodes];
    for (int slot = 0; slot < nodes_ - 1; ++slot) {
      const std::int32_t cost = cost_[tree_.arc_row[slot]][tree_.arc_column[slot]] & ~tag_mask_;
      step[slot] = (tree_.row_is_child[slot / 64] >> (slot % 64) & 1) != 0 ? cost : -cost;
    }
    for (int node = 0; node < nodes_; node += kIntLanes) {
      Ints sum{};
      for (int slot = 0; slot < nodes_ - 1; ++slot) {
        sum = is_below(slot, node) ? sum + step[slot] : sum;
      }
      store(tree_.potential + node, sum);
    }
  }

  Entering price(int begin, int end) const {
    const std::int32_t* row_potential = tree_.potential + row_node(0);
    alignas(64) std::int32_t column_best[MaskTree::kMaxNodes];
    auto best = broadcast<Ints>(INT32_MAX);
    const auto finish = [&](int column, Ints least) {
      store(column_best + column, least);
      const Ints columns = lane_numbers<Ints>() + column;
      const Ints potential = columns < cost_.columns ? load<Ints>(tree_.potential + column) : 0;
      const Ints tagged = ((least & ~tag_mask_) + potential) | columns;
      best = columns < cost_.columns ? lesser(best, tagged) : best;
    };
    int column = 0;
    for (; column + kIntLanes < cost_.columns; column += 2 * kIntLanes) {
      auto left = broadcast<Ints>(INT32_MAX);
      Ints right = left;
      for (int row = begin; row < end; ++row) {
        left = lesser(left, load<Ints>(cost_[row] + column) - row_potential[row]);
        right = lesser(right, load<Ints>(cost_[row] + column + kIntLanes) - row_potential[row]);
      }
      finish(column, left);
      finish(column + kIntLanes, right);
    }
    if (column < cost_.columns) {
      auto last = broadcast<Ints>(INT32_MAX);
      for (int row = begin; row < end; ++row) {
        last = lesser(last, load<Ints>(cost_[row] + column) - row_potential[row]);
      }
      finish(column, last);
    }
    const std::int32_t tagged = least_lane(best);
    return {column_best[tagged & tag_mask_] & tag_mask_, tagged & tag_mask_, tagged & ~tag_mask_};
  }

  template <class Visit>
  static void for_each_slot(const std::uint64_t (&slots)[kWords], Visit visit) {
    for (int word = 0; word < kWords; ++word) {
      for (std::uint64_t left = slots[word]; left != 0; left &= left - 1) {
        visit(64 * word + __builtin_ctzll(left));
      }
    }
  }

  void pivot(Entering arc) {
    std::uint64_t cycle[kWords];
    std::uint64_t losing[kWords];
    std::uint64_t gaining[kWords];
    for (int word = 0; word < kWords; ++word) {
      const std::uint64_t row_path = path(row_node(arc.row), word);
      cycle[word] = row_path ^ path(arc.column, word);
      gaining[word] = cycle[word] & (row_path ^ tree_.row_is_child[word]);
      losing[word] = cycle[word] ^ gaining[word];
    }

    std::int64_t moved = INT64_MAX;
    int leaving = 0;
    for_each_slot(losing, [&](int slot) {
      // Arithmetic, where a comparison would compile to a branch that is a coin toss.
      leaving += (slot - leaving) & static_cast<int>((tree_.flow[slot] - moved) >> 63);
      moved = lesser(moved, tree_.flow[slot]);
    });

    const bool row_moves = (tree_.row_is_child[leaving / 64] >> (leaving % 64) & 1) != 0;
    const int new_child = row_moves ? row_node(arc.row) : arc.column;
    const int old_child = row_moves ? row_node(tree_.arc_row[leaving]) : tree_.arc_column[leaving];
    for (int word = 0; word < kWords; ++word) {
      tree_.row_is_child[word] ^= path(new_child, word) ^ path(old_child, word);
      cycle[word] ^= std::uint64_t{word == leaving / 64} << (leaving % 64);
    }
    move_subtree(leaving, cycle, row_moves ? arc.reduced_cost : -arc.reduced_cost);

    for_each_slot(losing, [&](int slot) { tree_.flow[slot] -= moved; });
    for_each_slot(gaining, [&](int slot) { tree_.flow[slot] += moved; });
    tree_.flow[leaving] = moved;
    tree_.arc_row[leaving] = static_cast<std::uint8_t>(arc.row);
    tree_.arc_column[leaving] = static_cast<std::uint8_t>(arc.column);
  }

  void move_subtree(int slot, const std::uint64_t (&path_change)[kWords], std::int32_t shift) {
    MaskTree& tree = tree_;
    const int nodes = nodes_;
    for (int node = 0; node < nodes; node += kIntLanes) {
      const Ints below = is_below(slot, node);
      const auto potential = load<Ints>(tree.potential + node);
      store(tree.potential + node, below ? potential + shift : potential);
      for (int half = 0; half < 2 * kWords; ++half) {
        const auto change = static_cast<std::int32_t>(path_change[half / 2] >> (half % 2 * 32));
        const auto bits = load<Ints>(tree.path[half] + node);
        store(tree.path[half] + node, below ? bits ^ change : bits);
      }
    }
  }

  const View<const std::int32_t> cost_;
  const std::int32_t tag_mask_;
  MaskTree& tree_;
  const int nodes_;
};

}  // namespace gromov::GROMOV_ISA
