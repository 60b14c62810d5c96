#include "solve/constraints/forbidden_pairs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "gromov/transport.h"

namespace gromov {
namespace {

using Kind = Marginals::Kind;
using Nodes = std::vector<int>;

constexpr std::array kGraphNames{"g", "h"};
constexpr std::size_t kListed = 8;

int node_of(Landmark landmark, int side) { return side == 0 ? landmark.row : landmark.column; }

std::string listed(Nodes numbers) {
  std::ranges::sort(numbers);
  std::string text;
  for (std::size_t k = 0; k < std::min(numbers.size(), kListed); ++k) {
    text += concatenate(k == 0 ? "" : ", ", numbers[k]);
  }
  return numbers.size() > kListed ? concatenate(text, " and ", numbers.size() - kListed, " more")
                                  : text;
}

/// The constraints as the nodes of one graph, `side`, see them.
class Outlook {
 public:
  Outlook(const MatrixOf<bool>& forbidden, const std::array<Vector, 2>& masses,
          std::span<const Landmark> landmarks, int side)
      : forbidden_(forbidden),
        own_(masses[side]),
        other_(masses[1 - side]),
        landmarks_(landmarks),
        side_(side) {}

  void require_a_partner_each() const {
    for (int node = 0; node < own_.size(); ++node) {
      bool has_partner = own_[node] == 0;
      for (int k = 0; k < other_.size() && !has_partner; ++k) has_partner = allows(node, k);
      if (!has_partner) refuse_nodes({node}, {});
    }
  }

  /// Throws unless `needed` of these nodes' mass can be placed. The others' masses are limits.
  void require_room_for(double needed) const {
    // One more row, which may go anywhere, fills what these nodes leave free.
    const Index rows = own_.size();
    Vector masses(rows + 1);
    masses << own_, std::max(0.0, other_.sum() - own_.sum());
    Matrix cost = Matrix::Zero(rows + 1, other_.size());
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < other_.size(); ++j) cost(i, j) = allows(i, j) ? 0 : 1;
    }
    const TransportResult least = transport(cost, masses, other_);
    if (own_.sum() - least.cost >= needed - kStrayMass * own_.sum() / 2) return;
    require(needed == own_.sum(), "no plan meets the constraints: they leave room for a mass of ",
            own_.sum() - least.cost, ", but mass is ", needed);

    // The nodes that compete with one that found no room have too little of it (Hall's theorem).
    std::vector<Nodes> senders(other_.size());
    PlanEntry stuck;
    for (const PlanEntry& entry : least.plan) {
      if (entry.row == rows) continue;
      if (allows(entry.row, entry.column)) {
        senders[entry.column].push_back(entry.row);
      } else if (entry.mass > stuck.mass) {
        stuck = entry;
      }
    }
    refuse_rivals_of(stuck.row, senders);
  }

 private:
  bool allows(int node, int partner) const {
    return other_[partner] > 0 &&
           !(side_ == 0 ? forbidden_(node, partner) : forbidden_(partner, node));
  }

  [[noreturn]] void refuse_rivals_of(int node, const std::vector<Nodes>& senders) const {
    Nodes nodes{node};
    Nodes partners;
    std::vector<bool> is_rival(own_.size());
    std::vector<bool> is_partner(other_.size());
    is_rival[node] = true;
    for (std::size_t next = 0; next < nodes.size(); ++next) {
      checkpoint();
      for (int partner = 0; partner < other_.size(); ++partner) {
        if (is_partner[partner] || !allows(nodes[next], partner)) continue;
        is_partner[partner] = true;
        partners.push_back(partner);
        for (const int sender : senders[partner]) {
          if (!is_rival[sender]) nodes.push_back(sender);
          is_rival[sender] = true;
        }
      }
    }
    refuse_nodes(nodes, partners);
  }

