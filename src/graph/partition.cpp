#include "graph/partition.h"

#include <algorithm>
#include <numeric>

#include "base/cancellation.h"
#include "base/random.h"
#include "graph/canonical_order.h"
#include "kernels/dispatch.h"

namespace gromov {

Partition::Partition(ConstView matrix, std::span<const std::uint64_t> colours, Precision precision,
                     std::int64_t& work)
    : matrix_(matrix),
      precision_(precision),
      work_(&work),
      nodes_(matrix.rows),
      cell_(matrix.rows) {
  std::iota(nodes_.begin(), nodes_.end(), 0);
  // The rows' own entries go first: reading them is sequential, and often ends all ties.
  std::vector<std::uint64_t> signature(matrix.rows);
  const std::vector<std::uint64_t> no_places(matrix.rows);
  const HashKernels& hash = kernels<HashKernels>();
  const auto row_sum = precision == Precision::exact ? hash.exact_sum : hash.coarse_sum;
  for (const int node : nodes_) {
    if (node % 64 == 63) checkpoint();
    const std::uint64_t row = row_sum(matrix[node], no_places.data(), matrix.rows);
    signature[node] = extend_hash(extend_hash(colours[node], key(node, node)), row);
  }
  std::vector<int> unused;
  split(0, matrix.rows, signature, unused);
  refine(nodes_);
}

std::uint64_t Partition::key(int row, int column) const {
  const double value = matrix_[row][column];
  return precision_ == Precision::exact ? exact_key(value) : coarse_key(value);
}

int Partition::cell_end(int begin) const {
  int end = begin + 1;
  while (end < matrix_.rows && cell_[nodes_[end]] == begin) ++end;
  return end;
}

std::span<const int> Partition::first_tie() const {
  for (int k = 1; k < matrix_.rows; ++k) {
    if (cell_[nodes_[k]] != k) return std::span(nodes_).subspan(k - 1, cell_end(k - 1) - (k - 1));
  }
  return {};
}

void Partition::single_out(int node) {
  const int last = cell_end(cell_[node]) - 1;
  std::swap(*std::find(nodes_.begin() + cell_[node], nodes_.end(), node), nodes_[last]);
  cell_[node] = last;
  refine({node});
}

void Partition::dissolve_first_tie() {
  int offset = 0;
  for (const int node : first_tie()) cell_[node] += offset++;
}

void Partition::refine(std::vector<int> splitters) {
  std::vector<std::uint64_t> signature(matrix_.rows);
  std::vector<int> tied;
  while (!splitters.empty()) {
    tied.clear();
    for (int begin = 0, end = 0; begin < matrix_.rows; begin = end) {
      end = cell_end(begin);
      if (end - begin > 1) tied.insert(tied.end(), nodes_.data() + begin, nodes_.data() + end);
    }
    for (const int node : tied) {
      if (splitters.size() > 256) checkpoint();
      std::uint64_t sum = 0;
      for (const int splitter : splitters) {
        const std::uint64_t outward = extend_hash(cell_[splitter], key(node, splitter));
        sum += extend_hash(outward, key(splitter, node));
      }
      signature[node] = sum;
    }
    *work_ += static_cast<std::int64_t>(tied.size() * (splitters.size() + 4)) + matrix_.rows;

    splitters.clear();
    for (int begin = 0, end = 0; begin < matrix_.rows; begin = end) {
      end = cell_end(begin);
      if (end - begin > 1) split(begin, end, signature, splitters);
    }
  }
}

void Partition::split(int begin, int end, std::span<const std::uint64_t> signature,
                      std::vector<int>& splitters) {
  int* nodes = nodes_.data();
  std::sort(nodes + begin, nodes + end,
            [&](int a, int b) { return std::pair(signature[a], a) < std::pair(signature[b], b); });
  int largest = begin;
  int largest_size = 0;
  for (int k = begin, part = begin; k < end; ++k) {
    if (signature[nodes[k]] != signature[nodes[part]]) part = k;
    cell_[nodes[k]] = part;
    if (k + 1 - part > largest_size) {
      largest = part;
      largest_size = k + 1 - part;
    }
  }
  splitters.insert(splitters.end(), nodes + begin, nodes + largest);
  splitters.insert(splitters.end(), nodes + largest + largest_size, nodes + end);
}

}  // namespace gromov
