#include "supervisor/hung_motions.hpp"

namespace go2 {
namespace {

constexpr double kReachPoseS = 0.9;

/// Too weak to hurt a hand that is in the way.
constexpr double kKp = 20, kKd = 1, kCheckTorqueNm = 4;
constexpr double kTurnS = 1.2;

constexpr double kSweepTorqueNm = 6, kSweepKd = 0.6;
/// The sweep is repeated, so that some whole sweeps can be fitted and others can check the fit.
constexpr int kSweeps = 5;
constexpr double kOneSweepS = 8, kFadeS = 0.5;
/// Friction shows at the slow end, and inertia at the fast one, where the swing narrows to spare the gears.
constexpr double kSlowestHz = 0.3, kFastestHz = 7, kNarrowingHz = 3;

}  // namespace

double joint_check_duration_s(int joints) { return kUnfoldS + joints * kTurnS; }
double sweep_duration_s() { return kUnfoldS + kSweeps * kOneSweepS; }

HungMotion joint_check(const RobotSpec& robot, const Joints& start_rad, double elapsed_s) {
  const double turns = std::fmin(std::fmax((elapsed_s - kUnfoldS) / kTurnS + 1, 0), robot.joints + 0.999);
  HungMotion motion{blend(start_rad, robot.hung.check_rad, elapsed_s / kReachPoseS), kKp, kKd, kCheckTorqueNm,
                    static_cast<int>(turns) - 1};
  if (const int joint = motion.checked_joint; joint >= 0)
    motion.targets_rad[joint] += robot.hung.check_travel_rad[joint] * std::pow(std::sin(kPi * turns), 2);
  return motion;
}

HungMotion sweep(const RobotSpec& robot, const Joints& start_rad, double elapsed_s) {
  HungMotion motion{blend(start_rad, robot.hung.sweep_rad, elapsed_s / kReachPoseS), kKp, kSweepKd, kSweepTorqueNm};
  const double time_s = std::fmod(std::fmax(elapsed_s - kUnfoldS, 0), kOneSweepS);
  const double growth = std::log(kFastestHz / kSlowestHz) / kOneSweepS;
  const double hertz = kSlowestHz * std::exp(growth * time_s);
  const double angle = 2 * kPi * (hertz - kSlowestHz) / growth;
  const double share =
      std::min({time_s / kFadeS, (kOneSweepS - time_s) / kFadeS, 1.0}) * std::min(kNarrowingHz / hertz, 1.0);
  for (int j = 0; j < robot.joints; ++j)
    motion.targets_rad[j] += robot.hung.sweep_travel_rad[j] * share * std::sin(angle + robot.hung.sweep_phase_rad[j]);
  return motion;
}

}  // namespace go2
