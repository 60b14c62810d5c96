#include "kernels/simplex.h"

#include "kernels/isa/mask_simplex.h"
#include "kernels/isa/simd.h"

namespace gromov::GROMOV_ISA {
namespace {

constexpr double kInfinity = __builtin_inf();
using HalfInts = std::int32_t __attribute__((vector_size(kVectorBytes / 2)));

double least_sum(const double* a, const double* b, int size) {
  if (size < kDoubleLanes) {
    double least = kInfinity;
    for (int j = 0; j < size; ++j) least = lesser(least, a[j] + b[j]);
    return least;
  }
  const auto sum_at = [&](int j) { return load<Doubles>(a + j) + load<Doubles>(b + j); };
  Doubles even = sum_at(size - kDoubleLanes);
  Doubles odd = even;
  int j = 0;
  for (; j + 2 * kDoubleLanes <= size; j += 2 * kDoubleLanes) {
    even = lesser(even, sum_at(j));
    odd = lesser(odd, sum_at(j + kDoubleLanes));
  }
  if (j + kDoubleLanes <= size) even = lesser(even, sum_at(j));
  return least_lane(lesser(even, odd));
}

/// The first j where a[j] + b[j] is least, given that least sum.
int place_of_sum(const double* a, const double* b, int size, double least) {
  constexpr int kChunk = 64;
  int j = 0;
  while (j + kChunk < size && least_sum(a + j, b + j, kChunk) > least) j += kChunk;
  if (size - j < kDoubleLanes) {
    while (j + 1 < size && a[j] + b[j] > least) ++j;
    return j;
  }
  // Backwards and without a branch, whose outcome would be a coin toss.
  const int end = lesser(j + kChunk, size);
  auto place = broadcast<Longs>(std::int64_t{end - 1});
  const auto look_at = [&](int first) {
    const Doubles sums = load<Doubles>(a + first) + load<Doubles>(b + first);
    place = sums > least ? place : lane_numbers<Longs>() + first;
  };
  for (int first = end - kDoubleLanes; first > j; first -= kDoubleLanes) look_at(first);
  look_at(j);
  return static_cast<int>(least_lane(place));
}

PricedArc cheapest_arc(ConstView cost, int begin, int end, const double* row_potential,
                       const double* column_potential) {
  PricedArc best{begin, 0, kInfinity};
  double best_sum = kInfinity;
  for (int row = begin; row < end; ++row) {
    const double sum = least_sum(cost[row], column_potential, cost.columns);
    if (sum - row_potential[row] < best.reduced_cost) {
      best = {row, 0, sum - row_potential[row]};
      best_sum = sum;
    }
  }
  best.column = place_of_sum(cost[best.row], column_potential, cost.columns, best_sum);
  return best;
}

void draw_shortlist(const double* cost, int columns, const double* column_potential,
                    Shortlist& list) {
  constexpr int kLength = Shortlist::kLength;
  constexpr int kVectors = kLength / kDoubleLanes;
  constexpr int kRun = 4 * kLength;
  Doubles least[kVectors];
  Longs start[kVectors] = {};
  for (Doubles& sums : least) sums = broadcast<Doubles>(kInfinity);
  const auto sums_at = [&](int j) {
    return load<Doubles>(cost + j) + load<Doubles>(column_potential + j);
  };
  // The first of the lesser sums, with its start.
  const auto take_lesser = [](Doubles& sums, Longs& place, Doubles later, Longs later_place) {
    place = later < sums ? later_place : place;
    sums = lesser(later, sums);
  };
  int j = 0;
  // Each choice waits for the one before, so a run of four is narrowed to one on the side.
  for (; j + kRun <= columns; j += kRun) {
    for (int v = 0; v < kVectors; ++v) {
      Doubles sums = sums_at(j + v * kDoubleLanes);
      Longs offset{};
      for (int k = kLength; k < kRun; k += kLength) {
        take_lesser(sums, offset, sums_at(j + k + v * kDoubleLanes), broadcast<Longs>(k));
      }
      take_lesser(least[v], start[v], sums, offset + j);
    }
  }
  for (; j + kLength <= columns; j += kLength) {
    for (int v = 0; v < kVectors; ++v) {
      take_lesser(least[v], start[v], sums_at(j + v * kDoubleLanes), broadcast<Longs>(j));
    }
  }
  for (int k = 0; k < kLength; ++k) {
    const int v = k / kDoubleLanes;
    const int lane = k % kDoubleLanes;
    const int last = j + k;
    const bool last_wins = last < columns && cost[last] + column_potential[last] < least[v][lane];
    const int column = last_wins ? last : static_cast<int>(start[v][lane]) + k;
    list.column[k] = column < columns ? column : 0;
    list.cost[k] = column < columns ? cost[column] : kInfinity;
  }
}

PricedArc cheapest_listed_arc(const Shortlist* lists, int begin, int end,
                              const double* row_potential, const double* column_potential) {
  PricedArc best{begin, 0, kInfinity};
  const auto sum = [&](int row, int k) {
    return lists[row].cost[k] + column_potential[lists[row].column[k]];
  };
  for (int row = begin; row < end; ++row) {
    double least = sum(row, 0);
    for (int k = 1; k < Shortlist::kLength; ++k) least = lesser(least, sum(row, k));
    if (least - row_potential[row] < best.reduced_cost) best = {row, 0, least - row_potential[row]};
  }
  int k = 0;
  while (k + 1 < Shortlist::kLength &&
         sum(best.row, k) - row_potential[best.row] > best.reduced_cost) {
    ++k;
  }
  best.column = lists[best.row].column[k];
  return best;
}

void shift_range(std::int32_t* values, int size, int begin, int end, int shift) {
  const auto length = static_cast<unsigned>(end - begin);
  for (int k = 0; k < size; ++k) {
    values[k] += static_cast<unsigned>(values[k] - begin) < length ? shift : 0;
  }
}

double largest_size(ConstView values) {
  Doubles negated{};
  for (int row = 0; row < values.rows; ++row) {
    for (int j = 0; j < values.columns; j += kDoubleLanes) {
      const Doubles size = absolute(load<Doubles>(values[row] + j));
      negated = lane_numbers<Longs>() < values.columns - j ? lesser(negated, -size) : negated;
    }
  }
  return -least_lane(negated);
}

/// Takes from each row and column a constant, which changes no optimal plan, and spreads what is
/// left over the integers that a sum along any cycle can bear.
void round_costs(ConstView cost, View<std::int32_t> rounded, int tag_bits) {
  const auto relative = [&](int row, int column) {
    const Doubles values = load<Doubles>(cost[row] + column) - cost[row][0];
    return lane_numbers<Longs>() < cost.columns - column ? values : Doubles{};
  };

  double column_least[MaskTree::kMaxNodes];
  Doubles negative_range{};
  for (int column = 0; column < cost.columns; column += kDoubleLanes) {
    Doubles least = relative(0, column);
    Doubles most = least;
    for (int row = 1; row < cost.rows; ++row) {
      least = lesser(least, relative(row, column));
      most = greater(most, relative(row, column));
    }
    store(column_least + column, least);
    negative_range = lesser(negative_range, least - most);
  }

  const double range = -least_lane(negative_range);
  const int levels = (INT32_MAX >> tag_bits) / (lesser(cost.rows, cost.columns) + 3);
  const double scale = range > 1e-290 ? levels / range : 0;
  for (int column = 0; column < cost.columns; column += kDoubleLanes) {
    const auto least = load<Doubles>(column_least + column);
    for (int row = 0; row < cost.rows; ++row) {
      const Doubles scaled = (relative(row, column) - least) * scale + 0.5;
      store(rounded[row] + column, __builtin_convertvector(scaled, HalfInts) << tag_bits | row);
    }
  }
}

int optimise_rounded(ConstView cost, View<std::int32_t> rounded, MaskTree& tree) {
  const int tag_bits = 32 - __builtin_clz((greater(cost.rows, cost.columns) - 1) | 1);
  round_costs(cost, rounded, tag_bits);
  switch ((cost.rows + cost.columns - 2) / 64) {
    case 0:
      return MaskSimplex<1>(rounded, tag_bits, tree).optimise();
    case 1:
      return MaskSimplex<2>(rounded, tag_bits, tree).optimise();
    case 2:
      return MaskSimplex<3>(rounded, tag_bits, tree).optimise();
    default:
      return MaskSimplex<4>(rounded, tag_bits, tree).optimise();
  }
}

bool is_optimal(ConstView cost, const MaskTree& tree, double tolerance) {
  const int nodes = cost.rows + cost.columns;
  double step[MaskTree::kMaxNodes];
  for (int slot = 0; slot < nodes - 1; ++slot) {
    const auto row_is_child = static_cast<int>(tree.row_is_child[slot / 64] >> (slot % 64) & 1);
    step[slot] = (2 * row_is_child - 1) * cost[tree.arc_row[slot]][tree.arc_column[slot]];
  }
  double potential[MaskTree::kMaxNodes];
  Doubles negated_size{};
  for (int node = 0; node < nodes; node += kDoubleLanes) {
    Doubles sums[2] = {};
    for (int first = 0; first < nodes - 1; first += 32) {
      const auto path =
          __builtin_convertvector(load<HalfInts>(tree.path[first / 32] + node), Longs);
      const auto add = [&](Doubles& sum, int bit) {
        sum = (path & std::int64_t{1} << bit) != 0 ? sum + step[first + bit] : sum;
      };
      const int bits = lesser(32, nodes - 1 - first);
      for (int bit = 0; bit + 1 < bits; bit += 2) {
        add(sums[0], bit);
        add(sums[1], bit + 1);
      }
      if (bits % 2 == 1) add(sums[0], bits - 1);
    }
    store(potential + node, sums[0] + sums[1]);
    negated_size = lesser(negated_size, -absolute(sums[0] + sums[1]));
  }
  auto least = broadcast<Doubles>(kInfinity);
  for (int column = 0; column < cost.columns; column += kDoubleLanes) {
    auto own = broadcast<Doubles>(kInfinity);
    for (int row = 0; row < cost.rows; ++row) {
      own = lesser(own, load<Doubles>(cost[row] + column) - potential[cost.columns + row]);
    }
    own += load<Doubles>(potential + column);
    least = lane_numbers<Longs>() < cost.columns - column ? lesser(least, own) : least;
  }
  return least_lane(least) >= tolerance * least_lane(negated_size);
}

}  // namespace
}  // namespace gromov::GROMOV_ISA

const gromov::SimplexKernels& gromov::SimplexKernels::GROMOV_ISA() {
  static constexpr SimplexKernels kTable{
      GROMOV_ISA::cheapest_arc, GROMOV_ISA::draw_shortlist, GROMOV_ISA::cheapest_listed_arc,
      GROMOV_ISA::shift_range,  GROMOV_ISA::largest_size,   GROMOV_ISA::optimise_rounded,
      GROMOV_ISA::is_optimal};
  return kTable;
}
