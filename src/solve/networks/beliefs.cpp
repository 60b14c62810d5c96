#include "solve/networks/beliefs.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/select.h"
#include "solve/networks/bits.h"

namespace gromov::networks {
namespace {

/// The chance that a link of a true pair is kept, and the odds that a node has no partner. Results
/// on Douban move by less than a point for 0.4 in place of the one, or 0.01 of the other.
constexpr float kKept = 0.7F;
constexpr float kAlone = 0.05F;
/// A round renews the rows in this many turns, each of which sees the turns before.
constexpr int kTurns = 8;
constexpr int kRowsPerTask = 64;
/// A column with more links proposes only some of its neighbours in a round.
constexpr int kMostProposals = 192;
/// A message is passed over if it would raise odds by less than this share, or is below this.
constexpr float kFaint = 0.05F;
constexpr float kLeastBelief = 0.002F;
/// A candidate is dropped if it is this many bits behind the best, even without any one link.
constexpr float kHopeless = 10;
constexpr float kCertain = 1e6;

}  // namespace

/// Renews one row at a time from the state of the others.
class Beliefs::Update {
 public:
  explicit Update(const Beliefs& beliefs)
      : all_(&beliefs), rows_(&beliefs.pair_->rows), columns_(&beliefs.pair_->columns) {}

  void run(int row, Row& out) {
    row_ = row;
    if (const int known = all_->pair_->known[row]; known != kNone) {
      out.candidates.assign(1, {known, 1, kCertain});
      out.messages.assign(rows_->degree(row), 1);
      return;
    }
    recall();
    for (const int link : rows_->links(row)) listen(link);
    choose();
    tell(out);
  }

 private:
  /// A column that is considered for the row.
  struct Offer {
    int column;
    float bits = 0;  ///< From the hint and the links.
    float old_bid = kNever;
    float heard = 0;  ///< The odds that the current link adds.
    int rank = kNone;
  };
  struct Support {
    int offer;
    float bits;
  };
  struct Choice {
    float cost;  ///< The price less all that speaks for it, in bits.
    int offer;
    float price;

    auto operator<=>(const Choice&) const = default;
  };

  int& place_of(int column) {
    const std::size_t mask = table_.size() - 1;
    std::size_t at = (static_cast<std::uint64_t>(column) * kGoldenRatio >> 40) & mask;
    while (table_[at] != kNone && offers_[table_[at]].column != column) at = (at + 1) & mask;
    return table_[at];
  }

  void make_room(std::size_t more) {
    if (2 * (offers_.size() + more) < table_.size()) return;
    table_.assign(std::bit_ceil(4 * (offers_.size() + more)), kNone);
    for (int k = 0; k < std::ssize(offers_); ++k) place_of(offers_[k].column) = k;
  }

  int offer_of(int column) {
    int& place = place_of(column);
    if (place == kNone) {
      place = static_cast<int>(offers_.size());
      offers_.push_back({column});
      // In a large network, most of the time would go into waiting for these.
      __builtin_prefetch(&all_->columns_[column]);
      __builtin_prefetch(columns_->node_traits[column]);
    }
    return place;
  }

  /// Begins with the row's last candidates and its hints.
  void recall() {
    const std::vector<Hint>& hints = (*all_->hints_)[row_];
    table_.assign(std::bit_ceil(3 * std::min<std::size_t>(offers_.size(), 2048) + 1), kNone);
    offers_.clear();
    supports_.clear();
    support_ends_.clear();
    strongest_ = 0;
    make_room(hints.size() + all_->width_);
    for (const Candidate& old : all_->of(row_)) offers_[offer_of(old.column)].old_bid = old.bid;
    // The hints keep their total chance, which their likeness shares out anew.
    float total = 0;
    float liked = 0;
    for (const auto [column, chance] : hints) {
      total += chance;
      liked += chance * odds_of(all_->likeness_->of_nodes(row_, column));
    }
    for (const auto [column, chance] : hints) {
      const float odds = chance * static_cast<float>(columns_->size()) * total / liked;
      offers_[offer_of(column)].bits = all_->hint_weight_ * bits_of(1 + odds);
    }
    recalled_ = static_cast<int>(offers_.size());
  }

