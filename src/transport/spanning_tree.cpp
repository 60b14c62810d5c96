#include "transport/spanning_tree.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "kernels/dispatch.h"
#include "kernels/simplex.h"

namespace gromov {

void SpanningTree::assign(const Supplies& supplies, const Basis& basis) {
  columns_ = supplies.columns();
  const int size = supplies.rows() + columns_;

  // Link 2 k leads from the row of arc k to its column, and link 2 k + 1 back.
  const auto source_of = [&](int link) {
    return link % 2 == 0 ? row_node(basis[link / 2].row) : basis[link / 2].column;
  };
  first_link_.assign(size, -1);
  next_link_.resize(2 * basis.size());
  for (int link = 0; link < static_cast<int>(next_link_.size()); ++link) {
    next_link_[link] = std::exchange(first_link_[source_of(link)], link);
  }

  nodes_.resize(size);
  position_.resize(size);
  order_.clear();
  std::vector<int>& pending = moved_;
  pending.assign(1, supplies.root());
  nodes_[supplies.root()] = {-1, 1, 0};
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    position_[node] = static_cast<int>(order_.size());
    order_.push_back(node);
    for (int link = first_link_[node]; link >= 0; link = next_link_[link]) {
      const int child = source_of(link ^ 1);
      if (child == parent(node)) continue;
      nodes_[child] = {node, 1, basis[link / 2].flow};
      pending.push_back(child);
    }
  }
  for (int k = size - 1; k > 0; --k) nodes_[parent(order_[k])].size += nodes_[order_[k]].size;
}

void SpanningTree::read_basis(Basis& basis) const {
  basis.clear();
  for (const int node : preorder().subspan(1)) basis.push_back(arc_above(node));
}

int SpanningTree::exchange(int row, int column) {
  const int ends[2] = {row_node(row), column};
  find_cycle(ends[0], ends[1]);

  // Going up either side, arcs lose and gain flow in turn.
  std::int64_t flow = std::numeric_limits<std::int64_t>::max();
  int cut_side = 0;
  std::size_t cut = 0;
  for (const int side : {0, 1}) {
    for (std::size_t k = 0; k < sides_[side].size(); k += 2) {
      if (nodes_[sides_[side][k]].flow >= flow) continue;
      flow = nodes_[sides_[side][k]].flow;
      cut_side = side;
      cut = k;
    }
  }
  for (const std::vector<int>& side : sides_) {
    std::int64_t change = flow;
    for (const int node : side) nodes_[node].flow += change = -change;
  }

  const std::span<const int> path = sides_[cut_side];
  const int moved_size = nodes_[path[cut]].size;
  const int old_position = position_[path[cut]];
  reroot_subtree(path.first(cut + 1), ends[1 - cut_side], flow);
  for (const int node : path.subspan(cut + 1)) nodes_[node].size -= moved_size;
  for (const int node : sides_[1 - cut_side]) nodes_[node].size += moved_size;
  move_in_preorder(old_position, ends[1 - cut_side]);
  return ends[cut_side];
}

void SpanningTree::find_cycle(int row_end, int column_end) {
  const auto climb_until_above = [&](int node, int target, std::vector<int>& path) {
    path.clear();
    const int target_position = position_[target];
    while (static_cast<unsigned>(target_position - position_[node]) >=
           static_cast<unsigned>(nodes_[node].size)) {
      path.push_back(node);
      node = parent(node);
    }
  };
  climb_until_above(row_end, column_end, sides_[0]);
  climb_until_above(column_end, row_end, sides_[1]);
}

/// Turns the subtree of stem.back() so that stem.front() is its root, and lists it in `moved_`.
void SpanningTree::reroot_subtree(std::span<const int> stem, int new_parent, std::int64_t flow) {
  const int total = nodes_[stem.back()].size;
  moved_.resize(total);
  int* out = moved_.data();
  const int* done_begin = order_.data() + position_[stem.front()];
  const int* done_end = done_begin;
  for (const int node : stem) {
    const int* begin = order_.data() + position_[node];
    const int* end = begin + nodes_[node].size;
    const auto size = static_cast<int>(total - (done_end - done_begin));
    out = std::copy(done_end, end, std::copy(begin, done_begin, out));
    flow = std::exchange(nodes_[node], {new_parent, size, flow}).flow;
    new_parent = node;
    done_begin = begin;
    done_end = end;
  }
}

/// Replaces the range that starts at `from` by `moved_`, placed right after its new parent.
void SpanningTree::move_in_preorder(int from, int new_parent) {
  const auto count = static_cast<int>(moved_.size());
  const int to = position_[new_parent] + 1;
  int* order = order_.data();
  if (to <= from) {
    std::copy_backward(order + to, order + from, order + from + count);
    std::copy(moved_.begin(), moved_.end(), order + to);
  } else {
    std::copy(moved_.begin(), moved_.end(),
              std::copy(order + from + count, order + to, order + from));
  }

  // The nodes that were jumped over all move by the same distance.
  const int begin = to <= from ? to : from + count;
  const int end = to <= from ? from : to;
  const int shift = to <= from ? count : -count;
  int* position = position_.data();
  if (end - begin > std::ssize(order_) / 16) {
    kernels<SimplexKernels>().shift_range(position, std::ssize(order_), begin, end, shift);
  } else {
    for (int k = begin + shift; k < end + shift; ++k) position[order[k]] = k;
  }
  const int first = to <= from ? to : to - count;
  for (int k = first; k < first + count; ++k) position[order[k]] = k;
}

}  // namespace gromov
