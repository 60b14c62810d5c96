#include "gromov/common_part.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "base/cancellation.h"

namespace gromov {
namespace {

constexpr Index kMostAtoms = 1000;
// A step visits each atom at most once. These many visits take about a second.
constexpr std::int64_t kVisitsForSize = 200'000'000;
constexpr std::int64_t kVisitsForTies = kVisitsForSize / 8;

struct BondEnd {
  int atom;
  int bond;
  int kind;
};

/// One molecule, with the state of the search in it.
struct BondedAtoms {
  BondedAtoms(const std::vector<Bond>& bonds, Index size)
      : around(size), partners(size, -1), seen(size), is_barred(bonds.size()) {
    for (int bond = 0; const auto& [u, v, kind] : bonds) {
      if (std::min({u, v, kind}) < 0 || std::max(u, v) >= size || u == v) {
        throw std::invalid_argument("a bond needs two atoms of its molecule, and a kind from 0");
      }
      around[u].push_back({v, bond, kind});
      around[v].push_back({u, bond++, kind});
      kinds = std::max(kinds, kind + 1);
    }
  }

  /// Calls `count` with the kind of each bond that a part can still gain by growing from `queue`.
  template <class Count>
  void reach(std::vector<int>& queue, std::int64_t stamp, const Count& count) {
    const std::size_t sources = queue.size();
    for (std::size_t k = 0; k < queue.size(); ++k) {
      const int atom = queue[k];
      for (const BondEnd& end : around[atom]) {
        if (partners[end.atom] >= 0 || is_barred[end.bond]) continue;
        if (k < sources || atom < end.atom) count(end.kind);
        if (std::exchange(seen[end.atom], stamp) != stamp) queue.push_back(end.atom);
      }
    }
  }

  std::vector<std::vector<BondEnd>> around;
  std::vector<int> partners;
  std::vector<std::int64_t> seen;
  std::vector<char> is_barred;
  int kinds = 0;
};

/// Branch and bound. A bond that leaves the part is either followed to each atom that suits, or
/// barred, so that each part is met once.
class PartSearch {
 public:
  PartSearch(const std::vector<Bond>& first, const std::vector<Bond>& second,
             const LabelMatrix& agreement, const CommonPartOptions& options)
      : a_(first, agreement.rows()),
        b_(second, agreement.cols()),
        agreement_(agreement),
        options_(options),
        open_(std::max(a_.kinds, b_.kinds)),
        best_(a_.partners),
        tally_(LabelMatrix::Zero(agreement.rows(), agreement.cols())) {}

  CommonPart run() {
    const auto size = static_cast<int>(best_.size());
    for (int atom = 0; atom < std::ssize(options_.start); ++atom) {
      steps_left_ = 4 * std::int64_t{size};
      const bool may_start = options_.root < 0 || options_.root == atom;
      if (may_start && options_.start[atom] >= 0) pair_and_grow(atom, options_.start[atom]);
    }
    const bool optimal = from_every_root(kVisitsForSize);
    wants_ties_ = true;
    from_every_root(kVisitsForTies);
    Vector shares = Vector::Zero(size);
    for (int atom = 0; atom < size; ++atom) {
      if (best_[atom] < 0) continue;
      const auto count = static_cast<double>(tally_(atom, best_[atom]));
      shares[atom] = ties_ > 0 ? count / static_cast<double>(ties_) : 1;
    }
    return {best_, shares, std::max(best_score_.first, 0), optimal};
  }

 private:
  /// Whether the search came to its end.
  bool from_every_root(std::int64_t visits) {
    steps_left_ = visits / (agreement_.rows() + agreement_.cols() + 50);
    std::vector<int> roots(best_.size());
    std::iota(roots.begin(), roots.end(), 0);
    // The bound falls fastest if the molecule falls apart early.
    std::ranges::stable_sort(roots, std::greater{}, [&](int atom) {
      return std::pair(best_[atom] >= 0, a_.around[atom].size());
    });
    if (options_.root >= 0) roots = {options_.root};
    for (const int root : roots) {
      const int known = best_[root];
      if (known >= 0) pair_and_grow(root, known);
      for (int partner = 0; partner < agreement_.cols(); ++partner) {
        if (partner != known) pair_and_grow(root, partner);
      }
      for (const BondEnd& end : a_.around[root]) a_.is_barred[end.bond] = 1;
    }
    std::ranges::fill(a_.is_barred, 0);
    return steps_left_ > 0;
  }

