#include "solve/bounds/outline.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/cancellation.h"
#include "base/eigenvalues.h"
#include "base/random.h"
#include "problem/profiles.h"

namespace gromov {
namespace {

/// Eigenvalues take cubic time, which above this size is more than the rest of an outline takes.
constexpr int kMostSpectralNodes = 256;
/// Only nodes of next to no weight lie further out on the axis. Clamping them lowers the bound.
constexpr double kLongestAxis = 1e3;

/// Leaves `centred` in the structure, and returns the offsets.
std::vector<double> split_structure(PreparedGraph& graph, Outline& outline) {
  const int size = graph.size();
  const std::vector<double>& weights = graph.weights;
  Grid& structure = graph.structure;
  std::vector<double> offsets(size);
  double asymmetry = 0;
  double mean = 0;
  for (int i = 0; i < size; ++i) {
    if (size > 256) checkpoint();
    for (int k = i + 1; k < size; ++k) {
      const double half = (structure[i][k] - structure[k][i]) / 2;
      asymmetry += 2 * weights[i] * weights[k] * half * half;
      structure[i][k] = structure[k][i] += half;
    }
    for (int k = 0; k < size; ++k) offsets[i] += weights[k] * structure[i][k];
    mean += weights[i] * offsets[i];
  }
  for (double& offset : offsets) offset -= mean;
  double spread = 0;
  for (int i = 0; i < size; ++i) {
    for (int k = 0; k < size; ++k) structure[i][k] -= mean + offsets[i] + offsets[k];
    spread += weights[i] * offsets[i] * offsets[i];
  }
  outline.mean = static_cast<float>(mean);
  outline.spread = static_cast<float>(std::sqrt(spread));
  outline.asymmetry = static_cast<float>(std::sqrt(asymmetry));
  return offsets;
}

/// By inverse iteration, which costs a fraction of all the eigenvectors.
Eigen::VectorXd first_eigenvector(const Eigen::MatrixXd& matrix, double value) {
  Eigen::MatrixXd shifted = -matrix;
  shifted.diagonal().array() += value * (1 + 1e-9);
  const Eigen::LLT<Eigen::MatrixXd> factors(shifted);
  Random random(0);
  Eigen::VectorXd vector(matrix.rows());
  for (double& entry : vector) entry = random.uniform() - 0.5;
  for (int round = 0; round < 2; ++round) vector = factors.solve(vector).normalized();
  return vector;
}

void add_spectrum(const PreparedGraph& centred, Outline& outline) {
  const int size = centred.size();
  const Eigen::VectorXd roots = Eigen::VectorXd::Map(centred.weights.data(), size).cwiseSqrt();
  Eigen::MatrixXd matrix(size, size);
  for (int i = 0; i < size; ++i) {
    for (int k = 0; k < size; ++k) matrix(k, i) = -roots[i] * roots[k] * centred.structure[i][k];
  }
  const Eigenvalues found = eigenvalues_of(matrix, /*with_vectors=*/false);
  outline.has_spectrum = found.converged;
  std::array<double, Outline::kEigenvalues> largest{};
  double rest = 0;
  for (int rank = 0; rank < size; ++rank) {
    const double value = found.values[size - 1 - rank];
    if (rank < Outline::kEigenvalues && value > 0) {
      largest[rank] = value;
    } else {
      rest += value * value;
    }
  }
  std::ranges::copy(largest, outline.spectrum.begin());
  outline.spectrum.back() = static_cast<float>(std::sqrt(rest));

  const double gap = largest[0] - largest[1];
  if (gap < Outline::kPrecision) return;
  const Eigen::VectorXd axis = first_eigenvector(matrix, largest[0]);
  // The residual over the gap bounds the angle to the true eigenvector.
  const bool is_accurate =
      axis.norm() > 0.5 && (matrix * axis - largest[0] * axis).norm() <= 1e-8 * gap;
  if (!is_accurate) return;
  outline.gap = static_cast<float>(gap);
  for (int i = 0; i < size; ++i) {
    outline.values[i] =
        static_cast<float>(std::clamp(axis[i] / roots[i], -kLongestAxis, kLongestAxis));
  }
}

void add_structure(const PreparedGraph& graph, const Objective& objective, Outline& outline) {
  const int size = graph.size();
  PreparedGraph centred;
  centred.weights = graph.weights;
  centred.structure.assign(graph.structure);
  for (const double value : centred.structure.values()) {
    outline.unit = std::max(outline.unit, std::abs(value));
  }
  if (outline.unit == 0) return;
  for (double& value : centred.structure.values()) value /= outline.unit;

  if (objective.structure.q == 2) {
    std::ranges::copy(split_structure(centred, outline), outline.values.begin() + size);
    if (size <= kMostSpectralNodes) add_spectrum(centred, outline);
  }
  add_profiles(centred);
  const int merged = PreparedGraph::kProfileParts / Outline::parts(objective);
  for (int fine = 0; fine < PreparedGraph::kProfileParts; ++fine) {
    const int part = fine / merged;
    outline.mean_parts[part] += static_cast<float>(centred.mean_profile[fine] / merged);
    float* means = &outline.values[(2 + part) * size];
    for (int i = 0; i < size; ++i) {
      means[i] += static_cast<float>(centred.profiles[fine][i] / merged);
    }
  }
}

std::vector<LabelShare> label_shares(const PreparedGraph& graph) {
  std::vector<LabelShare> shares;
  std::vector<std::pair<std::uint16_t, double>> keyed(graph.size());
  for (int column = 0; column < graph.node_data.rows(); ++column) {
    for (int i = 0; i < graph.size(); ++i) {
      const auto label = std::bit_cast<std::uint64_t>(graph.node_data[column][i]);
      keyed[i] = {extend_hash(column, label) % LabelShare::kKeys, graph.weights[i]};
    }
    std::ranges::sort(keyed);
    double mass = 0;
    for (int i = 0; i < graph.size(); ++i) {
      mass += keyed[i].second;
      if (i + 1 < graph.size() && keyed[i + 1].first == keyed[i].first) continue;
      const double rounded = std::ceil(std::min(std::exchange(mass, 0), 1.0) * LabelShare::kWhole);
      shares.push_back({keyed[i].first, static_cast<std::uint16_t>(rounded)});
    }
  }
  shares.shrink_to_fit();
  return shares;
}

}  // namespace

Outline outline_of(const PreparedGraph& graph, const Objective& objective) {
  Outline outline;
  outline.nodes = graph.original;
  outline.values.resize((2 + Outline::parts(objective)) * outline.nodes.size());
  if (objective.alpha > 0) add_structure(graph, objective, outline);
  if (objective.node.kind == NodeCost::hamming) outline.labels = label_shares(graph);
  return outline;
}

}  // namespace gromov
