#include "transport/supplies.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace gromov {
namespace {

bool are_equal(std::span<const double> weights) {
  return std::adjacent_find(weights.begin(), weights.end(), std::not_equal_to()) == weights.end();
}

/// At least one quantum each, and `total` together.
void round_to_quanta(std::span<const double> weights, std::int64_t total,
                     std::vector<std::int64_t>& quanta) {
  quanta.clear();
  std::int64_t sum = 0;
  for (const double weight : weights) {
    quanta.push_back(std::max<std::int64_t>(1, std::llround(weight * static_cast<double>(total))));
    sum += quanta.back();
  }
  *std::max_element(quanta.begin(), quanta.end()) += total - sum;
}

}  // namespace

void Supplies::assign(std::span<const double> row_weights, std::span<const double> column_weights) {
  const auto rows = static_cast<std::int64_t>(row_weights.size());
  const auto columns = static_cast<std::int64_t>(column_weights.size());
  perturbation_bits_ = static_cast<int>(std::bit_width(std::uint64_t(rows + columns))) + 1;

  std::int64_t total = rows * columns;
  if (are_equal(row_weights) && are_equal(column_weights)) {
    of_rows_.assign(rows, columns);
    of_columns_.assign(columns, rows);
    rounding_quanta_ = 0;
  } else {
    total = std::int64_t{1} << std::min(52, 62 - perturbation_bits_);
    round_to_quanta(row_weights, total, of_rows_);
    round_to_quanta(column_weights, total, of_columns_);
    rounding_quanta_ = rows + columns;
  }
  quantum_ = 1 / static_cast<double>(total);

  root_ = static_cast<int>(std::max_element(of_columns_.begin(), of_columns_.end()) -
                           of_columns_.begin());
  for (std::int64_t& supply : of_rows_) supply = (supply << perturbation_bits_) + 1;
  for (std::int64_t& demand : of_columns_) demand = (demand << perturbation_bits_) - 1;
  of_columns_[root_] += rows + columns;
}

std::int64_t Supplies::quanta_of(const BasisArc& arc) const {
  const std::int64_t half = std::int64_t{1} << (perturbation_bits_ - 1);
  const std::int64_t quanta = (arc.flow + half) >> perturbation_bits_;
  return quanta * static_cast<int>(quanta > rounding_quanta_);
}

void Supplies::read_plan(const Basis& basis, Plan& plan) const {
  plan.resize(basis.size());
  std::size_t kept = 0;
  for (const BasisArc& arc : basis) {
    const std::int64_t quanta = quanta_of(arc);
    plan[kept] = {arc.row, arc.column, static_cast<double>(quanta) * quantum_};
    kept += quanta != 0 ? 1 : 0;
  }
  plan.resize(kept);
}

void Supplies::read_change(const Basis& before, const Basis& after, Plan& change) const {
  change.resize(2 * after.size());
  std::size_t kept = 0;
  const auto add = [&](const BasisArc& arc, std::int64_t quanta) {
    change[kept] = {arc.row, arc.column, static_cast<double>(quanta) * quantum_};
    kept += quanta != 0 ? 1 : 0;
  };
  for (std::size_t k = 0; k < after.size(); ++k) {
    const int moved = (before[k].row ^ after[k].row) | (before[k].column ^ after[k].column);
    const std::int64_t lost = quanta_of(before[k]);
    const std::int64_t carried = lost * static_cast<int>(moved == 0);
    add(before[k], carried - lost);
    add(after[k], quanta_of(after[k]) - carried);
  }
  change.resize(kept);
}

}  // namespace gromov
