#include "kernels/alignment.h"

#include "kernels/isa/floats.h"

namespace gromov::GROMOV_ISA {
namespace {

static_assert(Lanes::kCount == kFloatLanes);

/// Low enough to count as 0, and high enough that no product is subnormal, which is slow.
constexpr float kLeastExponent = -40;
/// The most that a column is scaled by in one step.
constexpr float kLargestScale = 0x1p30F;

using Group = Floats __attribute__((may_alias));

Group* groups(Lanes* lanes) { return reinterpret_cast<Group*>(lanes); }

/// Sets each row of the plan to 2^(score - its highest score), with its scale and the column sums
/// that go with the scales. Returns the weighted mean of the highest scores.
template <int kRank>
Floats exponentiate(const LowRankProblem& problem, AlignmentState state, float temperature,
                    Group* row_scales, Group* column_sums, Group* offsets) {
  const int columns = problem.columns.rows;
  const float coldness = 1 / temperature;
  Floats pull[kRank][kRank];
  for (int r = 0; r < kRank; ++r) {
    for (int s = 0; s < kRank; ++s) {
      pull[r][s] = groups(state.alignment)[r * kRank + s] *
                   (coldness * problem.row_signs[r] * problem.column_signs[s]);
    }
  }
  for (int j = 0; j < columns; ++j) {
    offsets[j] = groups(state.potentials)[j] * coldness;
    column_sums[j] = Floats{};
  }

  Floats mean_highest{};
  for (int i = 0; i < problem.rows.rows; ++i) {
    Floats image[kRank] = {};
    for (int r = 0; r < kRank; ++r) {
#pragma GCC unroll 8
      for (int s = 0; s < kRank; ++s) image[s] += problem.rows[i][r] * pull[r][s];
    }
    Group* row = groups(state.plan) + std::ptrdiff_t{i} * columns;
    const float* linear = problem.linear[i];
    auto highest = broadcast<Floats>(-__builtin_inff());
    for (int j = 0; j < columns; ++j) {
      const float* column = problem.columns[j];
      Floats even = offsets[j];
      Floats odd = broadcast<Floats>(linear[j]) * -coldness;
#pragma GCC unroll 8
      for (int s = 0; s < kRank; s += 2) {
        even += image[s] * column[s];
        odd += image[s + 1] * column[s + 1];
      }
      row[j] = even + odd;
      highest = greater<Floats>(highest, even + odd);
    }
    Floats sum{};
    for (int j = 0; j < columns; ++j) {
      sum += row[j] =
          rough_exp2(greater<Floats>(row[j] - highest, broadcast<Floats>(kLeastExponent)));
    }
    const Floats scale = row_scales[i] = problem.row_weights[i] / sum;
    for (int j = 0; j < columns; ++j) column_sums[j] += scale * row[j];
    mean_highest += problem.row_weights[i] * highest;
  }
  return mean_highest;
}

void scale_columns(const LowRankProblem& problem, Group* column_sums, Group* column_scales) {
  for (int j = 0; j < problem.columns.rows; ++j) {
    column_scales[j] = lesser<Floats>(problem.column_weights[j] / column_sums[j],
                                      broadcast<Floats>(kLargestScale));
    column_sums[j] = Floats{};
  }
}

void scale_rows(const LowRankProblem& problem, const Group* plan, const Group* column_scales,
                Group* row_scales, Group* column_sums) {
  const int columns = problem.columns.rows;
  for (int i = 0; i < problem.rows.rows; ++i) {
    const Group* row = plan + std::ptrdiff_t{i} * columns;
    Floats even{};
    Floats odd = columns % 2 == 1 ? row[columns - 1] * column_scales[columns - 1] : Floats{};
    for (int j = 0; j + 1 < columns; j += 2) {
      even += row[j] * column_scales[j];
      odd += row[j + 1] * column_scales[j + 1];
    }
    const Floats scale = row_scales[i] = problem.row_weights[i] / (even + odd);
    for (int j = 0; j < columns; ++j) column_sums[j] += scale * row[j];
  }
}

template <int kRank>
void step_at_rank(const LowRankProblem& problem, AlignmentState state, float temperature,
                  int sweeps, float momentum) {
  const int columns = problem.columns.rows;
  Group* row_scales = groups(state.scratch);
  Group* column_sums = row_scales + problem.rows.rows;
  Group* column_scales = column_sums + columns;
  Group* potentials = groups(state.potentials);
  Group* alignment = groups(state.alignment);

  Floats energy = -temperature * exponentiate<kRank>(problem, state, temperature, row_scales,
                                                     column_sums, column_scales);
  scale_columns(problem, column_sums, column_scales);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    scale_rows(problem, groups(state.plan), column_scales, row_scales, column_sums);
    scale_columns(problem, column_sums, column_scales);
  }
  for (int j = 0; j < columns; ++j) {
    potentials[j] += temperature * rough_log2(column_scales[j]);
    energy += problem.column_weights[j] * potentials[j];
  }

  Floats next[kRank][kRank] = {};
  for (int i = 0; i < problem.rows.rows; ++i) {
    const Group* row = groups(state.plan) + std::ptrdiff_t{i} * columns;
    energy += temperature * problem.row_weights[i] * rough_log2(row_scales[i]);
    Floats image[kRank] = {};
    for (int j = 0; j < columns; ++j) {
      const Floats mass = row[j] * column_scales[j];
#pragma GCC unroll 8
      for (int s = 0; s < kRank; ++s) image[s] += mass * problem.columns[j][s];
    }
    for (int s = 0; s < kRank; ++s) image[s] *= row_scales[i];
    for (int r = 0; r < kRank; ++r) {
#pragma GCC unroll 8
      for (int s = 0; s < kRank; ++s) next[r][s] += problem.rows[i][r] * image[s];
    }
  }
  for (int r = 0; r < kRank; ++r) {
    for (int s = 0; s < kRank; ++s) {
      Group& entry = alignment[r * kRank + s];
      const float sign = problem.row_signs[r] * problem.column_signs[s];
      energy += sign / 2 * entry * entry;
      // Along a convex direction full steps would swing to and fro.
      const Floats moved = sign < 0 ? entry + (next[r][s] - entry) / 4 : next[r][s];
      Group& last = groups(state.unpushed)[r * kRank + s];
      entry = momentum == 0 ? moved : moved + momentum * (moved - last);
      last = moved;
    }
  }
  *groups(state.energy) = energy;
}

void step(const LowRankProblem& problem, AlignmentState state, float temperature, int sweeps,
          float momentum) {
  if (problem.rank == 4) return step_at_rank<4>(problem, state, temperature, sweeps, momentum);
  step_at_rank<8>(problem, state, temperature, sweeps, momentum);
}

}  // namespace
}  // namespace gromov::GROMOV_ISA

const gromov::AlignmentKernels& gromov::AlignmentKernels::GROMOV_ISA() {
  static constexpr AlignmentKernels kTable{GROMOV_ISA::step};
  return kTable;
}
