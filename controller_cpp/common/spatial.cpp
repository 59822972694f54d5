#include "common/spatial.hpp"

#include <Eigen/LU>

namespace go2 {
namespace {

using Square = Eigen::Matrix<double, 6, 6>;
static_assert(sizeof(Mat6) == sizeof(Square));

}  // namespace

Mat6 Mat6::inverse() const {
  const Eigen::PartialPivLU<Square> factors(Eigen::Map<const Square>(&columns[0].linear.x));
  Mat6 result;
  for (int k = 0; k < 6; ++k)
    Eigen::Map<Square>(&result.columns[0].linear.x).col(k) = factors.solve(Eigen::Matrix<double, 6, 1>::Unit(k));
  return result;
}

Mat6 Mat6::damped_inverse(double damping) const {
  Mat6 square;
  for (int k = 0; k < 6; ++k) {
    square.add_square(columns[k]);
    square.columns[k] += Spatial::unit(k) * (damping * damping);
  }
  Mat6 result = square.inverse();
  for (Spatial& column : result.columns) column = transposed_times(column);
  return result;
}

}  // namespace go2
