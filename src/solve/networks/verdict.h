#pragma once

// How good a matching is, without the truth.

#include <span>
#include <vector>

#include "solve/networks/likeness.h"

namespace gromov::networks {

/// For each node, how many have the same data and the same neighbours, itself among them. They may
/// be neighbours of each other.
std::vector<int> twin_counts(const Network& network);

/// The bits that the pairs save in describing the links and the data of their rows, less the bits
/// that name the pairs. Rows may have kNone. A search can keep about one link for each node of any
/// two networks, and all links within cliques, and neither saves anything.
double evidence_for(const NetworkPair& pair, const Likeness& likeness,
                    std::span<const int> partners);

}  // namespace gromov::networks
