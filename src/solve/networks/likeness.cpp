#include "solve/networks/likeness.h"

#include <algorithm>

#include "base/random.h"
#include "solve/networks/bits.h"

namespace gromov::networks {
namespace {

constexpr int kMostChancePairs = 1 << 16;
/// The first guess counts as this many partners.
constexpr double kGuessWeight = 20;

}  // namespace

GapEvidence::GapEvidence(std::vector<float> by_chance, float trust) {
  std::ranges::sort(by_chance);
  const std::size_t count = by_chance.size();
  std::vector<float> quantiles{0};
  for (std::size_t rank = 4; rank <= count / 2; rank *= 2) quantiles.push_back(by_chance[rank]);
  for (const std::size_t part : {4, 16}) quantiles.push_back(by_chance[count - 1 - count / part]);
  knots_ = quantiles;
  // Where many pairs are equal, the least other gap must not pass for nearly equal.
  const auto least = std::ranges::upper_bound(by_chance, 0.0F);
  if (least != by_chance.end()) knots_.push_back(*least);
  std::ranges::sort(knots_);
  knots_.erase(std::unique(knots_.begin(), knots_.end()), knots_.end());
  chance_ = counts_of(by_chance);
  guess_ = counts_of(quantiles);
  for (std::size_t k = 0; k < knots_.size(); ++k) {
    chance_[k] = (chance_[k] + 1) / static_cast<double>(count + knots_.size());
    guess_[k] = 0.99 * trust * guess_[k] / static_cast<double>(quantiles.size()) +
                (1 - 0.99 * trust) * chance_[k];
  }
  learn({});
}

std::vector<double> GapEvidence::counts_of(std::span<const float> gaps) const {
  std::vector<double> counts(knots_.size());
  for (const float gap : gaps) {
    const auto [knot, beyond] = place_of(gap);
    counts[knot] += 1 - beyond;
    if (beyond > 0) counts[knot + 1] += beyond;
  }
  return counts;
}

void GapEvidence::learn(std::span<const float> of_partners) {
  // Neighbouring knots are pooled until the ratios fall.
  struct Pool {
    double seen;
    double chance;
    std::size_t knots;
  };
  const std::vector<double> counts = counts_of(of_partners);
  const double total = static_cast<double>(of_partners.size()) + kGuessWeight;
  std::vector<Pool> pools;
  for (std::size_t k = 0; k < knots_.size(); ++k) {
    Pool pool{(counts[k] + kGuessWeight * guess_[k]) / total, chance_[k], 1};
    for (; !pools.empty() && pools.back().seen * pool.chance < pool.seen * pools.back().chance;
         pools.pop_back()) {
      const Pool& last = pools.back();
      pool = {pool.seen + last.seen, pool.chance + last.chance, pool.knots + last.knots};
    }
    pools.push_back(pool);
  }
  bits_.clear();
  for (const auto [seen, chance, knots] : pools) {
    bits_.insert(bits_.end(), knots, bits_of(static_cast<float>(seen / chance)));
  }
}

Likeness::Likeness(const NetworkPair& pair, std::uint64_t seed)
    : pair_(&pair), rows_(&pair.rows), columns_(&pair.columns) {
  for (const int side : {0, 1}) {
    const Network& network = side == 0 ? pair.rows : pair.columns;
    for (int node = 0; node < network.size(); ++node) {
      degree_bits_[side].push_back(bits_of(static_cast<float>(1 + network.degree(node))));
    }
  }
  Random random(seed);
  const auto by_chance = [&](int own, int other, auto gap) {
    std::vector<float> gaps(std::min<std::int64_t>(kMostChancePairs, 4LL * own * other));
    for (float& each : gaps) {
      const int first = random.below(own);
      each = (this->*gap)(first, random.below(other));
    }
    return gaps;
  };
  nodes_ = {by_chance(rows_->size(), columns_->size(), &Likeness::node_gap),
            compares_data() ? 1.0F : 0};
  const Both<int> links{rows_->link_traits.rows(), columns_->link_traits.rows()};
  if (links[0] > 0 && links[1] > 0)
    links_ = {by_chance(links[0], links[1], &Likeness::link_gap), 0.5};
}

std::size_t Likeness::learn(std::span<const int> partners) {
  std::vector<float> of_nodes;
  std::vector<float> of_links;
  std::size_t all_kept = 0;
  for (int row = 0; row < rows_->size(); ++row) {
    if (row % kBand == 0) checkpoint();
    const int column = partners[row];
    if (column == kNone) continue;
    float kept = 0;
    for (const int link : rows_->links(row)) {
      const int other = columns_->link_between(column, partners[rows_->ends[link]]);
      if (other == kNone) continue;
      ++all_kept;
      kept += pair_->link_weights[link];
      if (compares_links()) of_links.push_back(link_gap(link, other));
    }
    if (kept >= 2 || pair_->known[row] != kNone) of_nodes.push_back(node_gap(row, column));
  }
  nodes_.learn(of_nodes);
  links_.learn(of_links);
  return all_kept;
}

}  // namespace gromov::networks
