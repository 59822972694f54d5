#include "estimation/footprints.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

namespace go2 {
namespace {

/// Two strides.
constexpr int kFitted = 8;
/// Prints that lie this near a plane, as an RMS, are on even ground.
constexpr double kEvenM = 0.008;
/// A gentler slope cannot be told from a tilt of the IMU.
constexpr double kLevelSlope = 0.025;
/// A greater difference in height is the ground's own.
constexpr double kSameHeightM = 0.03;
constexpr double kNeighbourM = 0.15;
constexpr double kTrustedShare = 0.35, kLearnedShare = 0.01;
constexpr Interval kUsualRiseM{-0.01, 0.01};

}  // namespace

double Footprints::height_on_plane(const Vec3& print) {
  if (count_ < kFitted) return HUGE_VAL;
  Eigen::Matrix<double, kFitted, 3> places;
  Eigen::Matrix<double, kFitted, 1> heights;
  for (int age = 0; age < kFitted; ++age) {
    const Vec3& earlier = prints_[slot(age)];
    places.row(age) = Eigen::RowVector3d(earlier.x - print.x, earlier.y - print.y, 1);
    heights[age] = earlier.z;
  }
  Eigen::Matrix3d normal = places.transpose().lazyProduct(places);
  normal.diagonal().head<2>().array() += 1e-4;  // keeps it solvable when the prints are in a line
  const Eigen::Vector3d plane = normal.inverse() * places.transpose().lazyProduct(heights);
  if (!((places.lazyProduct(plane) - heights).squaredNorm() < kFitted * kEvenM * kEvenM)) return HUGE_VAL;
  if (plane.head<2>().norm() > kLevelSlope) return plane.z();
  // A floor keeps its height, even beyond a threshold.
  if (std::abs(heights.mean() - floor_z_) > kSameHeightM) floor_z_ = heights.mean();
  return floor_z_;
}

double Footprints::height_of_neighbour(int leg, const Vec3& print) const {
  double nearest_m = kNeighbourM;
  double z = HUGE_VAL;
  for (size_t age = 0; age < std::min<uint64_t>(count_, kKept); ++age) {
    const Vec3 apart = prints_[slot(age)] - print;
    // A foot's own last print is always behind it, and would flatten every slope.
    if (legs_[slot(age)] == leg || std::abs(apart.z) > kSameHeightM || std::hypot(apart.x, apart.y) > nearest_m)
      continue;
    nearest_m = std::hypot(apart.x, apart.y);
    z = prints_[slot(age)].z;
  }
  return z;
}

double Footprints::add(int leg, const Vec3& seen) {
  const Vec3 print = seen + Vec3{0, 0, usual_rise_m_};
  const double on_plane_z = height_on_plane(print);
  const double off_m = (std::isfinite(on_plane_z) ? on_plane_z : height_of_neighbour(leg, print)) - print.z;
  const double surprise_m = std::abs(off_m) < kSameHeightM ? off_m : 0;
  const double raised_m = usual_rise_m_ + kTrustedShare * surprise_m;
  usual_rise_m_ = kUsualRiseM.clamp(usual_rise_m_ + kLearnedShare * surprise_m);
  ++count_;
  prints_[slot(0)] = seen + Vec3{0, 0, raised_m};
  legs_[slot(0)] = static_cast<uint8_t>(leg);
  return raised_m;
}

}  // namespace go2
