#include "transport/small_simplex.h"

#include <algorithm>
#include <array>

#include "kernels/dispatch.h"

namespace gromov {

void SmallSimplex::set_basis(const Supplies& supplies, const Basis& basis) {
  const int rows = supplies.rows();
  const int columns = supplies.columns();
  tree_.is_narrow = supplies.is_uniform();
  tree_.rows = rows;
  tree_.columns = columns;
  const int slots = rows + columns - 1;
  const int words = slots / 32 + 1;
  for (int word = 0; word < words; ++word) std::fill_n(tree_.path[word], 32 * words, 0);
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
    for (int word = 0; word < words; ++word) tree_.path[word][child] = tree_.path[word][parent];
    tree_.path[slot / 32][child] |= 1U << (slot % 32);
    tree_.row_is_child[slot / 32] |= std::uint32_t{row_is_child} << (slot % 32);
    tree_.flow[slot] = flow;
    const auto narrow = static_cast<std::int32_t>(tree_.is_narrow ? flow : 0);
    tree_.narrow_flow[slot] = narrow << MaskTree::kSlotBits | slot;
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
    const std::int64_t flow =
        tree_.is_narrow ? tree_.narrow_flow[slot] >> MaskTree::kSlotBits : tree_.flow[slot];
    basis[slot] = {tree_.arc_row[slot], tree_.arc_column[slot], flow};
  }
}

}  // namespace gromov
