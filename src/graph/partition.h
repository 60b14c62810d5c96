#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/view.h"

namespace gromov {

/// Whether entries are told apart by coarse_key() or by exact_key().
enum class Precision { coarse, exact };

/// The nodes of a matrix in ordered cells. Cells split only by what renumbering leaves alone.
class Partition {
 public:
  /// One cell per colour, refined. `work` counts the matrix entries that are read.
  Partition(ConstView matrix, std::span<const std::uint64_t> colours, Precision precision,
            std::int64_t& work);

  const std::vector<int>& nodes() const { return nodes_; }

  /// The first cell with several nodes; empty if there is none.
  std::span<const int> first_tie() const;

  /// Gives a node a cell of its own, and refines.
  void single_out(int node);

  /// Gives each node of first_tie() a cell of its own, for nodes that nothing else tells apart.
  void dissolve_first_tie();

 private:
  /// Splits cells by their nodes' entries towards the splitters, until nothing splits.
  void refine(std::vector<int> splitters);

  /// Sorts the cell at `begin` by signature, and adds all its parts but the largest to `splitters`.
  void split(int begin, int end, std::span<const std::uint64_t> signature,
             std::vector<int>& splitters);

  int cell_end(int begin) const;

  std::uint64_t key(int row, int column) const;

  ConstView matrix_;
  Precision precision_;
  std::int64_t* work_;
  std::vector<int> nodes_;
  std::vector<int> cell_;  ///< By node: where its cell begins in `nodes_`.
};

}  // namespace gromov
