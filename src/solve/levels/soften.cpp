#include "solve/levels/soften.h"

#include <algorithm>
#include <cmath>

#include "solve/levels/polish.h"
#include "transport/dense_plans.h"
#include "transport/sinkhorn.h"

namespace gromov::multiscale {
namespace {

/// The cuts between blocks are blurred by this many widths of the entropic kernel. A kernel that is
/// wider than a block then meets an even sample of the nodes within its reach.
constexpr double kBlurredWidths = 3;
constexpr double kSoftTolerance = 1e-3;
constexpr int kMostSoftSteps = 40;
constexpr int kBlockSweeps = 2000;
constexpr double kBlockError = 1e-5;
/// Entries below this share of their row's mass are cut off.
constexpr double kFaintShare = 1e-16;

/// Keeps its potentials from step to step.
class SoftBlock {
 public:
  explicit SoftBlock(Plan sharp) : sharp_(std::move(sharp)), sides_(sides_of(sharp_)) {
    total_ = sides_[0].masses.sum();
    for (const int side : {0, 1}) {
      sides_[side].masses /= sides_[side].masses.sum();
      sinkhorn_.rule(side).keep({sides_[side].masses.data(), sides_[side].parts.size()});
    }
    sinkhorn_.restart({});
  }

  Plan solve(const LinearCost& cost, double temperature) {
    Grid soft;
    int sweeps = kBlockSweeps;
    const double error = sinkhorn_.solve(cost.between(sides_[0].parts, sides_[1].parts),
                                         temperature, kBlockError, sweeps, soft);
    // The sweeps run out where the temperature is tiny beside the costs.
    if (!(error < 100 * kBlockError)) return sharp_;
    PlanSums scratch;
    round_onto(soft, {sinkhorn_.rule(0).weights(), sinkhorn_.rule(1).weights()}, scratch);
    Plan plan;
    for (int i = 0; i < soft.rows(); ++i) {
      for (int j = 0; j < soft.columns(); ++j) {
        if (soft[i][j] <= kFaintShare * sides_[0].masses[i]) continue;
        plan.push_back({sides_[0].parts[i], sides_[1].parts[j], total_ * soft[i][j]});
      }
    }
    return plan;
  }

 private:
  Plan sharp_;
  std::array<BlockSide, 2> sides_;
  double total_ = 0;
  Sinkhorn sinkhorn_;
};

}  // namespace

int soften(Candidate& candidate, const Level& level, const Model& model,
           const SearchOptions& options, Random& random, Threads threads) {
  auto& [plan, overlap, converged] = candidate;
  const double temperature = model.regularization * overlap.mass;
  const auto rank = static_cast<int>(overlap.cross.rows());
  LinearCost cost(model, level);
  cost.assign(overlap, threads);
  const int block_size = std::max(kLeastSoftBlock, kSoftEntries / level.size());
  std::vector<SoftBlock> blocks;
  for (Plan& block : blocks_of(plan, 0, cost, block_size,
                               kBlurredWidths * std::sqrt(temperature / 2), random, threads)) {
    blocks.emplace_back(std::move(block));
  }
  const double tolerance = options.tolerance.value_or(kSoftTolerance);
  for (int step = 1;; ++step) {
    std::vector<Plan> solved(blocks.size());
    threads.for_each(static_cast<int>(blocks.size()),
                     [&](int k, int) { solved[k] = blocks[k].solve(cost, temperature); });
    plan.clear();
    for (Plan& block : solved) plan.insert(plan.end(), block.begin(), block.end());
    const double before = overlap.cost;
    overlap = overlap_of(plan, level, model, rank, threads);
    if (std::abs(overlap.cost - before) <= tolerance * overlap.cost) return step;
    if (step == std::min(kMostSoftSteps, options.max_iterations)) {
      converged = false;
      return step;
    }
    cost.assign(overlap, threads);
  }
}

}  // namespace gromov::multiscale
