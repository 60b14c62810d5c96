#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

#include "base/interleaved_sum.h"
#include "kernels/dispatch.h"
#include "solve/starts/smooth_gradient.h"
#include "solve/starts/start.h"

// Starts are searched in single precision, since each only has to lie near the right local minimum.
// Each has its own lane of a vector, so nothing is summed across lanes, and every instruction set
// gives the same bits. Between large graphs `fast` shares the default's search: the default
// includes all the work of `fast`, and a second descent would halve its speed.

// The figures in the comments are mean excesses over the best known costs, on other samples than
// those of benchmarks/search.py.

namespace gromov {
namespace {

constexpr int kLanes = Lanes::kCount;

/// Colder starts keep more of their random details: 30 points in 2-D end 0.9% above at this
/// temperature, 1.7% at 0.1 and 3.5% at 0.05.
constexpr double kHottest = 0.18;
/// Above the product of the leading eigenvalues, every start melts into one.
constexpr double kShareOfMelting = 0.55;

/// The starts agree if there are at most this many distinct results for each.
constexpr double kAgreement = 0.3;

/// In temperatures: the squared distance between like alignments, the gap between like energies,
/// and how much a finer level may yet change the gap between two results.
constexpr double kLikeAlignments = 0.1;
constexpr double kLikeEnergies = 1e-3;
constexpr double kSlack = 0.2;
/// The coarsest copies of a round shape can agree by chance. With kSlack there too, and with half
/// of the results dropped, 1.5% of pairs of one protein's chains end in a wrong orientation.
constexpr double kCoarsestSlack = 0.8;
/// Results of different levels are the same if the cosine between them is above this.
constexpr double kKnownCosine = 0.99;

template <class Item>
void grow(std::vector<Item>& items, std::size_t size) {
  if (items.size() < size) items.resize(size);
}

/// The root of an eigenvalue's share of the spectrum's norm.
double extent(const Spectrum& spectrum, int r) {
  return std::sqrt(std::abs(spectrum.values[r]) / std::sqrt(spectrum.energy)) + 1e-9;
}

/// Finds starts by cooling many soft plans between the sketches of two graphs.
///
/// Between structures of low rank a plan matters only through its alignment, which says how it
/// turns one graph's eigenvectors into the other's. The search draws such turns, cools them all on
/// the coarsest copies, and takes the best distinct ones on to finer copies.
class AlignmentSearch {
 public:
  struct Budget {
    /// Batches of eight starts. Their number doubles from the least until the starts agree.
    int least_batches = 1;
    int most_batches = 1;
    int finest_parts = 0;  ///< See LowRankPair::level_within().
    double margin = 0;     ///< Results that lie further above the best are dropped.
    /// Whether the last run was on this pair. Its results are taken further if it drew as many.
    bool follows = false;
  };

  /// The pair is not steep, and outlives the use of the results.
  void run(LowRankPair& pair, const Budget& budget, Random& random);

  /// Looks for a better result among the mirror images of the best, and leaves only that one.
  /// Returns whether that was worth doing.
  bool mirror_best();

  /// The results are distinct, and ranked by their free energy.
  int size() const { return static_cast<int>(ranked_.size()); }
  Alignment alignment(int rank) const;

  /// Whether the result is, but for details, the one that was the best before a run that follows.
  bool is_known(int rank) const;

 private:
  struct Batch {
    Lanes alignment[LowRankProblem::kMaxRank * LowRankProblem::kMaxRank];
    Lanes energy;
    std::vector<Lanes> potentials;
  };
  struct Workspace {
    std::vector<Lanes> plan;
    std::vector<Lanes> drift;
    std::vector<Lanes> scratch;
  };
  struct Place {
    int batch;
    int lane;
  };
  struct Cooling {
    int steps;
    float factor;  ///< On the temperature after each step.
    int sweeps;    ///< Of each step. The last one, which gives the energy, takes more.
    int last_sweeps;
    float momentum;  ///< Turning an alignment takes many small steps in one direction.
  };

