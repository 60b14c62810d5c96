#include "gromov/weisfeiler_lehman.h"

#include <gtest/gtest.h>

#include <set>
#include <stdexcept>
#include <vector>

#include "graph/palette.h"

namespace gromov {
namespace {

TEST(Palette, KeepsSequencesApartWhenDigestsClash) {
  Palette palette(0xff);
  std::vector<std::int64_t> colours(250);
  for (int k = 0; k < 250; ++k) colours[k] = palette.colour({k % 5, k / 5});
  EXPECT_EQ(std::set(colours.begin(), colours.end()).size(), colours.size());
  for (int k = 0; k < 250; ++k) EXPECT_EQ(palette.colour({k % 5, k / 5}), colours[k]);
}

TEST(WeisfeilerLehman, SeesOneStepFurtherInEachRound) {
  const Graph path = Graph::from_edges(5, {{0, 1}, {1, 2}, {2, 3}, {3, 4}}, {},
                                       {.features = Matrix::Ones(5, 1), .name = "path"});
  const Graph labelled = weisfeiler_lehman(std::vector{path}, 2)[0];
  ASSERT_EQ(labelled.labels().cols(), 3);
  for (int round = 0; round < 3; ++round) {
    const auto colours = labelled.labels().col(round);
    EXPECT_EQ(std::set(colours.begin(), colours.end()).size(), round + 1);
    EXPECT_EQ(colours, colours.reverse());
  }
  EXPECT_EQ(labelled.structure(), path.structure());
  EXPECT_EQ(labelled.name(), "path");
  EXPECT_EQ(labelled.features().size(), 0);
}

TEST(WeisfeilerLehman, RefusesAGraphWithoutAnEdgeList) {
  EXPECT_THROW(weisfeiler_lehman(std::vector{Graph(Matrix::Zero(2, 2))}, 1), std::invalid_argument);
}

}  // namespace
}  // namespace gromov
