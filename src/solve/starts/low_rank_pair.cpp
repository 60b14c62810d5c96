#include "solve/starts/low_rank_pair.h"

#include <algorithm>
#include <cmath>

#include "base/interleaved_sum.h"

namespace gromov {
namespace {

static_assert(LowRankProblem::kMaxRank == CoarseCopy::kRank);

/// Four eigenvectors find the same plans as eight or sixteen for molecules, neurons and clouds in
/// 2-D or 3-D, where they hold over 90% of the structure. Eight gain 1 to 3% where they do not.
constexpr double kEnoughShare = 0.8;
/// Large pairs can afford more. On 24 poses of an animal, four eigenvectors end over 10% above the
/// best known cost twice as often as eight.
constexpr double kEnoughShareIfLarge = 0.995;

/// A linear part of more than this many units is steep.
constexpr double kMostSpread = 3;

/// These keep single precision away from the ends of its range.
constexpr double kLeastWeight = 1e-12;
constexpr double kLargestCost = 1e9;

}  // namespace

void LowRankPair::assign(const Problem& problem) {
  problem_ = &problem;
  sketches_[0] = problem.g().sketch.get();
  sketches_[1] = problem.h().sketch.get();
  unit_ =
      4 * problem.objective().alpha * std::sqrt(spectrum(0).energy) * std::sqrt(spectrum(1).energy);
  rank_ = LowRankProblem::kMaxRank / 2;
  if (share() < (is_large() && is_long() ? kEnoughShareIfLarge : kEnoughShare))
    rank_ = LowRankProblem::kMaxRank;

  const std::size_t levels = std::max(sketches_[0]->levels(), sketches_[1]->levels());
  levels_.resize(std::max(levels_.size(), levels));
  for (Level& level : levels_) level.is_set = false;
  is_steep_ = true;
  if (spectrum(0).rank() == 0 || spectrum(1).rank() == 0 || unit_ < 1e-290) return;
  is_steep_ = !(set_level(0) <= kMostSpread);
}

bool LowRankPair::is_long() const {
  const std::vector<double>& values = spectrum(0).values;
  return values.size() >= 4 && std::abs(values[2]) <= std::abs(values[0]) / 2;
}

double LowRankPair::share() const {
  return std::sqrt(spectrum(0).share(rank_) * spectrum(1).share(rank_));
}

int LowRankPair::level_within(int parts) const {
  int level = std::max(sketches_[0]->levels(), sketches_[1]->levels()) - 1;
  const auto cells = [&] { return std::int64_t{copy(0, level).size()} * copy(1, level).size(); };
  while (level > 0 && cells() > std::int64_t{parts} * parts) --level;
  return level;
}

float LowRankPair::sign(int side, int r) const {
  return r < spectrum(side).rank() && spectrum(side).values[r] > 0 ? 1 : -1;
}

LowRankProblem LowRankPair::at_level(int level) {
  const Level& own = levels_[level];
  if (!own.is_set) set_level(level);
  LowRankProblem low_rank{rank_,
                          copy(0, level).coordinates.view(),
                          copy(1, level).coordinates.view(),
                          own.linear.view(),
                          own.weights[0].data(),
                          own.weights[1].data()};
  for (int r = 0; r < rank_; ++r) {
    low_rank.row_signs[r] = sign(0, r);
    low_rank.column_signs[r] = sign(1, r);
  }
  return low_rank;
}

/// Leaves in `sums_` the mean node cost between every two parts, less the mean of its row.
void LowRankPair::average_node_term(int level) {
  const CoarseCopy& rows = copy(0, level);
  const CoarseCopy& columns = copy(1, level);
  const PreparedGraph& g = problem_->g();
  const PreparedGraph& h = problem_->h();
  shares_.resize(h.size());
  for (int j = 0; j < h.size(); ++j)
    shares_[j] = h.weights[j] / columns.weights[columns.part_of[j]];
  const bool are_rows_merged = rows.size() < g.size();
  if (are_rows_merged) row_sums_.assign_zeros(rows.size(), h.size());
  for (int i = 0; are_rows_merged && i < g.size(); ++i) {
    if (i % 256 == 255) checkpoint();
    const double share = g.weights[i] / rows.weights[rows.part_of[i]];
    const double* linear = problem_->linear()[i];
    double* sums = row_sums_[rows.part_of[i]];
    for (int j = 0; j < h.size(); ++j) sums[j] += share * linear[j];
  }
  for (int i = 0; i < rows.size(); ++i) {
    const double* linear = are_rows_merged ? row_sums_[i] : problem_->linear()[i];
    double* sums = sums_[i];
    if (columns.size() == h.size()) {
      std::copy_n(linear, h.size(), sums);
    } else {
      for (int j = 0; j < h.size(); ++j) sums[columns.part_of[j]] += shares_[j] * linear[j];
    }
  }
  for (int i = 0; i < rows.size(); ++i) {
    double* sums = sums_[i];
    const double mean =
        interleaved_sum(columns.size(), [&](int j) { return columns.weights[j] * sums[j]; });
    for (int j = 0; j < columns.size(); ++j)
      column_means_[j] += rows.weights[i] * (sums[j] -= mean);
  }
}

/// The linear part is the node term, and the product of the nodes' offsets. Constants of rows and
/// of columns change no plan and would cost digits, so they are taken out. Returns the root of
/// its mean square.
double LowRankPair::set_level(int level) {
  const CoarseCopy& rows = copy(0, level);
  const CoarseCopy& columns = copy(1, level);
  Level& own = levels_[level];
  for (const int side : {0, 1}) {
    own.weights[side].clear();
    for (const double weight : copy(side, level).weights) {
      own.weights[side].push_back(static_cast<float>(std::max(weight, kLeastWeight)));
    }
  }
  sums_.assign_zeros(rows.size(), columns.size());
  column_means_.assign(columns.size(), 0);
  if (problem_->objective().node.kind != NodeCost::none) average_node_term(level);

  own.linear.assign_zeros(rows.size(), columns.size());
  const double scale = 1 / unit_;
  double square = 0;
  for (int i = 0; i < rows.size(); ++i) {
    const double pull = 4 * problem_->objective().alpha * rows.offsets[i];
    double* costs = sums_[i];
    for (int j = 0; j < columns.size(); ++j) {
      const double cost = (costs[j] - column_means_[j] - pull * columns.offsets[j]) * scale;
      costs[j] = std::min(std::max(cost, -kLargestCost), kLargestCost);
      own.linear[i][j] = static_cast<float>(costs[j]);
    }
    square += rows.weights[i] * interleaved_sum(columns.size(), [&](int j) {
                return columns.weights[j] * costs[j] * costs[j];
              });
  }
  own.is_set = true;
  return std::sqrt(square);
}

void LowRankPair::write_gradient(const Alignment& alignment, Grid& gradient) {
  auto& [left, right] = factors_;
  left.assign_zeros(rank_ + 1, nodes(0).size());
  right.assign_zeros(rank_ + 1, nodes(1).size());
  for (int r = 0; r < rank_; ++r) {
    for (int i = 0; i < left.columns(); ++i) left[r][i] = nodes(0).coordinates[i][r];
    for (int s = 0; s < rank_; ++s) {
      const double pull = unit_ * sign(0, r) * sign(1, s) * alignment[r * rank_ + s];
      for (int j = 0; j < right.columns(); ++j) right[r][j] -= pull * nodes(1).coordinates[j][s];
    }
  }
  std::ranges::copy(spectrum(0).offsets, left[rank_]);
  for (int j = 0; j < right.columns(); ++j) {
    right[rank_][j] = -4 * problem_->objective().alpha * spectrum(1).offsets[j];
  }
  copy_grid(gradient, problem_->linear(), problem_->threads());
  add_transposed_product(gradient, left.view(), right.view(), problem_->threads());
}

}  // namespace gromov
