#pragma once

#include <optional>
#include <span>

#include "gromov/gromov_wasserstein.h"

namespace gromov {

/// The alpha that gives the node term and the structure term the same say among these graphs.
///
/// At this alpha the two terms are equally large for plans that pair nodes at random, on average
/// over all ordered pairs of the graphs. It is 1 without node data, and 0.5 if a term is always 0.
/// The lesser of alpha and 1 - alpha is rounded to nine digits, and comes from a sample where the
/// graphs are large. Neither their order nor that of their nodes matters. `options.alpha` is not
/// read. It throws where the node term is over 1e14 times the other, as alpha would round to 1.
double auto_alpha(std::span<const Graph> graphs, const FgwOptions& options = {});

/// The same for one pair. A `feature_cost` counts with the mean of its finite entries.
double auto_alpha(const Graph& g, const Graph& h, const FgwOptions& options = {},
                  const Matrix& feature_cost = {});

/// The mean costs that auto_alpha() weighs against each other.
struct TermSizes {
  double node = 0;
  double structure = 0;
};

/// Nothing without node data.
std::optional<TermSizes> term_sizes(const Graph& g, const Graph& h, const FgwOptions& options = {},
                                    const Matrix& feature_cost = {});

/// The same among any number of graphs.
std::optional<TermSizes> term_sizes(std::span<const Graph> graphs, const FgwOptions& options = {});

/// The alpha at which terms of these sizes have the same say.
double balancing_alpha(TermSizes sizes);

/// 1, unless that alpha would be too close to 1 to keep its digits. Then a power of four, which
/// changes no digit of the lengths that it multiplies, and which makes the terms about equal.
double balancing_length_scale(TermSizes sizes, const FgwOptions& options = {});

/// The label_scale at which labels and features are equally large for nodes that are paired at
/// random. It is 0 unless all the graphs have both, and features are compared.
double auto_label_scale(std::span<const Graph> graphs, const FgwOptions& options = {});

}  // namespace gromov