  [[noreturn]] void refuse_nodes(const Nodes& nodes, const Nodes& partners) const {
    const auto named = [](const Nodes& own, int side) {
      return concatenate(own.size() == 1 ? "the node of " : "the nodes of ", kGraphNames[side],
                         own.size() == 1 ? " at position " : " at positions ", listed(own));
    };
    const std::string room =
        partners.empty() ? concatenate("no node of ", kGraphNames[1 - side_])
                         : concatenate("only ", named(partners, 1 - side_), ", with room for ",
                                       other_(partners).sum(), " of ", own_(nodes).sum());
    Nodes involved;
    for (int k = 0; k < std::ssize(landmarks_); ++k) {
      const int partner = node_of(landmarks_[k], 1 - side_);
      if (std::ranges::count(nodes, node_of(landmarks_[k], side_)) > 0 ||
          std::ranges::count(partners, partner) == 0) {
        involved.push_back(k);
      }
    }
    refuse("no plan meets the constraints: feature_cost",
           involved.empty() ? " leaves "
                            : concatenate(" and landmarks[", listed(involved), "] leave "),
           named(nodes, side_), " ", room);
  }

  const MatrixOf<bool>& forbidden_;
  const Vector& own_;
  const Vector& other_;
  std::span<const Landmark> landmarks_;
  int side_;
};

void require_feasible(const MatrixOf<bool>& forbidden, std::array<Vector, 2> masses,
                      std::span<const Landmark> landmarks, const Marginals& marginals) {
  const auto outlook = [&](int side) { return Outlook(forbidden, masses, landmarks, side); };
  if (marginals.kind == Kind::matching) {
    for (Vector& own : masses) own = own.cwiseSign();
    const int smaller = masses[0].sum() <= masses[1].sum() ? 0 : 1;
    return outlook(smaller).require_room_for(masses[smaller].sum());
  }
  const bool is_penalised = marginals.kind == Kind::penalised;
  for (const int side : {0, 1}) {
    if (marginals.are_fixed() || (marginals.kind == Kind::free_columns && side == 0) ||
        (is_penalised && std::isinf(marginals.penalty[side]))) {
      outlook(side).require_a_partner_each();
    }
  }
  if (marginals.are_fixed()) outlook(0).require_room_for(masses[0].sum());
  if (marginals.kind == Kind::partial) outlook(0).require_room_for(marginals.mass);
  require(!forbidden.all(), "no plan meets the constraints: feature_cost forbids every pair");
}

}  // namespace

void check_landmarks(const Graph& g, const Graph& h, std::span<const Landmark> landmarks) {
  for (const int side : {0, 1}) {
    const Vector& weights = (side == 0 ? g : h).weights();
    std::map<int, std::size_t> first_use;
    for (std::size_t k = 0; k < landmarks.size(); ++k) {
      const int node = node_of(landmarks[k], side);
      require(node >= 0 && node < weights.size(), "landmarks[", k, "] names node ", node, ", but ",
              kGraphNames[side], " has ", weights.size(), " nodes");
      require(weights[node] > 0, "landmarks[", k, "] names a node of ", kGraphNames[side],
              " whose weight is 0, and which so gets no partner");
      const std::size_t first = first_use.try_emplace(node, k).first->second;
      require(node_of(landmarks[first], 1 - side) == node_of(landmarks[k], 1 - side), "landmarks[",
              first, "] and landmarks[", k, "] give one node of ", kGraphNames[side],
              " two partners");
    }
  }
}

MatrixOf<bool> forbidden_pairs(const Graph& g, const Graph& h, const Matrix& feature_cost,
                               std::span<const Landmark> landmarks, const Marginals& marginals) {
  check_landmarks(g, h, landmarks);
  MatrixOf<bool> forbidden = MatrixOf<bool>::Constant(g.size(), h.size(), false);
  if (feature_cost.size() > 0) forbidden = feature_cost.array() == HUGE_VAL;
  const bool has_infinities = forbidden.any();
  for (std::size_t k = 0; k < landmarks.size(); ++k) {
    const auto [row, column] = landmarks[k];
    require(!forbidden(row, column), "landmarks[", k, "] is a pair that feature_cost[", row, ", ",
            column, "] forbids");
    double excess = g.weights()[row] / h.weights()[column] - 1;
    if (marginals.kind == Kind::matching) excess = 0;
    if (marginals.kind == Kind::free_columns) excess = -1;
    if (excess <= kStrayMass / 4) forbidden.row(row).setConstant(true);
    if (excess >= -kStrayMass / 4) forbidden.col(column).setConstant(true);
    forbidden(row, column) = false;
  }
  // Landmarks alone can always be met: what is left of the heavier nodes may go anywhere else.
  if (has_infinities) require_feasible(forbidden, {g.weights(), h.weights()}, landmarks, marginals);
  return forbidden;
}

}  // namespace gromov
