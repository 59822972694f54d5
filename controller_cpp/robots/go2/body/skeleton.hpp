// The Go2's links, which a test holds equal to those of the MuJoCo model.
#pragma once

#include "robots/go2/body/body.hpp"
#include "robots/skeleton.hpp"

namespace go2 {

// Of the front left leg.
inline constexpr double kHipXM = 0.1934, kHipYM = 0.0465, kShoulderM = 0.0955;
inline constexpr Vec3 kThighM{0, 0, -0.213}, kCalfM{-0.002, 0, -0.213};
/// Its hip, thigh and calf.
inline constexpr std::array<LinkInertia, 3> kLinks{{
    {0.678, {-0.0054, 0.00194, -0.000105}, {0.00048, 0.000884, 0.000596}, {-3.01e-06, 1.11e-06, -1.42e-06}},
    {1.152, {-0.00374, -0.0223, -0.0327}, {0.00584, 0.0058, 0.00103}, {8.72e-05, -0.000289, 0.000808}},
    {0.241352, {0.0062959, -0.00062212, -0.14142}, {0.001464, 0.00149, 5.327e-05}, {2.18e-07, 5.97e-06, 1.22e-05}},
}};

inline constexpr Skeleton kGo2Skeleton = [] {
  Skeleton go2{.joints = kJoints,
               .legs = kLegs,
               .joints_per_leg = kJoints / kLegs,
               .base = {6.921, {0.021112, 0, -0.005366}, {0.02448, 0.09808, 0.107}, {0.000122, 0.00148, -3.12e-05}},
               .foot = {.centre_m = kCalfM, .radius_m = kFootRadiusM},
               .imu_m = kImuPositionM};
  for (int leg = 0; leg < kLegs; ++leg) {
    const double front = leg < 2 ? 1 : -1, left = leg % 2 == 1 ? 1 : -1;
    const int hip = 3 * leg;
    go2.bones[hip] = {-1, {{front * kHipXM, left * kHipYM, 0}, {}}, {1, 0, 0}, kLinks[0].mirrored(front, left)};
    go2.bones[hip + 1] = {hip, {{0, left * kShoulderM, 0}, {}}, {0, 1, 0}, kLinks[1].mirrored(1, left)};
    go2.bones[hip + 2] = {hip + 1, {kThighM, {}}, {0, 1, 0}, kLinks[2].mirrored(1, left)};
  }
  return go2;
}();

}  // namespace go2
