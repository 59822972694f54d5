#include "controllers/policy/load_sharing.hpp"

#include "common/spatial.hpp"
#include "robots/go2/body/kinematics.hpp"

namespace go2 {
namespace {

using ForEachFoot = LoadSharing::ForEachFoot;
using Legs = std::array<LegKinematics, kLegs>;

constexpr double kStillJointSpeed = 1.5, kStillTurnRate = 0.4, kBeginsAfterS = 0.6;
constexpr double kTorqueSmoothingS = 0.05, kLetsGoS = 0.02;
/// The torques that warm the hip, the thigh and the knee alike, since the knee has a further reduction.
constexpr Vec3 kWarmNm{4.3, 4.3, 8.2};
constexpr double kDescentGain = 40, kFastestNPerS = 30, kMostAddedN = 45;
/// No foot is pushed aside by more than this share of its load, nor left with less than a light one.
constexpr double kAsideShare = 0.2, kFullLoadN = 60, kLightLoadN = 12, kPenaltyPerN = 0.15;
/// A foot that moves this far against the others is creeping off an edge, or has no ground under it.
constexpr double kGivesWayM = 0.005;
/// A policy feels its legs flex, and may answer that by leaning farther and farther.
constexpr double kTrunkStraysM = 0.03;

bool stands_still(const Situation& now) {
  const auto slow = [](double speed) { return std::abs(speed) < kStillJointSpeed; };
  return now.command == Twist{} && now.damage.all() == 0 && norm(now.state.gyro) < kStillTurnRate &&
         std::ranges::all_of(now.state.dq, slow);
}

double longest(const ForEachFoot& vectors) {
  double length = 0;
  for (const Vec3& vector : vectors) length = std::max(length, norm(vector));
  return length;
}

/// Of forces, the part that has no sum and no moment. Of displacements, the part that is no rigid motion.
ForEachFoot among_the_feet(ForEachFoot vectors, const Legs& legs) {
  Vec3 middle;
  Vec3 mean;
  for (int leg = 0; leg < kLegs; ++leg) {
    middle += legs[leg].foot * (1.0 / kLegs);
    mean += vectors[leg] * (1.0 / kLegs);
  }
  Mat3 inertia;
  Vec3 moment;
  for (int leg = 0; leg < kLegs; ++leg) {
    const Vec3 arm = legs[leg].foot - middle;
    const auto row = [&](const Vec3& axis) { return cross(arm, cross(axis, arm)); };
    inertia = inertia + Mat3{{row({1, 0, 0}), row({0, 1, 0}), row({0, 0, 1})}};
    moment += cross(arm, vectors[leg]);
  }
  const Vec3 turn = inertia.inverse() * moment;
  for (int leg = 0; leg < kLegs; ++leg) vectors[leg] = vectors[leg] - mean - cross(turn, legs[leg].foot - middle);
  return vectors;
}

/// How the cost grows with the force on one foot. It is the sum of the motors' squared heats, so the hottest counts
/// most.
Vec3 slope_of_the_cost(const LegKinematics& leg, const Vec3& torque_nm, const Vec3& added_n, const Vec3& up) {
  Vec3 slope;
  for (int joint = 0; joint < 3; ++joint) {
    const double warmth = torque_nm[joint] / kWarmNm[joint];
    slope += leg.jacobian[joint] * (-4 * warmth * warmth * warmth / kWarmNm[joint]);
  }
  const double load_n = dot(leg.load_per_torque(up), torque_nm);
  slope += up * (-kPenaltyPerN * std::max(kLightLoadN - load_n, 0.0));
  const Vec3 aside_n = added_n - up * dot(added_n, up);
  const double excess_n = norm(aside_n) - kAsideShare * std::clamp(load_n, kLightLoadN, kFullLoadN);
  if (excess_n > 0) slope += aside_n * (kPenaltyPerN * excess_n / norm(aside_n));
  return slope;
}

ForEachFoot cooler(ForEachFoot added_n, const Legs& legs, const Joints& torque_nm, const Vec3& up) {
  ForEachFoot slopes;
  for (int leg = 0; leg < kLegs; ++leg)
    slopes[leg] = slope_of_the_cost(legs[leg], of_leg(leg, torque_nm), added_n[leg], up);
  slopes = among_the_feet(slopes, legs);
  const double gain = std::min(kDescentGain, kFastestNPerS / longest(slopes));
  for (int leg = 0; leg < kLegs; ++leg) added_n[leg] += slopes[leg] * (-gain * kStepS);
  added_n = among_the_feet(added_n, legs);
  const double share = std::min(kMostAddedN / longest(added_n), 1.0);
  for (Vec3& force_n : added_n) force_n = force_n * share;
  return added_n;
}

}  // namespace

void LoadSharing::step(const Situation& situation, MotorCommand& motors) {
  const RobotState& state = situation.state;
  still_s_ = stands_still(situation) ? still_s_ + kStepS : 0;
  if (still_s_ == 0) gave_way_ = false;
  if (still_s_ == 0 && longest(added_n_) < 0.01) {
    added_n_ = {};
    return;
  }

  const Legs legs{{{0, state.q}, {1, state.q}, {2, state.q}, {3, state.q}}};
  for (int j = 0; j < kJoints; ++j) torque_nm_[j] += (state.torque[j] - torque_nm_[j]) * kStepS / kTorqueSmoothingS;
  ForEachFoot moved_m;
  for (int leg = 0; leg < kLegs; ++leg) {
    if (still_s_ < kBeginsAfterS) began_m_[leg] = legs[leg].foot;
    moved_m[leg] = legs[leg].foot - began_m_[leg];
  }
  if (longest(among_the_feet(moved_m, legs)) > kGivesWayM || longest(moved_m) > kTrunkStraysM) gave_way_ = true;

  if (still_s_ >= kBeginsAfterS && !gave_way_) {
    const ForEachFoot next_n = cooler(added_n_, legs, torque_nm_, state.orientation.normalized().unrotate({0, 0, 1}));
    // It is not finite for feet that stand in a line.
    if (std::ranges::all_of(next_n, [](const Vec3& force_n) { return finite(force_n); })) added_n_ = next_n;
  } else {
    for (Vec3& force_n : added_n_) force_n = force_n * (1 - kStepS / kLetsGoS);
  }
  for (int j = 0; j < kJoints; ++j) motors.torque[j] -= dot(legs[j / 3].jacobian[j % 3], added_n_[j / 3]);
}

}  // namespace go2
