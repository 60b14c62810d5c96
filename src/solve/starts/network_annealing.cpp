#include <algorithm>
#include <cmath>

#include "kernels/dispatch.h"
#include "solve/starts/start.h"

namespace gromov {
namespace {

/// A round keeps this share of the scores, and adds the neighbours' support times a gain that rises
/// from round to round. At a constant gain the hubs freeze at once, and wrongly: the yeast networks
/// then end at 2 to 7 times the true map's cost. With a rising gain they reach that cost, for any
/// decay from 0.6 to 0.95 and any weight of likeness from 0.15 to 1.
constexpr float kDecay = 0.85F;
constexpr float kFirstGain = 0.05F;
constexpr float kLastGain = 1.5F;
constexpr float kFirstLikeness = 0.5F;
constexpr int kSweeps = 6;
/// Random first scores part nodes that a symmetry exchanges.
constexpr double kNoise = 0.1;

/// The rows that are updated, and those that are summed, at a time.
constexpr int kScoreBand = 32;
constexpr int kSumBand = 128;

/// Finds a start between sparse networks, whose eigenvectors say little, by cooling one soft plan.
///
/// A pair of nodes scores by how much of the plan joins their neighbours, and at first also by how
/// alike the two look. Nodes that are certain freeze first, and fix their neighbours in turn.
class NetworkAnnealing {
 public:
  /// Leaves a cost whose best plan is the start.
  void run(Search& search, int rounds, Grid& cost);

 private:
  struct Workspace {
    FloatGrid moved;
    FloatGrid turned;
    FloatGrid support;
  };

  void balance();
  void renew_scores(int row, float gain, float likeness);
  void add_support(int begin, int end, float gain, Workspace& workspace);

  const Problem* problem_ = nullptr;
  const Links* links_ = nullptr;
  FloatGrid scores_;  ///< Binary logarithms of the plan, but for a constant per row and column.
  FloatGrid plan_;    ///< Without its scales.
  std::vector<float> weights_[2];
  std::vector<float> scales_[2];
  std::vector<float> potentials_;
  FloatGrid band_sums_;
  std::vector<Workspace> workspaces_;
};

void NetworkAnnealing::run(Search& search, int rounds, Grid& cost) {
  problem_ = search.problem;
  links_ = search.links;
  const int rows = problem_->g().size();
  const int columns = problem_->h().size();
  // The plan is scaled so that a node of the larger graph weighs about 1.
  for (const int side : {0, 1}) {
    weights_[side].clear();
    for (const double weight : (side == 0 ? problem_->g() : problem_->h()).weights) {
      weights_[side].push_back(
          static_cast<float>(std::max(weight * std::max(rows, columns), 1e-6)));
    }
    scales_[side].assign(padded(std::ssize(weights_[side])), 1);
  }
  potentials_.assign(padded(columns), 0);
  plan_.reshape(rows, columns);
  scores_.assign_zeros(rows, columns);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j)
      scores_[i][j] = static_cast<float>(kNoise * search.random.uniform());
  }

  const Threads threads = problem_->threads().worth(8.0 * rows * columns);
  workspaces_.resize(threads.count());
  for (int round = 0; round < rounds; ++round) {
    search.pace->step();
    const float done = static_cast<float>(round) / static_cast<float>(rounds);
    balance();
    const float gain = kFirstGain + done * (kLastGain - kFirstGain);
    threads.for_each((rows + kScoreBand - 1) / kScoreBand, [&](int band, int worker) {
      const int end = std::min(rows, (band + 1) * kScoreBand);
      for (int row = band * kScoreBand; row < end; ++row)
        renew_scores(row, gain, kFirstLikeness * (1 - done));
      add_support(band * kScoreBand, end, gain, workspaces_[worker]);
    });
  }
  cost.assign_zeros(rows, columns);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) cost[i][j] = -(scores_[i][j] + potentials_[j]);
  }
}

