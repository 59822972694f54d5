#include "estimation/footprints.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

namespace go2 {
namespace {

/// Two strides.
constexpr size_t kFitted = 8;
/// The front feet reach a ramp strides before the hind ones. With so few prints, only a close fit rules out stairs.
constexpr size_t kFittedOfAnEnd = 5;
constexpr double kRampEvenM = 0.003;
/// Prints in a steeper plane are on stairs, in strides that match the treads.
constexpr double kSteepestRamp = 0.45;
constexpr unsigned kFrontLegs = 0b0011, kHindLegs = 0b1100;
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

std::optional<Footprints::Plane> Footprints::plane_through(size_t prints, unsigned legs, const Vec3& about) const {
  constexpr double kRidge = 1e-4;  // keeps it solvable when the prints are in a line
  Eigen::Matrix3d normal = Eigen::Vector3d(kRidge, kRidge, 0).asDiagonal();
  Eigen::Vector3d moments = Eigen::Vector3d::Zero();
  double squares = 0;
  size_t used = 0;
  for (size_t age = 0; age < std::min<uint64_t>(count_, kKept) && used < prints; ++age) {
    if ((legs >> legs_[slot(age)] & 1U) == 0) continue;
    const Vec3 apart = prints_[slot(age)] - about;
    const Eigen::Vector3d place(apart.x, apart.y, 1);
    normal += place.lazyProduct(place.transpose());
    moments += place * apart.z;
    squares += apart.z * apart.z;
    ++used;
  }
  if (used < prints) return {};
  const Eigen::Vector3d fit = normal.inverse() * moments;
  const double count = normal(2, 2), missed = squares - fit.dot(moments) - kRidge * fit.head<2>().squaredNorm();
  return Plane{.slope = fit.head<2>().norm() > kLevelSlope ? Vec3{fit.x(), fit.y(), 0} : Vec3{},
               .z = about.z + fit.z(),
               .mean_z = about.z + moments.z() / count,
               .rms_m = std::sqrt(std::max(missed, 0.0) / count)};
}

Vec3 Footprints::slope_under(int leg) const {
  const auto plane = plane_through(kFittedOfAnEnd, leg < 2 ? kFrontLegs : kHindLegs, prints_[slot(0)]);
  return plane && plane->rms_m < kRampEvenM && norm(plane->slope) < kSteepestRamp ? plane->slope : Vec3{};
}

double Footprints::height_on_plane(const Vec3& print) {
  const auto plane = plane_through(kFitted, kFrontLegs | kHindLegs, print);
  if (!plane || !(plane->rms_m < kEvenM) || norm(plane->slope) > kSteepestRamp) return HUGE_VAL;
  if (norm(plane->slope) > 0) return plane->z;
  // A floor keeps its height, even beyond a threshold.
  if (std::abs(plane->mean_z - floor_z_) > kSameHeightM) floor_z_ = plane->mean_z;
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
    // Strides that match the treads make stairs look like a ramp, so this print has the last word.
    const double on_ramp_m = apart.z - dot(slope_under(legs_[slot(age)]), apart);
    z = print.z + (std::abs(on_ramp_m) < std::abs(apart.z) ? on_ramp_m : apart.z);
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
