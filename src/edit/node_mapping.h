#pragma once

#include <cstdint>
#include <vector>

#include "edit/edit_pair.h"

namespace gromov {

/// Pairs of a row and a column, with the edits that they save and that any other pair would.
class NodeMapping {
 public:
  static constexpr int kFree = -1;

  /// With the given column for each of the first rows.
  explicit NodeMapping(const EditPair& pair, const std::vector<int>& columns = {})
      : pair_(pair),
        savings_(pair.rows.size(), pair.columns.size()),
        column_of_(pair.rows.size(), kFree),
        row_of_(pair.columns.size(), kFree) {
    for (int i = 0; i < pair.rows.size(); ++i) {
      for (int j = 0; j < pair.columns.size(); ++j) savings_(i, j) = pair.node_saving(i, j);
    }
    for (int i = 0; i < std::ssize(columns); ++i) add(i, columns[i]);
  }

  int saving() const { return saving_; }
  /// Of this pair by itself, and by its edges to the pairs of other rows and columns.
  int saving(int row, int column) const { return savings_(row, column); }

  const std::vector<int>& columns() const { return column_of_; }
  int column_of(int row) const { return column_of_[row]; }
  int row_of(int column) const { return row_of_[column]; }

  /// The number of savings that were updated so far.
  std::int64_t work() const { return work_; }

  /// Both are free.
  void add(int row, int column) {
    column_of_[row] = column;
    row_of_[column] = row;
    count(row, column, 1);
  }

  void remove(int row) {
    const int column = column_of_[row];
    column_of_[row] = row_of_[column] = kFree;
    count(row, column, -1);
  }

 private:
  void count(int row, int column, int sign) {
    saving_ += sign * savings_(row, column);
    const auto& near_row = pair_.rows.neighbours[row];
    const auto& near_column = pair_.columns.neighbours[column];
    for (const auto [i, joint] : near_row) {
      int* savings = &savings_(i, 0);
      for (const auto [j, other] : near_column) savings[j] += sign * joint_saving(joint, other);
    }
    work_ += std::ssize(near_row) * std::ssize(near_column);
  }

  const EditPair& pair_;
  MatrixOf<int> savings_;
  std::vector<int> column_of_;
  std::vector<int> row_of_;
  int saving_ = 0;
  std::int64_t work_ = 0;
};

/// What the searches have found out.
struct BestMapping {
  std::vector<int> columns;  ///< By row.
  int saving = -1;
  int ceiling = 0;  ///< No mapping saves more.

  bool is_optimal() const { return saving >= ceiling; }

  /// `mapping` has a column for every row.
  void offer(const NodeMapping& mapping) {
    if (mapping.saving() <= saving) return;
    saving = mapping.saving();
    columns = mapping.columns();
  }
};

}  // namespace gromov