void NetworkAnnealing::balance() {
  const int rows = plan_.rows();
  const int columns = plan_.columns();
  const LinkKernels& loops = kernels<LinkKernels>();
  const Threads threads = problem_->threads().worth(2.0 * rows * columns);
  band_sums_.reshape((rows + kSumBand - 1) / kSumBand, columns);
  std::ranges::fill(scales_[1], 1);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    threads.for_bands(rows, kSumBand, [&](int begin, int end) {
      const View<float> band{plan_[begin], end - begin, columns, padded(columns)};
      if (sweep == 0) {
        loops.exponentiate(band, {scores_[begin], band.rows, columns, band.stride},
                           potentials_.data());
      }
      loops.scale_rows(band, &weights_[0][begin], scales_[1].data(), &scales_[0][begin],
                       band_sums_[begin / kSumBand]);
    });
    for (int band = 1; band < band_sums_.rows(); ++band) {
      for (int j = 0; j < columns; ++j) band_sums_[0][j] += band_sums_[band][j];
    }
    for (int j = 0; j < columns; ++j)
      scales_[1][j] = std::clamp(weights_[1][j] / band_sums_[0][j], 0x1p-30F, 0x1p30F);
  }
  float* logarithms = band_sums_[0];
  std::ranges::copy(scales_[1], logarithms);
  loops.take_logarithms(logarithms, columns);
  for (int j = 0; j < columns; ++j) potentials_[j] += logarithms[j];
}

/// Lets the row's scores decay, and takes off what is unlike in the nodes' statistics and data.
void NetworkAnnealing::renew_scores(int row, float gain, float likeness) {
  const int columns = plan_.columns();
  float* scores = scores_[row];
  for (int j = 0; j < columns; ++j) scores[j] *= kDecay;
  for (int k = 0; k < Links::kStatistics; ++k) {
    const float own = links_[0].statistics[k][row];
    const float* others = links_[1].statistics[k];
    for (int j = 0; j < columns; ++j) scores[j] -= likeness * (own - others[j]) * (own - others[j]);
  }
  const Objective& objective = problem_->objective();
  if (objective.node.kind == NodeCost::none) return;
  const double weight = gain * static_cast<double>(std::max(plan_.rows(), columns)) /
                        (4 * objective.alpha * links_[0].unit * links_[1].unit);
  const double* costs = problem_->linear()[row];
  const double least = *std::min_element(costs, costs + columns);
  for (int j = 0; j < columns; ++j)
    scores[j] -= static_cast<float>(std::min(1e3, weight * (costs[j] - least)));
}

/// Adds these rows of (first links) plan (second links)^T. Both products sum whole rows, so the
/// band is transposed between them.
void NetworkAnnealing::add_support(int begin, int end, float gain, Workspace& workspace) {
  const int columns = plan_.columns();
  const int rows = end - begin;
  const LinkKernels& loops = kernels<LinkKernels>();
  const auto sum_linked = [&](const Links::Lists& lists, int node, const FloatGrid& matrix,
                              const float* scales, float* out) {
    loops.sum_linked_rows(out, matrix.view(), scales, lists.links.data() + lists.begin[node],
                          lists.begin[node + 1] - lists.begin[node]);
  };
  const int sides = problem_->g().is_symmetric() && problem_->h().is_symmetric() ? 1 : 2;
  auto& [moved, turned, support] = workspace;
  moved.reshape(kScoreBand, columns);
  turned.assign_zeros(columns, kScoreBand);
  support.reshape(columns, kScoreBand);
  for (int side = 0; side < sides; ++side) {
    for (int i = 0; i < rows; ++i)
      sum_linked(links_[0].sides[side], begin + i, plan_, scales_[0].data(), moved[i]);
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < rows; ++i) turned[j][i] = moved[i][j];
    }
    for (int j = 0; j < columns; ++j)
      sum_linked(links_[1].sides[side], j, turned, scales_[1].data(), support[j]);
    const float share = gain / static_cast<float>(sides);
    for (int first = 0; first < columns; first += 64) {
      for (int i = 0; i < rows; ++i) {
        float* scores = scores_[begin + i];
        for (int j = first; j < std::min(columns, first + 64); ++j)
          scores[j] += share * support[j][i];
      }
    }
  }
}

/// Networks of 1,000 nodes with a quarter of their edges changed end within 8% of the true map's
/// cost after 30 rounds, and within 1% after 60.
bool begin_annealed(Search& search, int /*attempt*/) {
  const int rounds = search.effort == Effort::fast ? 30 : 70;
  search.kept<NetworkAnnealing>().run(search, rounds, search.descent().scratch());
  search.descent().start_from_scratch_cost();
  return true;
}

}  // namespace

const Start kAnnealing{"annealing", begin_annealed, &Refiner::finish_if_promising};

}  // namespace gromov
