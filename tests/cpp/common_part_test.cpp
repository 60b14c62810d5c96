#include "gromov/common_part.h"

#include <gtest/gtest.h>

#include <stdexcept>

#include "gromov/surface_cells.h"

namespace gromov {
namespace {

std::vector<Bond> ring_of_bonds(int size) {
  std::vector<Bond> bonds(size);
  for (int k = 0; k < size; ++k) bonds[k] = {k, (k + 1) % size, 0};
  return bonds;
}

TEST(CommonPart, OfTwoRingsIsAPathThatFitsAnywhere) {
  const CommonPart found = common_part(ring_of_bonds(5), ring_of_bonds(6), LabelMatrix::Zero(5, 6));
  EXPECT_EQ(found.bonds, 4);
  EXPECT_TRUE(found.optimal);
  EXPECT_TRUE(found.shares.isConstant(1.0 / 6));
}

TEST(CommonPart, RefusesABondToNoAtom) {
  EXPECT_THROW(common_part(ring_of_bonds(5), {}, LabelMatrix::Zero(4, 4)), std::invalid_argument);
}

TEST(SurfaceCells, SplitAPathBetweenItsEnds) {
  const Matrix points{{0}, {1}, {2}, {4}, {5}};
  const SurfaceCells found = surface_cells(points, LabelMatrix{{0, 1}, {1, 2}, {2, 3}, {3, 4}}, 2);
  EXPECT_EQ(found.sites, (std::vector{4, 0}));
  EXPECT_EQ(found.cells, (std::vector{1, 1, 1, 0, 0}));
}

}  // namespace
}  // namespace gromov
