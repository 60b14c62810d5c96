#include "graph/canonical_order.h"

#include <gtest/gtest.h>

#include "problem/prepare.h"
#include "random_graphs.h"

namespace gromov {
namespace {

CanonicalOrder order_of(const Matrix& matrix) {
  return canonical_order(view_of(matrix), std::vector<Fingerprint>(matrix.rows()));
}

/// Cells of a Latin square are adjacent if they share a row, a column or a symbol. Such a graph is
/// strongly regular, so colour refinement tells no two nodes apart.
Matrix latin_square_graph(int side, bool is_cyclic) {
  const auto symbol = [=](int cell) {
    return is_cyclic ? (cell / side + cell) % side : cell / side ^ cell % side;
  };
  Matrix adjacent(side * side, side * side);
  for (int a = 0; a < side * side; ++a) {
    for (int b = 0; b < side * side; ++b) {
      adjacent(a, b) = a / side == b / side || a % side == b % side || symbol(a) == symbol(b);
    }
  }
  return adjacent;
}

TEST(CanonicalOrder, IsTheSameForEveryNumberingOfGraphsThatDefeatRefinement) {
  std::mt19937 random(0);
  // Side by side, the two kinds have nodes that are tied but that no symmetry exchanges.
  Matrix both = Matrix::Zero(32, 32);
  both.topLeftCorner(16, 16) = latin_square_graph(4, true);
  both.bottomRightCorner(16, 16) = latin_square_graph(4, false);
  const CanonicalOrder expected = order_of(both);
  EXPECT_TRUE(expected.proven);
  for (int trial = 0; trial < 10; ++trial) {
    const std::vector<int> shuffle = random_order(random, 32);
    const Matrix copy = both(shuffle, shuffle);
    const std::vector<int> nodes = order_of(copy).nodes;
    EXPECT_EQ(Matrix(copy(nodes, nodes)), Matrix(both(expected.nodes, expected.nodes)));
  }
}

TEST(CanonicalOrder, IsProvenAndExactWhereValuesTieOnlyUpToRounding) {
  std::mt19937 random(0);
  const auto with_rounding = [&](const Matrix& matrix) -> Matrix {
    return matrix.unaryExpr(
        [&](double value) { return value * (1 + 0x1p-52 * static_cast<double>(random() % 3)); });
  };
  for (const Matrix& clean : {Matrix(Matrix::Ones(30, 30)), latin_square_graph(4, false)}) {
    const Matrix matrix = with_rounding(clean);
    const CanonicalOrder expected = order_of(matrix);
    EXPECT_TRUE(expected.proven);
    EXPECT_EQ(expected.fingerprint.coarse, order_of(clean).fingerprint.coarse);
    for (int trial = 0; trial < 10; ++trial) {
      const std::vector<int> shuffle = random_order(random, static_cast<int>(matrix.rows()));
      const Matrix copy = matrix(shuffle, shuffle);
      const std::vector<int> nodes = order_of(copy).nodes;
      EXPECT_EQ(Matrix(copy(nodes, nodes)), Matrix(matrix(expected.nodes, expected.nodes)));
    }
  }
}

TEST(CanonicalOrder, TellsApartGraphsWithTheSameParameters) {
  EXPECT_NE(order_of(latin_square_graph(4, true)).fingerprint,
            order_of(latin_square_graph(4, false)).fingerprint);
}

TEST(CanonicalOrder, StopsAtItsWorkLimitWithAPermutation) {
  // A random regular graph has no symmetry to prune by, and refinement needs a start at each node.
  constexpr int kSize = 600;
  std::mt19937 random(1);
  Matrix regular = Matrix::Zero(kSize, kSize);
  // Two rings, of the even and of the odd nodes, joined by rungs.
  const std::vector<int> jump = random_order(random, kSize / 2);
  for (int k = 0; k < kSize / 2; ++k) {
    regular(2 * k, 2 * k + 1) = regular(2 * k + 1, 2 * k) = 1;
    regular(2 * k, (2 * k + 2) % kSize) = 2;
    regular(2 * jump[k] + 1, 2 * jump[(k + 1) % (kSize / 2)] + 1) = 2;
  }
  CanonicalOrder order = order_of(regular);
  std::ranges::sort(order.nodes);
  EXPECT_EQ(std::ranges::adjacent_find(order.nodes), order.nodes.end());
  EXPECT_FALSE(order.proven);
}

}  // namespace
}  // namespace gromov
