#pragma once

#include <span>
#include <vector>

#include "solve/networks/network.h"

namespace gromov::networks {

/// How many bits a gap between two things speaks for their being partners: the logarithm of how
/// much more often partners have such a gap than random pairs do. It never rises with the gap.
class GapEvidence {
 public:
  GapEvidence() = default;
  /// From the gaps of random pairs. Until it learns better, it takes a partner to be as likely
  /// among the nearest thousandth of those as among the next thousandth, the next two, and so on.
  /// `trust`, from 0 to 1, is the weight of that guess against the guess that gaps mean nothing.
  GapEvidence(std::vector<float> by_chance, float trust);

  void learn(std::span<const float> of_partners);

  float most() const { return bits_[0]; }
  float operator()(float gap) const {
    const auto [knot, beyond] = place_of(gap);
    return beyond > 0 ? bits_[knot] + beyond * (bits_[knot + 1] - bits_[knot]) : bits_[knot];
  }

 private:
  /// The last knot at or below the gap, and the share of the way to the next.
  std::pair<std::size_t, float> place_of(float gap) const {
    std::size_t knot = knots_.size() - 1;
    if (gap >= knots_[knot]) return {knot, 0};
    while (gap < knots_[knot]) --knot;
    return {knot, (gap - knots_[knot]) / (knots_[knot + 1] - knots_[knot])};
  }
  std::vector<double> counts_of(std::span<const float> gaps) const;

  std::vector<float> knots_{0};
  std::vector<float> bits_{0};
  std::vector<double> chance_{1};
  std::vector<double> guess_{1};
};

/// What the data of two nodes, or of two links, says about their being partners, in bits. Nodes
/// without data are compared by their degrees.
class Likeness {
 public:
  Likeness(const NetworkPair& pair, std::uint64_t seed);

  /// From the pairs of a matching whose links confirm them. Returns the number of kept links.
  std::size_t learn(std::span<const int> partners);

  bool compares_links() const { return rows_->link_traits.columns() > 0; }
  bool compares_data() const { return rows_->node_traits.columns() > 0; }
  float most_of_nodes() const { return nodes_.most(); }
  float of_nodes(int row, int column) const { return nodes_(node_gap(row, column)); }
  float of_links(int own, int other) const {
    return compares_links() ? links_(link_gap(own, other)) : 0;
  }

 private:
  float node_gap(int row, int column) const {
    if (!compares_data()) return std::abs(degree_bits_[0][row] - degree_bits_[1][column]);
    return gap_between(rows_->node_traits, row, columns_->node_traits, column);
  }
  float link_gap(int own, int other) const {
    return gap_between(rows_->link_traits, own, columns_->link_traits, other);
  }

  const NetworkPair* pair_;
  const Network* rows_;
  const Network* columns_;
  Both<std::vector<float>> degree_bits_;
  GapEvidence nodes_;
  GapEvidence links_;
};

}  // namespace gromov::networks
