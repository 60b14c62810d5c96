#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>

#include "base/select.h"
#include "kernels/product.h"
#include "random_graphs.h"
#include "sliced/running_mean.h"

namespace gromov {
namespace {

TEST(MoveLeastToFront, SplitsAtEveryCount) {
  std::mt19937 random(0);
  for (int count = 0; count <= 40; ++count) {
    std::vector<int> items = random_order(random, 40);
    move_least_to_front(std::span(items), count);
    std::sort(items.begin(), items.begin() + count);
    std::sort(items.begin() + count, items.end());
    EXPECT_TRUE(std::ranges::adjacent_find(items, std::greater_equal()) == items.end()) << count;
  }
}

TEST(MatrixProduct, AgreesWithEigenAcrossItsBlocks) {
  std::mt19937 random(0);
  for (const auto& [rows, terms, columns] : {std::array{1, 1, 1}, {515, 3, 9}, {5, 150, 261}}) {
    const Matrix a = random_matrix(random, rows, terms);
    const Matrix b = random_matrix(random, terms, columns);
    EXPECT_TRUE(matrix_product(a, b).isApprox(a.lazyProduct(b)));
  }
}

TEST(RunningMean, KeepsTheErrorOfCostsWhoseSquaresLeaveTheRange) {
  for (const double unit : {0.0, 1e-250, 1.0, 1e250}) {
    RunningMean mean;
    for (const double cost : {1, 3, 3, 9}) mean.add(cost * unit);
    EXPECT_DOUBLE_EQ(mean.standard_error(), std::sqrt(3.0) * unit);
  }
}

}  // namespace
}  // namespace gromov
