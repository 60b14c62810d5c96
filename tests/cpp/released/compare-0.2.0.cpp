// Compares a ring with a renumbered ring and with a path.

#include <gromov/pairwise.h>

#include <exception>
#include <iostream>
#include <vector>

int main() try {
  using gromov::Graph;
  const std::vector<Graph> graphs{
      Graph::from_edges(4, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}),
      Graph::from_edges(4, {{0, 2}, {2, 1}, {1, 3}, {3, 0}}),
      Graph::from_edges(4, {{0, 1}, {1, 2}, {2, 3}}),
  };
  const gromov::Matrix distance = gromov::pairwise(graphs).distance;
  std::cout << distance << "\n\n";

  const gromov::FgwResult result = gromov::gromov_wasserstein(graphs[0], graphs[2]);
  for (const auto [row, column, mass] : result.plan) {
    std::cout << row << " -> " << column << ": " << mass << '\n';
  }
  return distance(0, 1) == 0 && distance(0, 2) > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
