#include <algorithm>
#include <cmath>

#include "kernels/dispatch.h"
#include "solve/starts/start.h"

namespace gromov {
namespace {

/// The first temperature, in mean prices of a row's columns at a random partition, and the natural
/// logarithm of its fall. Starting four times hotter finds no better partitions.
constexpr double kFirstTemperature = 0.1;
constexpr double kCooling = 2.3;
/// A partition of 1,000 nodes into 42 parts varies by 0.3% between runs, and by no more between 50
/// and 200 sweeps. So several short runs serve better than a long one.
constexpr int kPartitionSweeps = 50;

/// Relaxing ends with a sweep that gains less than this share of the structures' mean square.
constexpr double kLeastGain = 1e-10;
constexpr int kMostRelaxations = 300;

/// Finds a start where the columns are few and their weights free, so that a plan is a partition of
/// the rows. It moves one row at a time: at random while it cools, and then downhill.
///
/// A descent would move all rows at once, and crawl: they all head for the same light columns.
class PartitionAnnealing {
 public:
  /// Valid until the next call.
  const Plan& run(const Problem& problem, Random& random);

 private:
  void add_mass(int row, int column, double mass);
  void compute_slopes(int row);
  double self_loss(int row, int column, int other) const;
  double price_placements(int row, int column);
  void place_at_random(int row, int& column, double temperature, Random& random);
  double relax(int row);

