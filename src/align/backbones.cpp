#include "gromov/backbones.h"

#include <numeric>
#include <utility>

#include "align/placements.h"
#include "align/residue_order.h"
#include "base/cancellation.h"
#include "base/checks.h"

namespace gromov {
namespace {

// Related proteins need a few. With 20 and 6, one pair of unrelated folds in twelve fell 0.02 short
// of TM-align's score.
constexpr int kPlacements = 36;
constexpr int kFinalists = 8;

/// What a circular permutation must add to the TM-score. No related pair of those gains as much by
/// chance, and one in twenty of the unrelated ones does.
constexpr double kPermutedGain = 0.05;

/// A placement whose TM-score is lower by this much is e times less likely.
constexpr double kTie = 0.02;

/// The distance between neighbours in a chain, in ångströms.
constexpr double kResidueStep = 3.8;

struct Candidate {
  RigidMotion motion;
  bool circular = false;
  std::vector<int> partners{};
  double score = -1;  ///< The TM-score, less the price of a permutation, plus the landmarks' pull.
};

double squared_gap(const FoldPair& pair, const RigidMotion& motion, int i, int j) {
  return (motion(pair.x.points[i]) - pair.y.points[j]).squaredNorm();
}

double weight_sum(const FoldPair& pair, const Candidate& candidate, const TmWeight& weight) {
  double sum = 0;
  for (int i = 0; i < pair.x.size(); ++i) {
    const int j = candidate.partners[i];
    if (j >= 0) sum += weight(squared_gap(pair, candidate.motion, i, j));
  }
  return sum;
}

/// A weight is convex in the squared distance, with its own square as the slope. So each of these
/// least-squares fits raises the sum of the weights.
void refit(const FoldPair& pair, const TmWeight& weight, int steps, Candidate& candidate) {
  for (int step = 0; step < steps; ++step) {
    RigidFit fit;
    for (int i = 0; i < pair.x.size(); ++i) {
      const int j = candidate.partners[i];
      if (j < 0) continue;
      const double own = weight(squared_gap(pair, candidate.motion, i, j));
      fit.add(pair.x.points[i], pair.y.points[j], own * own);
    }
    if (!fit.empty()) candidate.motion = fit.motion();
  }
  const double sum =
      weight_sum(pair, candidate, TmWeight(pair.x.size())) + pair.pull(candidate.motion);
  candidate.score = sum / pair.x.size() - (candidate.circular ? kPermutedGain : 0);
}

/// Pairs the residues and refits the motion in turn, while that gains.
void climb(const FoldPair& pair, ResidueOrder& order, int rounds, Pairing pairing,
           Candidate& candidate) {
  pairing.circular = candidate.circular;
  for (int round = 0; round < rounds; ++round) {
    Candidate next{candidate.motion, candidate.circular};
    next.partners = order.partners(next.motion, pairing);
    refit(pair, pairing.weight, 4, next);
    const double gain = next.score - candidate.score;
    if (gain > 0) candidate = std::move(next);
    if (gain < 2e-4) return;
  }
}

/// Sorts them, and keeps the best of those that place x differently.
void keep_best(const Fold& x, int count, std::vector<Candidate>& candidates) {
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
  std::vector<Candidate> kept;
  for (Candidate& each : candidates) {
    const auto is_alike = [&](const Candidate& other) {
      return each.circular == other.circular && place_alike(x, each.motion, other.motion, 1);
    };
    if (std::ssize(kept) < count && std::none_of(kept.begin(), kept.end(), is_alike)) {
      kept.push_back(std::move(each));
    }
  }
  candidates = std::move(kept);
}

std::vector<Candidate> search(const FoldPair& pair, ResidueOrder& order) {
  const std::vector<RigidMotion> motions = placements(pair, kPlacements);
  Progress progress(std::ssize(motions) + kFinalists);
  // Wide weights and few gaps draw a rough placement in. The true weights then polish it.
  const Pairing rough{.weight = TmWeight(pair.x.size(), 3), .unbroken = 0.2};
  const Pairing exact{.weight = TmWeight(pair.x.size())};
  std::vector<Candidate> candidates;
  for (const RigidMotion& motion : motions) {
    for (const bool circular : {false, true}) {
      candidates.push_back({motion, circular});
      climb(pair, order, 1, rough, candidates.back());
    }
    progress.advance();
    const bool is_hopeless = candidates.back().score + kPermutedGain < 0.6 * candidates[0].score;
    if (is_hopeless && pair.landmarks.empty()) break;
  }
  keep_best(pair.x, kFinalists, candidates);
  for (Candidate& each : candidates) {
    if (each.score < candidates[0].score - 0.15) break;
    climb(pair, order, 10, rough, each);
    climb(pair, order, 20, exact, each);
    progress.advance();
  }
  keep_best(pair.x, kFinalists, candidates);
  return candidates;
}

/// Pairs a stretch that has moved, where it is as long in both chains and has mostly the same
/// kinds.
void pair_moved_loops(const FoldPair& pair, std::vector<int>& partners) {
  const auto& [x, y, landmarks] = pair;
  for (int start = 0, end = 1; end < x.size(); ++end) {
    if (partners[end] < 0) continue;
    const int shift = partners[end] - end;
    if (partners[start] >= 0 && partners[start] - start == shift && end > start + 1 &&
        x.chain_of[start] == x.chain_of[end] &&
        y.chain_of[start + shift] == y.chain_of[end + shift]) {
      int same = 0;
      for (int i = start + 1; i < end; ++i)
        same += x.kinds[i] >= 0 && x.kinds[i] == y.kinds[i + shift];
      const auto is_inside = [&](int j) { return j > start + shift && j < end + shift; };
      if (2 * same >= end - start && std::none_of(partners.begin(), partners.end(), is_inside)) {
        std::iota(partners.begin() + start, partners.begin() + end, start + shift);
      }
    }
    start = end;
  }
}

void keep_closest_pairs(const FoldPair& pair, Index count, Candidate& best) {
  std::vector<std::pair<double, int>> ranked;
  for (int i = 0; i < pair.x.size(); ++i) {
    const int j = best.partners[i];
    if (j >= 0) ranked.emplace_back(squared_gap(pair, best.motion, i, j), i);
  }
  std::sort(ranked.begin(), ranked.end());
  for (Index k = count; k < std::ssize(ranked); ++k) best.partners[ranked[k].second] = -1;
}

/// The search has only the score in mind. This prefers fewer gaps and equal residues, at little
/// cost.
void finish(const FoldPair& pair, ResidueOrder& order, Index most_pairs, Candidate& best) {
  const TmWeight weight(pair.x.size());
  best.partners = order.partners(best.motion, {weight, best.circular, 0.1, 0.2});
  pair_moved_loops(pair, best.partners);
  keep_closest_pairs(pair, most_pairs, best);
  // Landmarks that contradict the order of the chains hold all the same.
  for (const auto [row, column] : pair.landmarks) {
    std::replace(best.partners.begin(), best.partners.end(), column, -1);
    best.partners[row] = column;
  }
  refit(pair, weight, 20, best);
}

/// The best placement's share among those that give most residues other partners.
double share_of_best(const std::vector<Candidate>& candidates) {
  double total = 0;
  for (auto each = candidates.begin(); each != candidates.end(); ++each) {
    const auto agrees = [&](const Candidate& other) {
      int paired = 0, same = 0;
      for (std::size_t i = 0; i < each->partners.size(); ++i) {
        paired += each->partners[i] >= 0;
        same += each->partners[i] >= 0 && each->partners[i] == other.partners[i];
      }
      return 4 * same >= paired;
    };
    if (std::none_of(candidates.begin(), each, agrees)) {
      total += std::exp((each->score - candidates.front().score) / kTie);
    }
  }
  return 1 / total;
}

std::vector<Landmark> checked_landmarks(std::vector<Landmark> landmarks, int rows, int columns) {
  std::vector<bool> has_row(rows), has_column(columns);
  for (const auto [row, column] : landmarks) {
    require(row >= 0 && row < rows && column >= 0 && column < columns, "the landmark (", row, ", ",
            column, ") lies outside the ", rows, " and ", columns, " residues");
    require(!has_row[row] && !has_column[column], "the landmark (", row, ", ", column,
            ") shares a residue with another");
    has_row[row] = has_column[column] = true;
  }
  return landmarks;
}

}  // namespace

BackboneAlignment align_backbones(const Backbone& x, const Backbone& y,
                                  const BackboneOptions& options) {
  require(options.overlap > 0 && options.overlap <= 1,
          "overlap must be above 0 and at most 1, not ", options.overlap);
  const Fold first(x, "x"), second(y, "y");
  const bool swapped = first.size() > second.size();
  FoldPair pair{swapped ? second : first, swapped ? first : second,
                checked_landmarks(options.landmarks, first.size(), second.size())};
  for (Landmark& each : pair.landmarks) {
    if (swapped) std::swap(each.row, each.column);
  }
  ResidueOrder order(pair);
  std::vector<Candidate> candidates = search(pair, order);
  const double share = share_of_best(candidates);
  Candidate& best = candidates.front();
  finish(pair, order, static_cast<Index>(std::ceil(options.overlap * first.size())), best);

  BackboneAlignment result;
  result.partners.assign(first.size(), -1);
  result.confidence.setZero(first.size());
  for (int i = 0; i < pair.x.size(); ++i) {
    const int j = best.partners[i];
    if (j < 0) continue;
    const double steps = squared_gap(pair, best.motion, i, j) / (kResidueStep * kResidueStep);
    result.partners[swapped ? j : i] = swapped ? i : j;
    result.confidence[swapped ? j : i] = share / (1 + steps * steps);
  }
  RigidMotion motion = best.motion;
  if (swapped) {
    motion.rotation.transposeInPlace();
    motion.translation = -motion.rotation.lazyProduct(best.motion.translation);
  }
  result.rotation = motion.rotation;
  result.translation = motion(-first.centre) + second.centre;
  result.tm_score_x = weight_sum(pair, best, TmWeight(first.size())) / first.size();
  result.tm_score_y = weight_sum(pair, best, TmWeight(second.size())) / second.size();
  result.permuted = best.circular;
  return result;
}

}  // namespace gromov
