#include "solve/networks/rounding.h"

#include <algorithm>
#include <utility>

#include "solve/networks/bits.h"

namespace gromov::networks {
namespace {

/// Of a hub's free neighbours, and of all free columns, a row looks at this many.
constexpr int kMostLooks = 256;
constexpr std::size_t kMostTrials = 6;
constexpr int kMostPasses = 8;
/// In bits.
constexpr float kLeastGain = 1;

class Rounding {
 public:
  Rounding(const NetworkPair& pair, const Likeness& likeness)
      : rows_(&pair.rows),
        columns_(&pair.columns),
        known_(pair.known),
        weights_(pair.link_weights),
        likeness_(&likeness),
        partners_(pair.rows.size(), kNone),
        owners_(pair.columns.size(), kNone),
        next_link_(pair.columns.first),
        votes_(pair.columns.size()),
        link_bits_(bits_of(2 + static_cast<float>(pair.columns.size())) / 2) {}

  void take(int row, int column) {
    if (column != kNone && partners_[row] == kNone && owners_[column] == kNone) join(row, column);
  }

  /// Gives a row the best free column among its candidates and beside its neighbours' partners.
  void extend(int row, std::span<const Beliefs::Candidate> candidates) {
    if (partners_[row] != kNone) return;
    const auto is_free = [&](int link) { return owners_[columns_->ends[link]] == kNone; };
    for (const int own : rows_->links(row)) {
      const int partner = partners_[rows_->ends[own]];
      if (partner == kNone) continue;
      int& next = next_link_[partner];
      const int end = columns_->first[partner + 1];
      while (next < end && !is_free(next)) ++next;
      for (int link = next; link < std::min(end, next + kMostLooks); ++link) {
        if (is_free(link)) vote(columns_->ends[link], link_bits_ * weights_[own]);
      }
    }
    for (const auto [column, belief, bid] : candidates) {
      if (owners_[column] == kNone) vote(column, 1 + belief);
    }
    for (const auto& [cost, column] : count_votes(row, 1)) join(row, column);
  }

  /// Gives each row that is left a free column.
  void complete() {
    std::vector<int> free;
    for (int column = 0; column < columns_->size(); ++column) {
      if (owners_[column] == kNone) free.push_back(column);
    }
    for (int row = 0; row < rows_->size(); ++row) {
      if (partners_[row] != kNone) continue;
      checkpoint();
      const auto last = std::span(free).last(std::min<std::size_t>(free.size(), kMostLooks));
      const auto bits = [&](int column) { return likeness_->of_nodes(row, column); };
      std::swap(*std::ranges::max_element(last, {}, bits), free.back());
      join(row, free.back());
      free.pop_back();
    }
  }

  /// Moves a row to a column that keeps more links, in exchange if that has an
  /// owner.
  bool improve(int row) {
    const int own = partners_[row];
    const auto is_kept = [&](int neighbour) {
      return columns_->link_between(own, partners_[neighbour]) != kNone;
    };
    if (known_[row] != kNone || std::ranges::all_of(rows_->neighbours(row), is_kept)) return false;
    for (const int link : rows_->links(row)) {
      const std::span<const int> around = columns_->neighbours(partners_[rows_->ends[link]]);
      if (std::ssize(around) > kMostLooks) continue;
      for (const int column : around) vote(column, link_bits_ * weights_[link]);
    }
    const float at_first = worth_of(row);
    for (const auto& [cost, column] : count_votes(row, kMostTrials)) {
      const int owner = owners_[column];
      if (-cost + link_bits_ < at_first) break;
      if (owner == row) continue;
      if (owner != kNone && (known_[owner] != kNone || rows_->degree(owner) > kMostLooks)) continue;
      const float before = at_first + worth_of(owner);
      join(row, column);
      join(owner, own);
      if (worth_of(row) + worth_of(owner) > before + kLeastGain) return true;
      join(row, own);
      join(owner, column);
    }
    return false;
  }

  const std::vector<int>& partners() const { return partners_; }

 private:
  void join(int row, int column) {
    if (row != kNone) partners_[row] = column;
    owners_[column] = row;
  }

  void vote(int column, float bits) {
    if (votes_[column] == 0) ballot_.emplace_back(0, column);
    votes_[column] += bits;
  }

  /// The best columns since the last count, each after the negative of its votes and its likeness.
  std::span<const std::pair<float, int>> count_votes(int row, std::size_t count) {
    for (auto& [cost, column] : ballot_) {
      cost = -std::exchange(votes_[column], 0) - likeness_->of_nodes(row, column);
    }
    best_.resize(std::min(count, ballot_.size()));
    std::ranges::partial_sort_copy(ballot_, best_);
    ballot_.clear();
    return best_;
  }

  float worth_of(int row) const {
    if (row == kNone) return 0;
    float bits = likeness_->of_nodes(row, partners_[row]);
    for (const int link : rows_->links(row)) {
      const int other = columns_->link_between(partners_[row], partners_[rows_->ends[link]]);
      if (other != kNone)
        bits += weights_[link] * std::max(link_bits_ + likeness_->of_links(link, other), 0.0F);
    }
    return bits;
  }

  const Network* rows_;
  const Network* columns_;
  std::span<const int> known_;
  std::span<const float> weights_;
  const Likeness* likeness_;
  std::vector<int> partners_;
  std::vector<int> owners_;
  std::vector<int> next_link_;  ///< By column: its links before this lead to taken columns.
  std::vector<float> votes_;
  float link_bits_;
  std::vector<std::pair<float, int>> ballot_;
  std::vector<std::pair<float, int>> best_;
};

}  // namespace

std::vector<int> rounded(const NetworkPair& pair, const Beliefs& beliefs,
                         const Likeness& likeness) {
  Rounding rounding(pair, likeness);
  std::vector<std::pair<float, int>> order;
  for (int row = 0; row < pair.rows.size(); ++row) {
    rounding.take(row, pair.known[row]);
    order.emplace_back(beliefs.of(row).empty() ? 0 : -beliefs.of(row)[0].belief, row);
  }
  std::ranges::sort(order);
  for (const auto& [doubt, row] : order) {
    if (-doubt > 0.5) rounding.take(row, beliefs.of(row)[0].column);
  }
  for (const auto& [doubt, row] : order) {
    checkpoint();
    rounding.extend(row, beliefs.of(row));
  }
  rounding.complete();
  for (int pass = 0; pass < kMostPasses; ++pass) {
    int moves = 0;
    for (int row = 0; row < pair.rows.size(); ++row) {
      checkpoint();
      moves += rounding.improve(row) ? 1 : 0;
    }
    if (moves <= pair.rows.size() / 1000) break;
  }
  return rounding.partners();
}

}  // namespace gromov::networks
