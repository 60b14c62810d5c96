#include "solve/networks/hints.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/select.h"
#include "geometry/cuts.h"
#include "solve/networks/bits.h"

namespace gromov::networks {
namespace {

constexpr int kTrees = 4;
/// The second nearest column gets half of this, the third a third, and so on.
constexpr float kNearestChance = 0.15F;
/// A row meets at least this many columns in each tree, and more while all rows together stay
/// within the number of comparisons.
constexpr int kLeastWindow = 48;
constexpr double kComparisons = 1e7;
/// A node's own degree, three quantiles of its neighbours' degrees, and the sums of the degrees one
/// and two steps away.
constexpr int kDegreeAxes = 6;

void describe_degrees(const Network& network, FloatGrid& out) {
  std::vector<float> reach(network.size());
  std::vector<int> degrees;
  for (int node = 0; node < network.size(); ++node) {
    if (node % kBand == 0) checkpoint();
    degrees.clear();
    for (const int other : network.neighbours(node)) degrees.push_back(network.degree(other));
    if (degrees.empty()) continue;
    std::ranges::sort(degrees);
    reach[node] = std::accumulate(degrees.begin(), degrees.end(), 0.0F);
    out[node][0] = 2 * bits_of(static_cast<float>(1 + degrees.size()));
    for (std::size_t k = 1; k <= 3; ++k) {
      out[node][k] = bits_of(static_cast<float>(degrees[k * degrees.size() / 4])) / 2;
    }
    out[node][4] = bits_of(1 + reach[node]);
  }
  for (int node = 0; node < network.size(); ++node) {
    float sum = 1;
    for (const int other : network.neighbours(node)) sum += reach[other];
    out[node][5] = bits_of(sum);
  }
  // One network may be the denser throughout.
  for (int k = 0; k < kDegreeAxes; ++k) {
    double mean = 0;
    for (int node = 0; node < network.size(); ++node) mean += out[node][k];
    mean /= network.size();
    for (int node = 0; node < network.size(); ++node) out[node][k] -= static_cast<float>(mean);
  }
}

Both<FloatGrid> signatures_of(const NetworkPair& pair) {
  const int width = pair.rows.node_traits.columns();
  const int link_width = pair.rows.link_traits.columns();
  const int own = kDegreeAxes;
  const int around = own + width;
  const int of_links = around + width;
  Both<FloatGrid> signatures;
  for (const int side : {0, 1}) {
    const Network& network = side == 0 ? pair.rows : pair.columns;
    signatures[side].assign_zeros(network.size(), of_links + link_width);
    describe_degrees(network, signatures[side]);
    for (int node = 0; node < network.size(); ++node) {
      if (node % kBand == 0) checkpoint();
      float* out = signatures[side][node];
      for (int k = 0; k < width; ++k) out[own + k] = network.node_traits[node][k];
      // With the root, the sums of hubs vary as much as those of leaves.
      const float share = 1 / std::sqrt(static_cast<float>(std::max(network.degree(node), 1)));
      for (const int link : network.links(node)) {
        const int other = network.ends[link];
        for (int k = 0; k < width; ++k) out[around + k] += share * network.node_traits[other][k];
        for (int k = 0; k < link_width; ++k) {
          out[of_links + k] += share * network.link_traits[link][k];
        }
      }
    }
  }
  standardise(signatures, 0, own, 0.25);
  standardise(signatures, own, around, 1);
  standardise(signatures, around, of_links, 0.5);
  standardise(signatures, of_links, of_links + link_width, 0.25);
  return signatures;
}

/// The columns in an order in which near ones are mostly close, and each row's place in it.
struct Tree {
  std::vector<int> columns;
  std::vector<int> places;
};

std::vector<Tree> trees_of(const Both<FloatGrid>& signatures, std::uint64_t seed, Threads threads) {
  const int rows = signatures[0].rows();
  FloatGrid all;
  all.assign_zeros(rows + signatures[1].rows(), signatures[0].columns());
  const std::vector<double> masses(all.rows(), 1);
  std::vector<Tree> trees(kTrees);
  Random random(seed);
  for (Tree& tree : trees) {
    // Stretched axes make the trees differ where the points have clear principal axes.
    std::vector<float> stretch(all.columns());
    for (float& each : stretch) each = static_cast<float>(0.5 + random.uniform());
    for (int node = 0; node < all.rows(); ++node) {
      const float* point = node < rows ? signatures[0][node] : signatures[1][node - rows];
      for (int k = 0; k < all.columns(); ++k) all[node][k] = stretch[k] * point[k];
    }
    tree.places.resize(rows);
    for (const int node : cut_into_cells(all, masses, random.bits(), threads).nodes) {
      if (node < rows) tree.places[node] = static_cast<int>(tree.columns.size());
      if (node >= rows) tree.columns.push_back(node - rows);
    }
  }
  return trees;
}

}  // namespace

std::vector<std::vector<Hint>> hints_for(const NetworkPair& pair, int count, std::uint64_t seed,
                                         Threads threads) {
  const Both<FloatGrid> signatures = signatures_of(pair);
  const int rows = pair.rows.size();
  const int columns = pair.columns.size();
  int window = std::max(kLeastWindow, static_cast<int>(kComparisons / kTrees / rows));
  std::vector<Tree> trees;
  if (kTrees * window < columns) {
    trees = trees_of(signatures, seed, threads);
  } else {
    window = columns;
    trees.push_back({std::vector<int>(columns), std::vector<int>(rows)});
    std::iota(trees[0].columns.begin(), trees[0].columns.end(), 0);
  }

  std::vector<std::vector<Hint>> hints(rows);
  threads.worth(100.0 * rows * window).for_bands(rows, 64, [&](int begin, int end) {
    // A gap, a number that breaks ties differently for each row, and a column.
    std::vector<std::tuple<float, std::uint32_t, int>> met;
    for (int row = begin; row < end; ++row) {
      met.clear();
      for (const Tree& tree : trees) {
        const int first = std::clamp(tree.places[row] - window / 2, 0, columns - window);
        for (const int column : std::span(tree.columns).subspan(first, window)) {
          met.emplace_back(gap_between(signatures[0], row, signatures[1], column),
                           static_cast<std::uint32_t>(extend_hash(seed + row, column)), column);
        }
      }
      const std::size_t nearest = std::min(met.size(), 2 * trees.size() * count);
      move_least_to_front(std::span(met), nearest);
      met.resize(nearest);
      std::ranges::sort(met);
      met.erase(std::unique(met.begin(), met.end()), met.end());
      std::size_t as_near = 0;
      hints[row].reserve(count);
      for (const auto& [gap, tie, column] :
           std::span(met).first(std::min<std::size_t>(met.size(), count))) {
        while (as_near < met.size() && std::get<0>(met[as_near]) <= gap) ++as_near;
        hints[row].push_back({column, kNearestChance / static_cast<float>(as_near)});
      }
    }
  });
  return hints;
}

}  // namespace gromov::networks