  void pair_and_grow(int atom, int partner) {
    if (agreement_(atom, partner) < 0 || steps_left_ <= 0) return;
    int gained = 0;
    for (const BondEnd& own : a_.around[atom]) {
      for (const BondEnd& other : b_.around[partner]) {
        if (a_.partners[own.atom] != other.atom || own.kind != other.kind) continue;
        if (a_.is_barred[own.bond]) return;
        ++gained;
      }
    }
    const Score before = score_;
    score_ = {before.first + gained, before.second + agreement_(atom, partner)};
    a_.partners[atom] = partner;
    b_.partners[partner] = atom;
    part_.push_back(atom);
    record();
    grow();
    part_.pop_back();
    a_.partners[atom] = b_.partners[partner] = -1;
    score_ = before;
  }

  void grow() {
    if (--steps_left_ <= 0) return;
    if (++stamp_ % 1024 == 0) checkpoint();
    queue_a_.clear();
    queue_b_.clear();
    const BondEnd* next = nullptr;
    for (const int atom : part_) {
      for (const BondEnd& own : a_.around[atom]) {
        if (a_.partners[own.atom] >= 0 || a_.is_barred[own.bond]) continue;
        const auto suits = [&](const BondEnd& other) { return can_follow(own, other); };
        if (std::ranges::none_of(b_.around[a_.partners[atom]], suits)) continue;
        if (!next) next = &own;
        queue_a_.push_back(atom);
        queue_b_.push_back(a_.partners[atom]);
        break;
      }
    }
    if (!next) return;
    const int from = queue_b_.front();
    if (score_.first + most_to_gain() + int{wants_ties_} <= best_score_.first) return;

    std::vector<int> choices;
    for (const BondEnd& other : b_.around[from]) {
      if (can_follow(*next, other)) choices.push_back(other.atom);
    }
    const int hint = options_.start.empty() ? -1 : options_.start[next->atom];
    std::ranges::stable_sort(choices, std::greater{}, [&](int partner) {
      return std::pair(partner == hint, agreement_(next->atom, partner));
    });
    for (const int partner : choices) pair_and_grow(next->atom, partner);
    a_.is_barred[next->bond] = 1;
    grow();
    a_.is_barred[next->bond] = 0;
  }

  bool can_follow(const BondEnd& own, const BondEnd& other) const {
    return own.kind == other.kind && b_.partners[other.atom] < 0 &&
           agreement_(own.atom, other.atom) >= 0;
  }

  /// For each kind, the fewer of the two molecules' bonds within reach.
  int most_to_gain() {
    std::ranges::fill(open_, 0);
    int most = 0;
    a_.reach(queue_a_, stamp_, [&](int kind) { ++open_[kind]; });
    b_.reach(queue_b_, stamp_, [&](int kind) { most += int{open_[kind]-- > 0}; });
    return most;
  }

  void record() {
    if (score_ < best_score_) return;
    if (score_ > best_score_) {
      best_score_ = score_;
      best_ = a_.partners;
      if (std::exchange(ties_, 0) > 0) tally_.setZero();
    }
    if (!wants_ties_) return;
    ++ties_;
    for (const int atom : part_) ++tally_(atom, a_.partners[atom]);
  }

  using Score = std::pair<int, std::int64_t>;  // The bonds, and then the agreement.

  BondedAtoms a_;
  BondedAtoms b_;
  const LabelMatrix& agreement_;
  const CommonPartOptions& options_;
  std::vector<int> open_;
  std::vector<int> best_;
  LabelMatrix tally_;
  std::vector<int> part_;
  std::vector<int> queue_a_;
  std::vector<int> queue_b_;
  Score score_{0, 0};
  Score best_score_{-1, 0};
  std::int64_t ties_ = 0;
  std::int64_t steps_left_ = 0;
  std::int64_t stamp_ = 0;
  bool wants_ties_ = false;
};

}  // namespace

CommonPart common_part(const std::vector<Bond>& first, const std::vector<Bond>& second,
                       const LabelMatrix& agreement, const CommonPartOptions& options) {
  if (std::max(agreement.rows(), agreement.cols()) > kMostAtoms) {
    throw std::invalid_argument("a molecule has more than 1,000 atoms");
  }
  const auto is_beyond = [&](int partner) { return partner >= agreement.cols(); };
  if ((!options.start.empty() && std::ssize(options.start) != agreement.rows()) ||
      std::ranges::any_of(options.start, is_beyond) || options.root >= agreement.rows()) {
    throw std::invalid_argument("start and root must name atoms of the molecules");
  }
  return PartSearch(first, second, agreement, options).run();
}

}  // namespace gromov