  /// Between large graphs a descent costs so much more than the search that the search draws all
  /// its starts, goes on to the end even with one result, and cools slowly. An alignment turns
  /// slowly in the cold, and the energies of those that have not come to rest mislead.
  bool is_patient() const { return pair_->is_large(); }
  Cooling cooling_at(int level) const;
  void drop_beyond(double margin);
  int cool_starts(const Budget& budget, Random& random);
  void draw_starts(int batch, Random& random);
  void cool(int begin, int end, const Cooling& cooling);
  void rank_results(int batches, double margin);
  bool are_alike(Place a, Place b) const;
  int regroup(int level);
  float energy(Place place) const { return batches_[place.batch].energy.value[place.lane]; }

  LowRankPair* pair_ = nullptr;
  int level_ = 0;
  float temperature_ = 0;
  int drawn_batches_ = 0;
  Alignment known_{};
  std::vector<Batch> batches_;
  std::vector<Batch> regrouped_;
  std::vector<Workspace> workspaces_;
  std::vector<Place> ranked_;
};

void AlignmentSearch::run(LowRankPair& pair, const Budget& budget, Random& random) {
  pair_ = &pair;
  known_ = budget.follows && size() > 0 ? alignment(0) : Alignment{};
  const double margin = budget.margin / pair.unit();
  const int last_level = pair.level_within(budget.finest_parts);
  int level = std::min(1, last_level);  // Where there is one level, it is cooled twice.
  if (budget.follows && budget.most_batches <= drawn_batches_) {
    drop_beyond(margin);
    level = level_ + 1;
  } else {
    drawn_batches_ = cool_starts(budget, random);
  }
  for (; level <= last_level && size() > (is_patient() ? 0 : 1); ++level) {
    // Each level costs nine times the one before, and ranks better.
    const int batches = level < 2 ? drawn_batches_ : level == 2 ? (drawn_batches_ + 3) / 4 : 1;
    ranked_.resize(std::min(size(), batches * kLanes));
    const int filled = regroup(level);
    cool(0, filled, cooling_at(level));
    rank_results(filled, level < last_level ? 2 * margin + kSlack * temperature_ : margin);
  }
}

AlignmentSearch::Cooling AlignmentSearch::cooling_at(int level) const {
  constexpr Cooling kQuick[] = {{5, 0.87F, 1, 4, 0.75F}, {4, 0.9F, 1, 3, 0.75F}};
  constexpr Cooling kPatient[] = {
      {12, 0.97F, 1, 4, 0.75F}, {12, 0.965F, 1, 3, 0.75F}, {6, 0.93F, 1, 3, 0.75F}};
  return is_patient() ? kPatient[std::clamp(level, 1, 3) - 1] : kQuick[std::clamp(level, 1, 2) - 1];
}

bool AlignmentSearch::is_known(int rank) const {
  const Alignment own = alignment(rank);
  const auto dot = [&](const Alignment& a, const Alignment& b) {
    return interleaved_sum(pair_->rank() * pair_->rank(), [&](int k) { return a[k] * b[k]; });
  };
  return dot(own, known_) > kKnownCosine * std::sqrt(dot(own, own) * dot(known_, known_));
}

/// In a shape with limbs, the eigenvectors that tell a limb from its twin are so weak that they are
/// still melted when run() ends. So this cools further, beside copies with one of them mirrored.
bool AlignmentSearch::mirror_best() {
  const int rank = pair_->rank();
  const std::vector<double>& values = pair_->spectrum(0).values;
  const int lanes = std::min<int>(rank, std::ssize(values));
  // In a round shape all that matter are frozen, and colder energies only mislead.
  if (size() == 0 || !pair_->is_long()) return false;
  for (int round = 0; round < 2; ++round) {
    ranked_.resize(1);
    regroup(level_);
    cool(0, 1, {5, 0.85F, 2, 2, 0});
    for (int r = 1; r < lanes; ++r) {
      for (int s = 0; s < rank; ++s) batches_[0].alignment[r * rank + s].value[r] *= -1;
    }
    cool(0, 1, {5, 1, 2, 6, 0});
    rank_results(1, 0);
    if (size() == 0) return false;
  }
  return true;
}

/// Returns the number of batches.
int AlignmentSearch::cool_starts(const Budget& budget, Random& random) {
  const double leading = extent(pair_->spectrum(0), 0) * extent(pair_->spectrum(1), 0);
  level_ = 0;
  int batches = 0;
  for (int wanted = budget.least_batches; batches < wanted;
       wanted = std::min(2 * wanted, budget.most_batches)) {
    grow(batches_, wanted);
    for (int batch = batches; batch < wanted; ++batch) draw_starts(batch, random);
    temperature_ = static_cast<float>(std::min(kHottest, kShareOfMelting * leading * leading));
    cool(std::exchange(batches, wanted), wanted, {3, 0.75F, 0, 1, 0});
    rank_results(batches, 2 * budget.margin / pair_->unit() + kCoarsestSlack * temperature_);
    if (!is_patient() && size() <= kAgreement * batches * kLanes) break;
  }
  return batches;
}

/// Turns the eigenvectors into each other: by every choice of signs in turn, and at random among
/// those with like values.
void AlignmentSearch::draw_starts(int batch, Random& random) {
  using Values = Eigen::Array<float, kLanes, 1>;
  constexpr int kMaxRank = LowRankProblem::kMaxRank;
  const int rank = pair_->rank();
  Batch& starts = batches_[batch];
  std::fill_n(starts.alignment, rank * rank, Lanes{});
  starts.potentials.assign(pair_->copy(1, 0).size(), {});
  const int size = std::min({pair_->spectrum(0).rank(), pair_->spectrum(1).rank(), rank});
  float x[kMaxRank];
  float y[kMaxRank];
  for (int r = 0; r < size; ++r) {
    x[r] = static_cast<float>(extent(pair_->spectrum(0), r));
    y[r] = static_cast<float>(extent(pair_->spectrum(1), r));
  }
  Values turn[kMaxRank][kMaxRank];
  const auto overlap = [&](int a, int b) {
    Values sum = Values::Zero();
    for (int s = 0; s < size; ++s) sum += turn[a][s] * turn[b][s];
    return sum;
  };
  for (int r = 0; r < size; ++r) {
    for (int s = 0; s < size; ++s) {
      const std::uint64_t bytes = random.bits();
      Values& entry = turn[r][s];
      for (int lane = 0; lane < kLanes; ++lane) entry[lane] = (bytes >> 8 * lane & 255) + 0.5F;
      const auto [larger, smaller] = std::minmax(r, s);
      if (r != s) entry = x[smaller] * y[smaller] / (x[larger] * y[larger]) * (2 * entry - 256);
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      turn[r][r][lane] *= 1.0F - 2 * ((batch * kLanes + lane) >> r & 1);
    }
    for (int earlier = 0; earlier < r; ++earlier) {
      const Values shared = overlap(r, earlier);
      for (int s = 0; s < size; ++s) turn[r][s] -= shared * turn[earlier][s];
    }
    Values scale = overlap(r, r);
    for (float& value : scale) value = 1 / std::sqrt(value + 1e-12F);
    for (int s = 0; s < size; ++s) {
      turn[r][s] *= scale;
      Values::Map(starts.alignment[r * rank + s].value) = x[r] * turn[r][s] * y[s];
    }
  }
}

void AlignmentSearch::cool(int begin, int end, const Cooling& cooling) {
  const LowRankProblem problem = pair_->at_level(level_);
  const std::size_t rows = problem.rows.rows;
  const std::size_t columns = problem.columns.rows;
  const double cycles = 20.0 * cooling.steps * (end - begin) * static_cast<double>(rows * columns);
  const Threads threads = pair_->problem().threads().worth(cycles);
  grow(workspaces_, threads.count());
  threads.for_each(end - begin, [&](int index, int worker) {
    Workspace& workspace = workspaces_[worker];
    grow(workspace.plan, rows * columns);
    grow(workspace.scratch, 3 * columns + 2);
    workspace.drift.assign(columns, {});
    Batch& batch = batches_[begin + index];
    Lanes unpushed[std::size(batch.alignment)];
    const AlignmentState state{batch.alignment,         unpushed,      batch.potentials.data(),
                               workspace.drift.data(),  &batch.energy, workspace.plan.data(),
                               workspace.scratch.data()};
    float temperature = temperature_;
    for (int step = 0; step < cooling.steps; ++step) {
      if (rows > 100) checkpoint();
      const bool is_last = step + 1 == cooling.steps;
      kernels<AlignmentKernels>().step(problem, state, temperature,
                                       is_last ? cooling.last_sweeps : cooling.sweeps,
                                       step == 0 || is_last ? 0 : cooling.momentum);
      temperature *= cooling.factor;
    }
  });
  for (int step = 0; step < cooling.steps; ++step) temperature_ *= cooling.factor;
}

/// Results are alike if their alignments are, or if a symmetry gives them the same energy.
bool AlignmentSearch::are_alike(Place a, Place b) const {
  if (std::abs(energy(a) - energy(b)) < kLikeEnergies * temperature_) return true;
  const Lanes* first = batches_[a.batch].alignment;
  const Lanes* second = batches_[b.batch].alignment;
  const double gap = interleaved_sum(pair_->rank() * pair_->rank(), [&](int k) {
    const double step = first[k].value[a.lane] - second[k].value[b.lane];
    return step * step;
  });
  return gap < kLikeAlignments * temperature_;
}

void AlignmentSearch::rank_results(int batches, double margin) {
  ranked_.clear();
  for (int batch = 0; batch < batches; ++batch) {
    Lanes sum = batches_[batch].energy;
    for (const Lanes& entry : std::span(batches_[batch].alignment, pair_->rank() * pair_->rank())) {
      for (int lane = 0; lane < kLanes; ++lane) sum.value[lane] += entry.value[lane];
    }
    // Single precision can fail on weights or costs of very different sizes.
    for (int lane = 0; lane < kLanes; ++lane) {
      if (std::abs(sum.value[lane]) < 1e20F) ranked_.push_back({batch, lane});
    }
  }
  std::ranges::sort(ranked_, {}, [&](Place p) { return std::tuple(energy(p), p.batch, p.lane); });
  drop_beyond(margin);
  int kept = 0;
  for (const Place place : ranked_) {
    const auto is_like = [&](Place better) { return are_alike(better, place); };
    if (std::none_of(ranked_.begin(), ranked_.begin() + kept, is_like)) ranked_[kept++] = place;
  }
  ranked_.resize(kept);
}

void AlignmentSearch::drop_beyond(double margin) {
  while (size() > 1 && energy(ranked_.back()) - energy(ranked_[0]) > margin) ranked_.pop_back();
}

/// Moves the ranked results, and only those, to this level. Returns the number of their batches.
int AlignmentSearch::regroup(int level) {
  const int batches = (size() + kLanes - 1) / kLanes;
  const CoarseCopy& from = pair_->copy(1, std::exchange(level_, level));
  const CoarseCopy& to = pair_->copy(1, level);
  grow(regrouped_, batches);
  for (int number = 0; number < batches * kLanes; ++number) {
    const Place place = ranked_[number % size()];
    const Batch& source = batches_[place.batch];
    Batch& target = regrouped_[number / kLanes];
    for (int k = 0; k < pair_->rank() * pair_->rank(); ++k) {
      target.alignment[k].value[number % kLanes] = source.alignment[k].value[place.lane];
    }
    target.potentials.resize(to.size());
    for (std::size_t node = 0; node < to.part_of.size(); ++node) {
      target.potentials[to.part_of[node]].value[number % kLanes] =
          source.potentials[from.part_of[node]].value[place.lane];
    }
  }
  std::swap(batches_, regrouped_);
  return batches;
}

Alignment AlignmentSearch::alignment(int rank) const {
  const auto [batch, lane] = ranked_[rank];
  Alignment alignment{};
  for (int k = 0; k < pair_->rank() * pair_->rank(); ++k) {
    alignment[k] = batches_[batch].alignment[k].value[lane];
  }
  return alignment;
}

/// Coarse copies have at most this many parts, which keeps a batch within 9 MiB.
constexpr int kMostParts = 540;
/// How far above the best alignment the others may lie, as a share of the cost.
constexpr double kAlignedMargin = 0.02;
/// After so many attempts, the search is repeated with other turns.
constexpr int kAttemptsPerSearch = 6;

/// From this many nodes on, `fast` searches as widely as the default.
constexpr int kWideSize = 288;

/// The batches that can find something new. Where the eigenvalues lie far apart, only the signs of
/// the eigenvectors are open, and one batch has those. Round shapes can be turned in many ways.
int useful_batches(const Search& search) {
  const auto roundness = [&](int side) {
    const std::vector<double>& values = search.low_rank.spectrum(side).values;
    return values.size() < 3 ? 0 : std::abs(values[1] / values[0] * values[2] / values[0]);
  };
  const double batches = 8 * std::sqrt(roundness(0) * roundness(1));
  return std::max(1, static_cast<int>(std::lround(batches * std::max(1.0, search.size() / 64.0))));
}

AlignmentSearch::Budget budget_of(const Search& search) {
  const int size = search.size();
  if (search.effort == Effort::fast) {
    const bool is_wide = size >= kWideSize;
    // The search grows with the descent's cost, and stays a fraction of it.
    const int batches =
        std::min(std::clamp(size / (is_wide ? 36 : 60), 1, 16), useful_batches(search));
    const int parts = std::min(size * 5 / 8, is_wide ? kMostParts : 60);
    return {(batches + 3) / 4, batches, parts, HUGE_VAL};
  }
  const double margin = kAlignedMargin * search.best->cost;
  if (search.effort == Effort::thorough) return {4, 8, kMostParts, 4 * margin};
  const int most = search.is_aligned && size >= kWideSize ? 1 : std::clamp(size / 25, 4, 24);
  const int batches = std::min(most, useful_batches(search));
  return {1, batches, std::clamp(size * 3 / 2, 64, kMostParts), margin, search.is_aligned};
}

bool begin_at_rank(Search& search, int rank) {
  const auto& results = search.kept<AlignmentSearch>();
  if (rank >= results.size()) return false;
  Descent& descent = search.descent();
  search.low_rank.write_gradient(results.alignment(rank), descent.scratch());
  descent.restart_for_scratch_cost();
  // A smooth step leaves less to do for the exact ones, which take far longer.
  if (search.low_rank.is_large()) {
    SmoothGradient(*search.problem).write(descent.best_for_scratch_cost(), descent.scratch());
  }
  descent.take_first_step();
  return true;
}

bool begin_aligned(Search& search, int attempt) {
  if (search.low_rank.is_steep()) return false;
  const int rank = attempt % kAttemptsPerSearch;
  auto& results = search.kept<AlignmentSearch>();
  if (rank == 0) results.run(search.low_rank, budget_of(search), search.random);
  search.is_aligned = true;
  return rank < results.size() && !results.is_known(rank) && begin_at_rank(search, rank);
}

/// A large pair with a given first plan has no alignments yet.
bool begin_mirrored(Search& search, int attempt) {
  if (!search.is_aligned) return begin_aligned(search, attempt);
  return search.kept<AlignmentSearch>().mirror_best() && begin_at_rank(search, 0);
}

}  // namespace

bool write_aligned_gradient(Search& search, Grid& gradient) {
  auto& results = search.kept<AlignmentSearch>();
  results.run(search.low_rank, budget_of(search), search.random);
  if (results.size() > 0) search.low_rank.write_gradient(results.alignment(0), gradient);
  return results.size() > 0;
}

const Start kAlignment{"alignment", begin_aligned, &Refiner::finish_if_promising};
const Start kMirror{"mirror", begin_mirrored, &Refiner::finish_if_promising};

}  // namespace gromov
