#include "align/residue_order.h"

#include <numeric>
#include <utility>

#include "base/cancellation.h"

namespace gromov {
namespace {

constexpr int kBall = 8;

/// Two chains correspond if each is the other's best, or if this share of the shorter one lies on
/// the other, as where a chain was cleaved.
constexpr double kCovered = 0.3;

/// A landmark outweighs all else.
constexpr double kPinned = 1e6;

}  // namespace

// TM-align pairs no residues that are further apart than this. The bound keeps complexes sparse.
ResidueOrder::ResidueOrder(const FoldPair& pair)
    : pair_(pair),
      cutoff_(std::min(1.5 * std::pow(pair.x.size(), 0.3) + 3.5, 16.0)),
      near_(pair.x.size()) {
  const std::vector<Point>& points = pair.y.points;
  for (int start = 0; start < pair.y.size(); start += kBall) {
    const int end = std::min(start + kBall, pair.y.size());
    Ball ball{Point::Zero(), 0};
    for (int j = start; j < end; ++j) ball.centre += points[j] / (end - start);
    for (int j = start; j < end; ++j) {
      ball.radius = std::max(ball.radius, (points[j] - ball.centre).norm());
    }
    balls_.push_back(ball);
  }
}

std::vector<int> ResidueOrder::partners(const RigidMotion& motion, const Pairing& pairing) {
  find_near_pairs(motion, pairing);
  std::vector<int> rows;
  for (const int chain : pair_chains()) {
    const int length = pair_.x.length(chain);
    const int cut = pairing.circular ? best_cut(chain, pairing.unbroken) : 0;
    for (int k = 0; k < length; ++k) rows.push_back(pair_.x.starts[chain] + (cut + k) % length);
  }
  std::vector<int> result(pair_.x.size(), -1);
  for (const Link& link : best_path(rows, pairing.unbroken)) result[rows[link.step]] = link.column;
  return result;
}

void ResidueOrder::find_near_pairs(const RigidMotion& motion, const Pairing& pairing) {
  const auto& [x, y, landmarks] = pair_;
  for (int i = 0; i < x.size(); ++i) {
    checkpoint();
    near_[i].clear();
    const Point moved = motion(x.points[i]);
    for (int start = 0; start < y.size(); start += kBall) {
      const auto& [centre, radius] = balls_[start / kBall];
      if ((moved - centre).squaredNorm() > (radius + cutoff_) * (radius + cutoff_)) continue;
      for (int j = start; j < std::min(start + kBall, y.size()); ++j) {
        const double square = (moved - y.points[j]).squaredNorm();
        if (square > cutoff_ * cutoff_) continue;
        const bool is_same = x.kinds[i] >= 0 && x.kinds[i] == y.kinds[j];
        near_[i].push_back({j, pairing.weight(square) + (is_same ? pairing.same_kind : 0)});
      }
    }
  }
  for (const auto [row, column] : landmarks) near_[row].assign(1, {column, kPinned});
}

/// Drops the pairs of chains that do not correspond, and orders x's chains as their partners lie.
std::vector<int> ResidueOrder::pair_chains() {
  const Fold& x = pair_.x;
  const Fold& y = pair_.y;
  std::vector<int> order(x.chain_count());
  std::iota(order.begin(), order.end(), 0);
  if (x.chain_count() == 1 && y.chain_count() == 1) return order;

  // A residue votes for its nearest, with a weight that mere contact hardly earns.
  const auto lighter = [](const Near& a, const Near& b) { return a.weight < b.weight; };
  Matrix votes = Matrix::Zero(x.chain_count(), y.chain_count());
  Matrix places = votes;
  for (int i = 0; i < x.size(); ++i) {
    if (near_[i].empty()) continue;
    const auto [j, weight] = *std::max_element(near_[i].begin(), near_[i].end(), lighter);
    const double vote = std::pow(weight, 4);
    votes(x.chain_of[i], y.chain_of[j]) += vote;
    places(x.chain_of[i], y.chain_of[j]) += vote * j;
  }
  const Vector best_of_x = votes.rowwise().maxCoeff(), best_of_y = votes.colwise().maxCoeff();
  std::vector<double> place(x.chain_count());
  for (const int chain : order) {
    Index best = 0;
    if (votes.row(chain).maxCoeff(&best) > 0) place[chain] = places(chain, best) / best_of_x[chain];
    const auto is_foreign = [&](const Near& near) {
      const int other = y.chain_of[near.column];
      return near.weight < kPinned &&
             votes(chain, other) < std::min(std::max(best_of_x[chain], best_of_y[other]),
                                            kCovered * std::min(x.length(chain), y.length(other)));
    };
    for (int i = x.starts[chain]; i < x.starts[chain + 1]; ++i) std::erase_if(near_[i], is_foreign);
  }
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return place[a] < place[b]; });
  return order;
}

/// The chain is aligned twice in a row, and cut where the best stretch of its own length starts.
int ResidueOrder::best_cut(int chain, double unbroken) {
  const int length = pair_.x.length(chain);
  std::vector<int> rows(2 * static_cast<std::size_t>(length));
  for (int k = 0; k < 2 * length; ++k) rows[k] = pair_.x.starts[chain] + k % length;
  const std::vector<Link> path = best_path(rows, unbroken);
  int cut = 0;
  double most = 0;
  for (std::size_t first = 0, last = 0; first < path.size(); ++first) {
    while (last + 1 < path.size() && path[last + 1].step < path[first].step + length) ++last;
    const double sum = path[last].sum - (first == 0 ? 0 : path[first - 1].sum);
    if (sum > most) most = sum, cut = path[first].step % length;
  }
  return cut;
}

/// The heaviest pairs that rise both in their step along `rows` and in their column.
std::vector<ResidueOrder::Link> ResidueOrder::best_path(const std::vector<int>& rows,
                                                        double unbroken) {
  struct Best {
    double sum = 0;
    int link = 0;
  };
  const int columns = pair_.y.size();
  std::vector<Best> tree(columns + 1);   // Fenwick's, for the best link before a column.
  std::vector<int> latest(columns + 1);  // The last link in the column before.
  links_.assign(1, {0, -2, -1, 0});
  Best overall;
  for (int step = 0; step < std::ssize(rows); ++step) {
    checkpoint();
    // By falling column, so that no pair builds on one of its own row.
    const std::vector<Near>& near = near_[rows[step]];
    for (auto each = near.rbegin(); each != near.rend(); ++each) {
      const auto [column, weight] = *each;
      Best best;
      for (int k = column; k > 0; k &= k - 1) {
        if (tree[k].sum > best.sum) best = tree[k];
      }
      const Link& diagonal = links_[latest[column]];
      if (diagonal.step == step - 1 && diagonal.sum + unbroken >= best.sum) {
        best = {diagonal.sum + unbroken, latest[column]};
      }
      links_.push_back({best.sum + weight, step, column, best.link});
      best = {links_.back().sum, static_cast<int>(links_.size()) - 1};
      latest[column + 1] = best.link;
      for (int k = column + 1; k <= columns && tree[k].sum < best.sum; k += k & -k) tree[k] = best;
      if (best.sum > overall.sum) overall = best;
    }
  }
  std::vector<Link> path;
  for (int at = overall.link; at > 0; at = links_[at].previous) path.push_back(links_[at]);
  std::reverse(path.begin(), path.end());
  return path;
}

}  // namespace gromov
