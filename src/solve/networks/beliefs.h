#pragma once

#include <vector>

#include "solve/networks/hints.h"
#include "solve/networks/likeness.h"

namespace gromov::networks {

/// A sparse soft matching, which belief propagation improves round by round.
///
/// A pair of nodes gains by its likeness and by each link that it keeps, and loses nothing by the
/// others. Each row lists a few candidates, and tells each neighbour what it would believe without
/// that neighbour, so that no guess confirms itself. The neighbours of those candidates are the
/// neighbour's next candidates. Rows bid for columns, which keeps the matching one-to-one.
class Beliefs {
 public:
  struct Candidate {
    int column;
    float belief;  ///< A row's sum to less than 1. The rest is for unlisted columns and for none.
    float bid;     ///< In bits: how much the row prefers it to all its other choices together.
  };

  /// All arguments outlive it. A row lists up to `width` candidates.
  Beliefs(const NetworkPair& pair, const Likeness& likeness,
          const std::vector<std::vector<Hint>>& hints, int width, Threads threads);

  /// One round. A kept link counts `sharpness` times its worth, and a hint `hint_weight` times.
  void update(float sharpness, float hint_weight);

  /// The most believed first.
  std::span<const Candidate> of(int row) const { return rows_[row].candidates; }
  /// For each row, the column that it believes in more than in all others together, or kNone.
  std::vector<int> favourites() const;

 private:
  struct Row {
    std::vector<Candidate> candidates;
    std::vector<float> messages;  ///< For each link, a belief in each candidate.
  };
  /// The bids are in bits, and staying unmatched is one of the others.
  struct Column {
    int top_row = kNone;
    float top_bid = 0;
    float other_bids = 0;
    float all_bids = 0;
  };
  class Update;

  void collect_bids();

  const NetworkPair* pair_;
  const Likeness* likeness_;
  const std::vector<std::vector<Hint>>* hints_;
  int width_;
  Threads threads_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  float unlisted_ = 0;   ///< The bits of a row's unlisted choices together.
  float link_odds_ = 1;  ///< What a kept link multiplies the odds of a pair by.
  float hint_weight_ = 1;
  int round_ = 0;
};

}  // namespace gromov::networks
