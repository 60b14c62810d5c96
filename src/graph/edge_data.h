#pragma once

#include <string>
#include <vector>

#include "gromov/graph.h"

namespace gromov {

/// In the form that Graph::edge_data() promises. The edges' ends and lengths are already checked.
/// `graph` starts each message.
AttributedEdges sorted_distinct(AttributedEdges given, const std::string& graph);

/// Orders two rows of edge data by their labels and then their features.
bool is_less(const EdgeData& data, Index a, Index b);

/// These rows of the data.
EdgeData rows_of(const EdgeData& data, const std::vector<Index>& rows);

inline bool has_columns(const EdgeData& data) {
  return data.labels.cols() > 0 || data.features.cols() > 0;
}

}  // namespace gromov