  /// Adds what the neighbour at a link believes.
  void listen(int link) {
    const int neighbour = rows_->ends[link];
    const int back = rows_->reverse[link];
    const Row& source = all_->rows_[neighbour];
    const std::size_t count = source.candidates.size();
    const auto message =
        std::span(source.messages).subspan((back - rows_->first[neighbour]) * count, count);
    const float gain = all_->link_odds_ * kKept /
                       (1 - kKept * std::accumulate(message.begin(), message.end(), 0.0F));
    const std::size_t begin = supports_.size();
    for (std::size_t k = 0; k < count; ++k) {
      if (message[k] < kLeastBelief || gain * message[k] < kFaint) continue;
      spread(back, source.candidates[k].column, gain * message[k]);
    }
    const float weight = all_->pair_->link_weights[link];
    for (Support& support : std::span(supports_).subspan(begin)) {
      Offer& offer = offers_[support.offer];
      support.bits = weight * bits_of(1 + std::exchange(offer.heard, 0));
      offer.bits += support.bits;
      strongest_ = std::max(strongest_, support.bits);
    }
    support_ends_.push_back(supports_.size());
  }

  /// Adds odds to the neighbours of a column, whose links are compared with `back`.
  void spread(int back, int column, float odds) {
    const Likeness& likeness = *all_->likeness_;
    const auto add = [&](int offer, int link) {
      if (offers_[offer].heard == 0) supports_.push_back({offer, 0});
      offers_[offer].heard +=
          likeness.compares_links() ? odds * odds_of(likeness.of_links(back, link)) : odds;
    };
    const int degree = columns_->degree(column);
    make_room(std::min(degree, kMostProposals));
    if (degree <= kMostProposals) {
      for (const int link : columns_->links(column)) add(offer_of(columns_->ends[link]), link);
      return;
    }
    for (int offer = 0; offer < recalled_; ++offer) {
      const int link = columns_->link_between(column, offers_[offer].column);
      if (link != kNone) add(offer, link);
    }
    const int start = Random(extend_hash(row_, all_->round_)).below(degree);
    for (int k = 0; k < kMostProposals; ++k) {
      const int link = columns_->first[column] + (start + k) % degree;
      if (const int offer = offer_of(columns_->ends[link]); offer >= recalled_) add(offer, link);
    }
  }

  /// The other rows' bids for the column.
  float price_of(const Offer& offer) const {
    const Column& column = all_->columns_[offer.column];
    if (column.top_row == row_) return column.other_bids;
    const float all = column.all_bids;
    if (offer.old_bid < all - 10) return all;
    return all + bits_of(std::max(1 - odds_of(offer.old_bid - all), 0.5F));
  }

  /// Keeps the best offers as `choices_`, in order, and sums the others in `rest_`.
  void choose() {
    const float most = all_->likeness_->most_of_nodes();
    const float margin = strongest_ + kHopeless;
    float best = all_->unlisted_;
    choices_.clear();
    for (int k = 0; k < std::ssize(offers_); ++k) {
      const Offer& offer = offers_[k];
      if (offer.bits + most < best - margin) continue;
      const float price = price_of(offer);
      if (offer.bits + most - price < best - margin) continue;
      // Among equals, each row prefers others.
      const auto whim = static_cast<float>(extend_hash(row_, offer.column) >> 54) * 0x1p-16F;
      const float bits = offer.bits + all_->likeness_->of_nodes(row_, offer.column) + whim - price;
      best = std::max(best, bits);
      choices_.push_back({-bits, k, price});
    }
    std::erase_if(choices_, [&](const Choice& choice) { return -choice.cost < best - margin; });
    const std::size_t count = std::min<std::size_t>(choices_.size(), all_->width_);
    move_least_to_front(std::span(choices_), count);
    float dropped = 0;
    for (const Choice& choice : std::span(choices_).subspan(count)) {
      dropped += odds_of(-choice.cost - best);
    }
    rest_ = dropped > 0 ? either(all_->unlisted_, best + bits_of(dropped)) : all_->unlisted_;
    choices_.resize(count);
    std::ranges::sort(choices_);
  }

  /// Turns bits into shares, beside `rest_`. Returns the bits of the total.
  float normalise(std::span<float> values) const {
    float top = rest_;
    for (const float value : values) top = std::max(top, value);
    float sum = odds_of(rest_ - top);
    for (float& value : values) sum += value = odds_of(value - top);
    for (float& value : values) value /= sum;
    return top + bits_of(sum);
  }

