#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "../random_graphs.h"
#include "gromov/pairwise.h"

namespace {

std::atomic<std::int64_t> allocations;

}  // namespace

void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<std::size_t>(alignment), size) != 0) {
    throw std::bad_alloc();
  }
  return memory;
}

void* operator new(std::size_t size) { return operator new (size, std::align_val_t{16}); }

namespace gromov {

TEST(Pairwise, AllocatesPerGraphAndNotPerPair) {
  std::mt19937 random(0);
  std::vector<Graph> graphs;
  graphs.reserve(120);
  for (int k = 0; k < 120; ++k) graphs.push_back(random_graph(random, 8 + k % 5));
  const auto count_for = [&](std::size_t rows) {
    const std::int64_t before = allocations;
    pairwise(std::span(graphs).first(rows), std::span(graphs).subspan(rows), {.n_jobs = 1});
    return allocations - before;
  };
  // The same graphs make 575 pairs, or 3600.
  const std::int64_t few = count_for(5);
  EXPECT_GT(few, 120);
  EXPECT_LT(count_for(60) - few, 100);
}

}  // namespace gromov
