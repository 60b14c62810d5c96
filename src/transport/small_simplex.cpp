#include "transport/small_simplex.h"

#include <algorithm>
#include <array>

#include "kernels/dispatch.h"

namespace gromov {

void SmallSimplex::set_basis(int rows, int columns, const Basis& basis) {
  tree_.rows = rows;
  tree_.columns = columns;
  const int slots = rows + columns - 1;
  const int halves = (slots + 63) / 64 * 2;
  const int padded_nodes = (slots / MaskTree::kCostPadding + 1) * MaskTree::kCostPadding;
  for (int half = 0; half < halves; ++half) std::fill_n(tree_.path[half], padded_nodes, 0);
  std::fill_n(tree_.row_is_child, std::size(tree_.row_is_child), 0);

  // Read backwards, each arc joins one new node to the tree.
  std::array<bool, MaskTree::kMaxNodes> in_tree{};
  in_tree[basis.back().column] = true;
  for (int slot = slots - 1; slot >= 0; --slot) {
    const auto [row, column, flow] = basis[slot];
    const bool row_is_child = in_tree[column];
    const int child = row_is_child ? columns + row : column;
    const int parent = columns + row + column - child;
    in_tree[child] = true;
    for (int half = 0; half < halves; ++half) tree_.path[half][child] = tree_.path[half][parent];
    tree_.path[slot / 32][child] |= 1U << (slot % 32);
    tree_.row_is_child[slot / 64] |= std::uint64_t{row_is_child} << (slot % 64);
    tree_.flow[slot] = flow;
    tree_.arc_row[slot] = static_cast<std::uint8_t>(row);
    tree_.arc_column[slot] = static_cast<std::uint8_t>(column);
  }
  rounded_.assign(rows * ((columns - 1) / MaskTree::kCostPadding + 1), {});
}

int SmallSimplex::optimise(ConstView cost) {
  const auto stride = static_cast<int>(rounded_.size()) / cost.rows * MaskTree::kCostPadding;
  const View<std::int32_t> rounded{rounded_.front().costs, cost.rows, cost.columns, stride};
  return kernels<SimplexKernels>().optimise_rounded(cost, rounded, tree_);
}

bool SmallSimplex::is_optimal(ConstView cost) const {
  const double tolerance = potential_rounding(tree_.rows + tree_.columns);
  return kernels<SimplexKernels>().is_optimal(cost, tree_, tolerance);
}

void SmallSimplex::read_basis(Basis& basis) const {
  basis.resize(tree_.rows + tree_.columns - 1);
  for (std::size_t slot = 0; slot < basis.size(); ++slot) {
    basis[slot] = {tree_.arc_row[slot], tree_.arc_column[slot], tree_.flow[slot]};
  }
}

}  // namespace gromov
