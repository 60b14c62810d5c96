#pragma once

#include <span>
#include <vector>

namespace gromov {

/// What the row sums, or the column sums, of an entropic plan are to be, given the potentials of
/// the other side. They always add up to the same mass, so that Sinkhorn's algorithm has no slow
/// drift of the mass to wait for. Vectors are padded, and hold 0 there.
class MarginalRule {
 public:
  /// The sums are the weights, whose total is the same on both sides.
  void keep(std::span<const double> weights);
  /// The sums are at most the weights, and `mass` in all.
  void limit(std::span<const double> weights, double mass);
  /// The sums r cost penalty KL(r | weights) - prior sum_i r_i log weights_i.
  void penalise(std::span<const double> weights, double penalty, double prior);

  bool is_fixed() const { return kind_ == Kind::fixed; }
  int size() const { return size_; }
  const std::vector<double>& weights() const { return weights_; }

  /// At most penalty KL(sums | others), and equal to it to second order.
  double penalty_gap(const std::vector<double>& sums, const std::vector<double>& others) const;

  /// The best sums, where `sums` are those at `potentials`. Valid until the next call.
  const std::vector<double>& best_sums(const std::vector<double>& sums,
                                       const std::vector<double>& potentials,
                                       double regularization);

 private:
  enum class Kind { fixed, limited, penalised };

  void share_out(double temperature);
  void fill_up(double temperature);

  Kind kind_ = Kind::fixed;
  int size_ = 0;
  double mass_ = 1;
  double penalty_ = 0;
  double pull_ = 0;  ///< The factor of the weights' logarithms in an appeal.
  std::vector<double> weights_;
  std::vector<double> log_weights_;
  std::vector<double> appeals_;  ///< How much each node draws mass, in the units of the cost.
  std::vector<double> best_;
  std::vector<int> by_appeal_;
};

}  // namespace gromov