  const Problem* problem_ = nullptr;
  int sides_ = 1;
  Grid plan_;
  std::vector<double> column_mass_;
  /// For each side, entry (l, i) is sum_k structure(k, i) plan(k, l).
  Grid spread_[2];
  Grid seconds_;  ///< The loss's second() of the columns' structure, summed over the sides.
  /// The gradient's current row, up to a constant.
  std::vector<double> slopes_;
  FloatGrid chances_;
  Plan entries_;
};

const Plan& PartitionAnnealing::run(const Problem& problem, Random& random) {
  problem_ = &problem;
  const PreparedGraph& g = problem.g();
  const int columns = problem.h().size();
  sides_ = g.is_symmetric() && problem.h().is_symmetric() ? 1 : 2;
  plan_.assign_zeros(g.size(), columns);
  column_mass_.assign(columns, 0);
  slopes_.resize(columns);
  chances_.assign_zeros(3, columns);
  seconds_.assign_zeros(columns, columns);
  for (int side = 0; side < sides_; ++side) {
    spread_[side].assign_zeros(columns, g.size());
    problem.objective().structure.visit_factored([&](auto loss) {
      for (int l = 0; l < columns; ++l) {
        for (int j = 0; j < columns; ++j)
          seconds_[l][j] += loss.second(problem.h().side(side)[l][j]);
      }
    });
  }

  std::vector<int> column_of(g.size());
  for (int row = 0; row < g.size(); ++row) {
    add_mass(row, column_of[row] = random.below(columns), g.weights[row]);
  }
  double temperature = 0;
  for (int row = 0; row < g.size(); ++row) {
    const double least = price_placements(row, column_of[row]);
    for (const double price : slopes_) temperature += (price - least) / (columns * g.size());
  }
  temperature *= kFirstTemperature;
  for (int sweep = 0; sweep < kPartitionSweeps && temperature > 1e-290; ++sweep) {
    for (int row = 0; row < g.size(); ++row) {
      if (row % 256 == 0) checkpoint();
      place_at_random(row, column_of[row], temperature, random);
    }
    temperature *= 1 - kCooling / kPartitionSweeps;
  }
  const double scale = problem.objective().alpha * (g.mean_square + problem.h().mean_square);
  for (int sweep = 0; sweep < kMostRelaxations; ++sweep) {
    double gain = 0;
    for (int row = 0; row < g.size(); ++row) {
      if (row % 256 == 0) checkpoint();
      gain += relax(row);
    }
    if (gain <= kLeastGain * scale) break;
  }

  entries_.clear();
  for (int row = 0; row < g.size(); ++row) {
    for (int column = 0; column < columns; ++column) {
      if (plan_[row][column] > 0) entries_.push_back({row, column, plan_[row][column]});
    }
  }
  return entries_;
}

void PartitionAnnealing::add_mass(int row, int column, double mass) {
  plan_[row][column] += mass;
  column_mass_[column] += mass;
  for (int side = 0; side < sides_; ++side) {
    const double* structure = problem_->g().side(side)[row];
    double* spread = spread_[side][column];
    for (int i = 0, rows = plan_.rows(); i < rows; ++i) spread[i] += mass * structure[i];
  }
}

void PartitionAnnealing::compute_slopes(int row) {
  const int columns = plan_.columns();
  const double weight = 2 * problem_->objective().alpha / sides_;
  double* slopes = slopes_.data();
  std::copy_n(problem_->linear()[row], columns, slopes);
  for (int l = 0; l < columns; ++l) {
    const double* seconds = seconds_[l];
    const double mass = weight * column_mass_[l];
    for (int j = 0; j < columns; ++j) slopes[j] += mass * seconds[j];
    for (int side = 0; side < sides_; ++side) {
      const double* factors = problem_->h().factor_side(side)[l];
      const double pull = weight * problem_->cross_weight() * spread_[side][l][row];
      for (int j = 0; j < columns; ++j) slopes[j] -= pull * factors[j];
    }
  }
}

/// Q between unit masses of one row in two columns, up to a constant.
double PartitionAnnealing::self_loss(int row, int column, int other) const {
  const PreparedGraph& h = problem_->h();
  const double factor = (h.factor_side(0)[column][other] + h.factor_side(1)[column][other]) / 2;
  return problem_->objective().alpha *
         (seconds_[column][other] / sides_ -
          problem_->cross_weight() * problem_->g().structure[row][row] * factor);
}

/// Turns the slopes into what the row, now all in `column`, would cost in each. Returns the least.
double PartitionAnnealing::price_placements(int row, int column) {
  compute_slopes(row);
  const double mass = problem_->g().weights[row];
  for (int j = 0; j < plan_.columns(); ++j) {
    slopes_[j] += mass * (self_loss(row, j, j) - 2 * self_loss(row, column, j));
  }
  return std::ranges::min(slopes_);
}

void PartitionAnnealing::place_at_random(int row, int& column, double temperature, Random& random) {
  const int columns = plan_.columns();
  const double least = price_placements(row, column);
  for (int j = 0; j < columns; ++j) {
    chances_[0][j] = static_cast<float>(-std::min((slopes_[j] - least) / temperature, 1e3));
  }
  float* chances = chances_[1];
  kernels<LinkKernels>().exponentiate({chances, 1, columns, padded(columns)},
                                      {chances_[0], 1, columns, padded(columns)}, chances_[2]);
  for (int j = 1; j < columns; ++j) chances[j] += chances[j - 1];
  const double draw = random.uniform() * chances[columns - 1];
  const auto drawn =
      static_cast<int>(std::upper_bound(chances, chances + columns - 1, draw) - chances);
  if (drawn == column) return;
  add_mass(row, column, -plan_[row][column]);
  add_mass(row, column = drawn, problem_->g().weights[row]);
}

/// Moves the best amount from the row's dearest column to its cheapest, and returns the gain.
double PartitionAnnealing::relax(int row) {
  compute_slopes(row);
  const auto to = static_cast<int>(std::ranges::min_element(slopes_) - slopes_.begin());
  int from = to;
  for (int j = 0; j < plan_.columns(); ++j) {
    if (plan_[row][j] > 0 && slopes_[j] > slopes_[from]) from = j;
  }
  if (from == to) return 0;
  const double slope = slopes_[to] - slopes_[from];
  const double curvature =
      self_loss(row, to, to) + self_loss(row, from, from) - 2 * self_loss(row, from, to);
  const double held = plan_[row][from];
  const double mass = curvature > 0 ? std::min(held, -slope / (2 * curvature)) : held;
  add_mass(row, from, -mass);
  add_mass(row, to, mass);
  return -mass * (slope + mass * curvature);
}

bool begin_partitioned(Search& search, int /*attempt*/) {
  auto& annealing = search.kept<PartitionAnnealing>();
  search.descent().start_from_plan(annealing.run(*search.problem, search.random));
  return true;
}

}  // namespace

const Start kPartition{"partition", begin_partitioned, &Refiner::finish_if_promising};

}  // namespace gromov
