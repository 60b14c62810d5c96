#include <gtest/gtest.h>

#include "gromov/sliced.h"
#include "gromov/transport.h"

namespace gromov {
namespace {

TEST(Line, WassersteinMatchesInOrderAndListsThePlanByPosition) {
  const TransportResult result = wasserstein(Vector{{10, 0}}, Vector{{12, 1, 9, 3}});
  EXPECT_EQ(result.plan, (Plan{{0, 0, 0.25}, {0, 2, 0.25}, {1, 1, 0.25}, {1, 3, 0.25}}));
  EXPECT_EQ(result.cost, (4 + 1 + 1 + 9) / 4.0);
  EXPECT_EQ(result.iterations, 0);
}

TEST(Line, GromovWassersteinReversesAMirroredCopy) {
  const FgwResult result = gromov_wasserstein_1d(Vector{{0, 1, 4}}, Vector{{6, 9, 10}},
                                                 Vector{{2, 1, 1}}, Vector{{1, 1, 2}});
  EXPECT_EQ(result.plan, (Plan{{0, 2, 0.5}, {1, 1, 0.25}, {2, 0, 0.25}}));
  EXPECT_EQ(result.cost, 0);
}

}  // namespace
}  // namespace gromov
