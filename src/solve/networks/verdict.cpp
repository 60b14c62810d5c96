#include "solve/networks/verdict.h"

#include <algorithm>

#include "base/random.h"
#include "solve/networks/bits.h"

namespace gromov::networks {
namespace {

std::uint64_t hash_of_traits(const FloatGrid& traits, int row) {
  std::uint64_t hash = 0;
  for (int k = 0; k < traits.columns(); ++k) {
    hash = extend_hash(hash, std::bit_cast<std::uint32_t>(traits[row][k]));
  }
  return hash;
}

/// The bits that say which `some` of `all` things are meant.
double bits_to_choose(double some, double all) {
  const auto part = [&](double count) {
    return count > 0 ? count * bits_of(static_cast<float>(all / count)) : 0;
  };
  return part(some) + part(all - some);
}

/// How many of the paths of two links have linked ends, from one path through each link.
float share_of_closed_paths(const Network& network) {
  Random random(0);
  double closed = 1;
  double all = 2;
  for (int node = 0; node < network.size(); ++node) {
    if (node % kBand == 0) checkpoint();
    const std::span<const int> around = network.neighbours(node);
    for (const int one : around) {
      const int other = around[random.below(network.degree(node))];
      if (one == other) continue;
      ++all;
      if (network.link_between(one, other) != kNone) ++closed;
    }
  }
  return static_cast<float>(closed / all);
}

}  // namespace

std::vector<int> twin_counts(const Network& network) {
  std::vector<int> counts(network.size(), 1);
  for (const bool are_linked : {false, true}) {
    std::vector<std::pair<std::uint64_t, int>> keys;
    for (int node = 0; node < network.size(); ++node) {
      if (node % kBand == 0) checkpoint();
      std::uint64_t key = scramble(hash_of_traits(network.node_traits, node));
      if (are_linked) key += extend_hash(node, 0);
      for (const int link : network.links(node)) {
        const std::uint64_t traits = hash_of_traits(network.link_traits, link);
        key += are_linked ? extend_hash(network.ends[link], 0) + scramble(traits)
                          : extend_hash(network.ends[link], traits);
      }
      keys.emplace_back(key, node);
    }
    std::ranges::sort(keys);
    for (std::size_t begin = 0, end = 0; begin < keys.size(); begin = end) {
      while (end < keys.size() && keys[end].first == keys[begin].first) ++end;
      for (const auto& [key, node] : std::span(keys).subspan(begin, end - begin)) {
        counts[node] = std::max(counts[node], static_cast<int>(end - begin));
      }
    }
  }
  return counts;
}

double evidence_for(const NetworkPair& pair, const Likeness& likeness,
                    std::span<const int> partners) {
  const Network& rows = pair.rows;
  const Network& columns = pair.columns;
  const auto all_links = static_cast<float>(columns.ends.size());
  const float closed = share_of_closed_paths(columns);
  // The rows are described in their order, each by its links to those before it.
  std::vector<std::vector<int>> kept_before(rows.size());
  std::vector<int> near_to(rows.size(), kNone);
  double bits = 0;
  // Partners are named as equally likely, or as likely as they have links, whichever is shorter.
  constexpr double kLinkless = 0.25;
  std::array<double, 2> naming{};
  double free_weight = static_cast<double>(columns.ends.size()) + kLinkless * columns.size();
  int matched = 0;
  double links = 0;
  double kept = 0;
  for (int row = 0; row < rows.size(); ++row) {
    if (row % 64 == 0) checkpoint();
    const int column = partners[row];
    if (column == kNone) continue;
    if (likeness.compares_data()) bits += likeness.of_nodes(row, column);
    const double weight = columns.degree(column) + kLinkless;
    if (pair.known[row] == kNone) {
      naming[0] += bits_of(static_cast<float>(columns.size() - matched));
      naming[1] += bits_of(static_cast<float>(free_weight / weight));
    }
    free_weight -= weight;
    ++matched;
    for (const int link : rows.links(row)) {
      const int neighbour = rows.ends[link];
      if (neighbour > row || partners[neighbour] == kNone) continue;
      ++links;
      const int other = columns.link_between(column, partners[neighbour]);
      if (other == kNone) continue;
      ++kept;
      float chance = static_cast<float>(columns.degree(column)) *
                     static_cast<float>(columns.degree(partners[neighbour])) / all_links;
      chance /= 1 + chance;
      const auto is_near = [&](int node) { return near_to[node] == row; };
      if (std::ranges::any_of(kept_before[neighbour], is_near)) chance = std::max(chance, closed);
      bits += likeness.of_links(link, other) - bits_of(chance);
      near_to[neighbour] = row;
      kept_before[row].push_back(neighbour);
    }
  }
  return bits - std::ranges::min(naming) - bits_to_choose(kept, links) -
         bits_to_choose(matched, rows.size());
}

}  // namespace gromov::networks
