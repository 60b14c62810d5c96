#include "edit/annealing.h"

#include <algorithm>
#include <cstdint>

#include "base/cancellation.h"

namespace gromov {
namespace {

constexpr std::int64_t kMovesPerNode = 500;
/// A move in a dense graph updates many savings, and so many of those count as a move of their own.
constexpr std::int64_t kUpdatesPerMove = 200;

/// Mostly a column at which the row would keep one of its edges. In sparse graphs few others gain.
int propose_column(const EditPair& pair, const NodeMapping& mapping, int row, Random& random) {
  const auto any_of = [&](const std::vector<EditGraph::Neighbour>& neighbours) {
    return neighbours[random.below(static_cast<int>(neighbours.size()))].node;
  };
  if (!pair.rows.neighbours[row].empty() && random.below(4) != 0) {
    const auto& near =
        pair.columns.neighbours[mapping.column_of(any_of(pair.rows.neighbours[row]))];
    if (!near.empty()) return any_of(near);
  }
  return random.below(pair.columns.size());
}

/// Of moving the row to another column, whose own row takes its place.
int gain_of_move(const EditPair& pair, const NodeMapping& mapping, int row, int column) {
  const int left = mapping.column_of(row);
  const int other = mapping.row_of(column);
  const int gain = mapping.saving(row, column) - mapping.saving(row, left);
  if (other == NodeMapping::kFree) return gain;
  // The edge between the two rows is in both old savings, and in neither of the new ones.
  const Joint between = pair.rows.joint(row, other);
  return gain + mapping.saving(other, left) - mapping.saving(other, column) +
         joint_saving(between, pair.columns.joint(left, column)) +
         joint_saving(between, pair.columns.joint(column, left));
}

void make_move(NodeMapping& mapping, int row, int column) {
  const int left = mapping.column_of(row);
  const int other = mapping.row_of(column);
  mapping.remove(row);
  if (other != NodeMapping::kFree) {
    mapping.remove(other);
    mapping.add(other, left);
  }
  mapping.add(row, column);
}

/// True with the chance heat^loss. Unlike exp(), this rounds alike everywhere.
bool accepts_loss(int loss, double heat, Random& random) {
  const double drawn = random.uniform();
  double chance = 1;
  for (; loss > 0 && chance > drawn; --loss) chance *= heat;
  return chance > drawn;
}

}  // namespace

void anneal_mapping(const EditPair& pair, const std::vector<int>& start, double heat,
                    Random& random, BestMapping& best) {
  NodeMapping mapping(pair, start);
  best.offer(mapping);
  const std::int64_t work_at_start = mapping.work();
  const std::int64_t moves = kMovesPerNode * (pair.rows.size() + pair.columns.size());
  const double cooling = heat / static_cast<double>(moves);
  for (std::int64_t move = 0; !best.is_optimal(); ++move) {
    const std::int64_t left = moves - move - (mapping.work() - work_at_start) / kUpdatesPerMove;
    if (left <= 0) break;
    if (move % 256 == 0) checkpoint();
    const int row = random.below(pair.rows.size());
    const int column = propose_column(pair, mapping, row, random);
    if (column == mapping.column_of(row)) continue;
    const int gain = gain_of_move(pair, mapping, row, column);
    if (gain < 0 && !accepts_loss(-gain, cooling * static_cast<double>(left), random)) continue;
    make_move(mapping, row, column);
    best.offer(mapping);
  }
}

}  // namespace gromov
