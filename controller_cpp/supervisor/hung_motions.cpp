#include "supervisor/hung_motions.hpp"

namespace go2 {
namespace {

constexpr Joints kPoseRad = each_leg(0, 0.8, -1.4);
constexpr double kReachPoseS = 0.9;

/// Too weak to hurt a hand that is in the way.
constexpr double kKp = 20, kKd = 1, kCheckTorqueNm = 4;
constexpr double kTurnS = 1.2;
constexpr Joints kCheckTravelRad = each_leg(0.25, 0.25, -0.25);

constexpr double kSweepTorqueNm = 6, kSweepKd = 0.6;
/// The sweep is made five times, so that the part that is fitted and the part that judges the fit both have all of it.
constexpr int kSweeps = 5;
constexpr double kOneSweepS = 8, kFadeS = 0.5;
/// Friction shows at the slow end, and inertia at the fast one, where the swing narrows to spare the gears.
constexpr double kSlowestHz = 0.3, kFastestHz = 7, kNarrowingHz = 3;
/// Spread, so that no two legs meet, and with the knees well off their stops.
constexpr Joints kSweepPoseRad{-0.15, 0.8, -1.5, 0.15, 0.8, -1.5, -0.15, 0.8, -1.5, 0.15, 0.8, -1.5};
/// The two diagonals move against each other, so that the trunk stays nearly still.
constexpr Joints kSweepTravelRad{0.15, 0.25, 0.3, -0.15, -0.25, -0.3, -0.15, -0.25, -0.3, 0.15, 0.25, 0.3};

}  // namespace

double joint_check_duration_s() { return kUnfoldS + kJoints * kTurnS; }
double sweep_duration_s() { return kUnfoldS + kSweeps * kOneSweepS; }

HungMotion joint_check(const Joints& start_rad, double elapsed_s) {
  const double turns = std::fmin(std::fmax((elapsed_s - kUnfoldS) / kTurnS + 1, 0), kJoints + 0.999);
  HungMotion motion{blend(start_rad, kPoseRad, elapsed_s / kReachPoseS), kKp, kKd, kCheckTorqueNm,
                    static_cast<int>(turns) - 1};
  if (const int joint = motion.checked_joint; joint >= 0)
    motion.targets_rad[joint] += kCheckTravelRad[joint] * std::pow(std::sin(kPi * turns), 2);
  return motion;
}

HungMotion sweep(const Joints& start_rad, double elapsed_s) {
  HungMotion motion{blend(start_rad, kSweepPoseRad, elapsed_s / kReachPoseS), kKp, kSweepKd, kSweepTorqueNm};
  const double time_s = std::fmod(std::fmax(elapsed_s - kUnfoldS, 0), kOneSweepS);
  const double growth = std::log(kFastestHz / kSlowestHz) / kOneSweepS;
  const double hertz = kSlowestHz * std::exp(growth * time_s);
  const double angle = 2 * kPi * (hertz - kSlowestHz) / growth;
  const double share =
      std::min({time_s / kFadeS, (kOneSweepS - time_s) / kFadeS, 1.0}) * std::min(kNarrowingHz / hertz, 1.0);
  // A leg's joints are a third of a turn apart, or their inertias could not be told from each other.
  for (int j = 0; j < kJoints; ++j)
    motion.targets_rad[j] += kSweepTravelRad[j] * share * std::sin(angle + 2 * kPi / 3 * (j % 3));
  return motion;
}

}  // namespace go2