  void tell(Row& out) {
    const std::size_t count = choices_.size();
    bits_.clear();
    float without_best = rest_;
    for (const Choice& choice : choices_) {
      if (!bits_.empty()) without_best = either(without_best, -choice.cost);
      offers_[choice.offer].rank = static_cast<int>(bits_.size());
      bits_.push_back(-choice.cost);
    }
    out.messages.resize(count * support_ends_.size());
    for (std::size_t link = 0, next = 0; link < support_ends_.size(); ++link) {
      const auto message = std::span(out.messages).subspan(link * count, count);
      std::ranges::copy(bits_, message.begin());
      for (; next < support_ends_[link]; ++next) {
        const int rank = offers_[supports_[next].offer].rank;
        if (rank != kNone) message[rank] -= supports_[next].bits;
      }
      normalise(message);
    }
    const float total = normalise(bits_);
    out.candidates.clear();
    for (std::size_t k = 0; k < count; ++k) {
      const auto [cost, offer, price] = choices_[k];
      float bid = price - cost - (k == 0 ? without_best : total + bits_of(1 - bits_[k]));
      // Rows that all bid at once would otherwise swing between two columns.
      if (offers_[offer].old_bid > kNever) bid = (bid + offers_[offer].old_bid) / 2;
      out.candidates.push_back({offers_[offer].column, bits_[k], bid});
    }
  }

  const Beliefs* all_;
  const Network* rows_;
  const Network* columns_;
  int row_ = 0;
  std::vector<Offer> offers_;
  int recalled_ = 0;        ///< So many offers come first that no link proposed.
  std::vector<int> table_;  ///< Finds offers by their columns. Small, so that it stays in cache.
  std::vector<Support> supports_;
  std::vector<std::size_t> support_ends_;  ///< By link.
  float strongest_ = 0;                    ///< Of the supports.
  std::vector<Choice> choices_;
  float rest_ = 0;
  std::vector<float> bits_;
};

Beliefs::Beliefs(const NetworkPair& pair, const Likeness& likeness,
                 const std::vector<std::vector<Hint>>& hints, int width, Threads threads)
    : pair_(&pair),
      likeness_(&likeness),
      hints_(&hints),
      width_(width),
      threads_(threads),
      rows_(pair.rows.size()),
      columns_(pair.columns.size()) {
  for (int row = 0; row < pair.rows.size(); ++row) {
    if (pair.known[row] != kNone) Update(*this).run(row, rows_[row]);
  }
  collect_bids();
}

void Beliefs::collect_bids() {
  std::ranges::fill(columns_, Column{.top_bid = kNever});
  for (int row = 0; row < std::ssize(rows_); ++row) {
    if (row % kBand == 0) checkpoint();
    for (auto [index, belief, bid] : of(row)) {
      Column& column = columns_[index];
      if (bid > column.top_bid) {
        std::swap(bid, column.top_bid);
        column.top_row = row;
      }
      column.other_bids = either(column.other_bids, bid);
    }
  }
  double free = kAlone * static_cast<double>(columns_.size());
  for (Column& column : columns_) {
    column.all_bids = either(column.top_bid, column.other_bids);
    free += odds_of(-column.all_bids);
  }
  unlisted_ = bits_of(static_cast<float>(free));
}

void Beliefs::update(float sharpness, float hint_weight) {
  hint_weight_ = hint_weight;
  ++round_;
  const auto links = static_cast<float>(std::max<std::size_t>(pair_->columns.ends.size(), 1));
  const auto columns = static_cast<float>(columns_.size());
  link_odds_ = odds_of(sharpness * bits_of(1 + columns * columns / links));

  const Threads threads = threads_.worth(300.0 * links);
  std::vector<Update> updates(threads.count(), Update(*this));
  std::vector<Row> renewed(rows_.size() / kTurns + 1);
  for (int turn = 0; turn < kTurns; ++turn) {
    const int count = (pair_->rows.size() - turn + kTurns - 1) / kTurns;
    threads.for_each((count + kRowsPerTask - 1) / kRowsPerTask, [&](int task, int worker) {
      for (int k = task * kRowsPerTask; k < std::min(count, (task + 1) * kRowsPerTask); ++k) {
        updates[worker].run(k * kTurns + turn, renewed[k]);
      }
    });
    for (int k = 0; k < count; ++k) rows_[k * kTurns + turn] = std::move(renewed[k]);
  }
  collect_bids();
}

std::vector<int> Beliefs::favourites() const {
  std::vector<int> columns(rows_.size(), kNone);
  for (int row = 0; row < std::ssize(rows_); ++row) {
    if (of(row).empty() || of(row)[0].belief <= 0.5) continue;
    if (columns_[of(row)[0].column].top_row == row) columns[row] = of(row)[0].column;
  }
  return columns;
}

}  // namespace gromov::networks
