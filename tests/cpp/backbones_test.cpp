#include "gromov/backbones.h"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "align/rigid_fit.h"
#include "gromov/plan_uses.h"

namespace gromov {
namespace {

/// A chain with steps of 3.8 whose turns never repeat.
Matrix wandering_chain(int size, double pace = 1) {
  Matrix points = Matrix::Zero(size, 3);
  double around = 0;
  for (int k = 1; k < size; ++k) {
    around += std::sin(pace * k * k);
    const double up = std::sin(0.7 * pace * k * k + k);
    const Eigen::RowVector3d step(std::cos(around) * std::cos(up), std::sin(around) * std::cos(up),
                                  std::sin(up));
    points.row(k) = points.row(k - 1) + 3.8 * step;
  }
  return points;
}

Matrix turned_chain(const Matrix& points) {
  Matrix turned(points.rows(), 3);
  turned << points.col(1), points.col(2), points.col(0);
  return turned.array() + 20;
}

TEST(Backbones, RigidFitAgreesWithTheSingularValueDecomposition) {
  const Matrix x = wandering_chain(30);
  for (const Matrix& y : {wandering_chain(30, 2), Matrix(-x), turned_chain(x)}) {
    RigidFit fit;
    Plan plan;
    for (int k = 0; k < 30; ++k) {
      fit.add(x.row(k).transpose(), y.row(k).transpose(), 1.0 + k);
      plan.push_back({k, k, 1.0 + k});
    }
    const Superposition expected = superpose(plan, x, y);
    EXPECT_LT((fit.motion().rotation - expected.rotation).norm(), 1e-9);
    EXPECT_LT((fit.motion().translation - expected.translation).norm(), 1e-7);
  }
}

TEST(Backbones, FindsADomainFromEitherSide) {
  const Matrix whole = wandering_chain(60), domain = turned_chain(whole.middleRows(15, 30));
  const BackboneAlignment found = align_backbones({domain}, {whole});
  const BackboneAlignment back = align_backbones({whole}, {domain});
  EXPECT_NEAR(found.tm_score_x, 1, 1e-9);
  EXPECT_NEAR(back.tm_score_x, 0.5, 1e-9);
  for (int k = 0; k < 30; ++k) {
    EXPECT_EQ(found.partners[k], k + 15);
    EXPECT_EQ(back.partners[k + 15], k);
    const Vector moved = back.rotation.lazyProduct(whole.row(k + 15).transpose());
    EXPECT_LT((moved + back.translation - domain.row(k).transpose()).norm(), 1e-6);
  }
}

TEST(Backbones, TellsAPermutationFromSwappedChains) {
  const Matrix x = wandering_chain(50);
  Matrix y(50, 3);
  y << x.bottomRows(30), x.topRows(20);
  std::vector<int> x_chains(20, 0), y_chains(30, 0);
  x_chains.resize(50, 1);
  y_chains.resize(50, 1);
  const BackboneAlignment circular = align_backbones({x}, {turned_chain(y)});
  const BackboneAlignment swapped = align_backbones({x, x_chains}, {turned_chain(y), y_chains});
  EXPECT_TRUE(circular.permuted);
  EXPECT_FALSE(swapped.permuted);
  for (int k = 0; k < 50; ++k) EXPECT_EQ(circular.partners[k], (k + 30) % 50);
  EXPECT_EQ(swapped.partners, circular.partners);
}

TEST(Backbones, TakesTinyAndFlatInputAndRefusesBadInput) {
  const Matrix x = wandering_chain(20);
  EXPECT_NEAR(align_backbones({x.topRows(1)}, {x}).tm_score_x, 1, 1e-9);
  EXPECT_TRUE(align_backbones({Matrix::Zero(8, 3)}, {x}).rotation.allFinite());
  EXPECT_THROW(align_backbones({x.leftCols(2)}, {x}), std::invalid_argument);
  EXPECT_THROW(align_backbones({x, {0, 1}}, {x}), std::invalid_argument);
  EXPECT_THROW(align_backbones({x}, {x}, {.landmarks = {{0, 20}}}), std::invalid_argument);
}

}  // namespace
}  // namespace gromov
