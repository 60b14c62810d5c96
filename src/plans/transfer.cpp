#include <algorithm>
#include <limits>
#include <map>
#include <span>

#include "base/cancellation.h"
#include "base/memory.h"
#include "gromov/plan_uses.h"
#include "plans/plan_checks.h"

namespace gromov {
namespace {

/// Calls visit(row, entries) for each row that has mass.
void for_each_row(const Plan& plan, Index rows, Index columns, auto visit) {
  const Plan entries = checked_entries(plan, rows, columns);
  for (auto begin = entries.begin(); begin != entries.end();) {
    if (begin->row % 64 == 0) checkpoint();
    const auto end = std::find_if(begin, entries.end(),
                                  [&](const PlanEntry& entry) { return entry.row != begin->row; });
    visit(begin->row, std::span(begin, end));
    begin = end;
  }
}

void require_room(Index rows, Index columns) {
  require(rows >= 0, "a plan cannot have ", rows, " rows");
  require_memory(static_cast<double>(rows * columns) * sizeof(double), "the transferred values");
}

}  // namespace

Matrix transfer(const Plan& plan, Index rows, const MatrixRef& values) {
  require_room(rows, values.cols());
  Matrix means = Matrix::Constant(rows, values.cols(), std::numeric_limits<double>::quiet_NaN());
  Eigen::Array<double, 1, Eigen::Dynamic> sums(values.cols());
  Eigen::Array<double, 1, Eigen::Dynamic> masses(values.cols());
  for_each_row(plan, rows, values.rows(), [&](int row, std::span<const PlanEntry> entries) {
    // In units of the largest mass, so that a lone partner's values come back exactly.
    const double unit = std::ranges::max(entries, {}, &PlanEntry::mass).mass;
    sums.setZero();
    masses.setZero();
    for (const PlanEntry& entry : entries) {
      const double share = entry.mass / unit;
      for (Index k = 0; k < values.cols(); ++k) {
        const double value = values(entry.column, k);
        sums[k] += std::isnan(value) ? 0 : share * value;
        masses[k] += std::isnan(value) ? 0 : share;
      }
    }
    means.row(row) = sums / masses;
  });
  return means;
}

LabelMatrix transfer_labels(const Plan& plan, Index rows, const LabelMatrix& labels) {
  require_room(rows, labels.cols());
  LabelMatrix likeliest = LabelMatrix::Constant(rows, labels.cols(), -1);
  for_each_row(plan, rows, labels.rows(), [&](int row, std::span<const PlanEntry> entries) {
    for (Index k = 0; k < labels.cols(); ++k) {
      std::map<std::int64_t, double> votes;
      for (const PlanEntry& entry : entries) votes[labels(entry.column, k)] += entry.mass;
      double most = 0;
      for (const auto& [label, mass] : votes) {
        if (label < 0 || mass <= most) continue;
        likeliest(row, k) = label;
        most = mass;
      }
    }
  });
  return likeliest;
}

}  // namespace gromov
