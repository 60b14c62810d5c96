#include "gromov/networks.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "base/random.h"

namespace gromov {
namespace {

constexpr int kNetworkSize = 900;

int relabelled(int node) { return (7 * node + 3) % kNetworkSize; }

/// One random network with weak labels and a hub. The part lacks every third edge.
Graph labelled_network(bool is_part) {
  Random random(1);
  const auto place = [&](int node) { return is_part ? node : relabelled(node); };
  std::vector<Edge> edges;
  for (int k = 0; k < 6 * kNetworkSize; ++k) {
    const int source = k % 16 == 0 ? 0 : random.below(kNetworkSize);
    const int target = random.below(kNetworkSize);
    if (!is_part || k % 3 != 0) edges.push_back({place(source), place(target)});
  }
  LabelMatrix labels(kNetworkSize, 1);
  for (int node = 0; node < kNetworkSize; ++node) labels(place(node), 0) = random.below(10);
  return Graph::from_edges(kNetworkSize, edges, {}, {.labels = labels});
}

TEST(Networks, FindsAPartWithTheSameBitsOnAnyThreads) {
  const Graph part = labelled_network(true);
  const Graph whole = labelled_network(false);
  const NetworkAlignment found = align_networks(part, whole, {.effort = Effort::fast}, 1);
  int right = 0;
  for (int node = 0; node < kNetworkSize; ++node) {
    if (found.partners[node] == relabelled(node)) ++right;
  }
  EXPECT_GT(right, 0.98 * kNetworkSize);
  EXPECT_GT(found.edges_kept, 0.99);
  EXPECT_TRUE(found.related);

  const NetworkAlignment again = align_networks(part, whole, {.effort = Effort::fast}, 3);
  EXPECT_EQ(again.partners, found.partners);
  EXPECT_EQ(again.confidence, found.confidence);
  EXPECT_EQ(again.evidence, found.evidence);
}

TEST(Networks, JudgesGivenPartners) {
  const Graph path = Graph::from_edges(4, {{0, 1}, {1, 2}, {2, 3}});
  const NetworkAlignment found = align_networks(path, path, {.partners = {0, 1, 3, -1}});
  EXPECT_EQ(found.partners, (std::vector{0, 1, 3, -1}));
  EXPECT_DOUBLE_EQ(found.edges_kept, 1.0 / 3);
  EXPECT_EQ(found.confidence[3], 0);
}

TEST(Networks, RefusesBadInput) {
  const Graph pair = Graph::from_edges(2, {{0, 1}});
  EXPECT_THROW(align_networks(pair, Graph(Matrix::Zero(2, 2))), std::invalid_argument);
  EXPECT_THROW(align_networks(pair, pair, {.landmarks = {{0, 2}}}), std::invalid_argument);
  EXPECT_THROW(align_networks(pair, pair, {.partners = {1, 1}}), std::invalid_argument);
  EXPECT_THROW(align_networks(pair, pair, {.partners = {1}}), std::invalid_argument);
}

}  // namespace
}  // namespace gromov
