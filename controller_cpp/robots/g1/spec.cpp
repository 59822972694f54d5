#include "robots/g1/spec.hpp"

#include <span>

#include "estimation/biped_estimator.hpp"

namespace go2 {
namespace {

constexpr int kG1Joints = 29;

struct Drive {
  double torque_nm, speed;
};
constexpr Drive kHip{88, 32}, kKnee{139, 20}, kAnkle{50, 37}, kArm{25, 37}, kWrist{5, 22};
constexpr Vec3 kX{1, 0, 0}, kY{0, 1, 0}, kZ{0, 0, 1};

/// Unitree's published figures for one joint and its link. Those of the right side are the left's mirror images.
struct Published {
  Vec3 origin_m;
  double roll_rad, pitch_rad;  ///< Of its frame in the parent's.
  Vec3 axis;
  Interval range_rad;
  Drive drive;
  LinkInertia inertia;
};

// clang-format off
/// The hip's pitch, roll and yaw, the knee, and the ankle's pitch and roll.
constexpr Published kLeg[]{
    {{0, 0.064452, -0.1027}, 0, 0, kY, {-2.5307, 2.8798}, kHip,
     {1.35, {0.002741, 0.047791, -0.02606}, {0.001811, 0.001419, 0.001281}, {3.68e-05, -3.44e-05, 0.000171}}},
    {{0, 0.052, -0.030465}, 0, -0.1749, kX, {-0.5236, 2.9671}, kKnee,
     {1.52, {0.029812, -0.001045, -0.087934}, {0.002377, 0.002412, 0.00166}, {-3.8e-06, -0.000391, 1.84e-05}}},
    {{0.025001, 0, -0.12412}, 0, 0, kZ, {-2.7576, 2.7576}, kHip,
     {1.702, {-0.057709, -0.010981, -0.15078}, {0.005777, 0.007612, 0.003149}, {-0.000541, -0.00239, -0.000707}}},
    {{-0.078273, 0.0021489, -0.17734}, 0, 0.1749, kY, {-0.087267, 2.8798}, kKnee,
     {1.932, {0.005457, 0.003964, -0.12074}, {0.01133, 0.01128, 0.001517}, {4.82e-05, -4.49e-05, -0.000715}}},
    {{0, -9.4445e-05, -0.30001}, 0, 0, kY, {-0.87267, 0.5236}, kAnkle,
     {0.074, {-0.007269, 0, 0.011137}, {8.4e-06, 1.89e-05, 1.26e-05}, {0, -2.9e-06, 0}}},
    {{0, 0, -0.017558}, 0, 0, kX, {-0.2618, 0.2618}, kAnkle,
     {0.608, {0.026505, 0, -0.016425}, {0.0002231, 0.001616, 0.001667}, {2e-07, 8.91e-05, -1e-07}}},
};
/// Yaw, roll and pitch. The last carries the torso and the head.
constexpr Published kWaist[]{
    {{0, 0, 0}, 0, 0, kZ, {-2.618, 2.618}, kHip,
     {0.214, {0.003494, 0.000233, 0.018034}, {0.0001067, 0.0001042, 0.0001625}, {2.7e-06, -7.63e-06, -2.01e-07}}},
    {{-0.0039635, 0, 0.044}, 0, 0, kX, {-0.52, 0.52}, kAnkle,
     {0.086, {0, 2.3e-05, 0}, {7.079e-06, 6.339e-06, 8.245e-06}, {0, 0, 0}}},
    {{0, 0, 0}, 0, 0, kY, {-0.52, 0.52}, kAnkle,
     {7.818, {0.00203158, 0.000339683, 0.184568}, {0.1217, 0.1098, 0.02752}, {3.11e-05, -0.00374, -1.55e-05}}},
};
/// The shoulder's pitch, roll and yaw, the elbow, and the wrist's roll, pitch and yaw.
constexpr Published kArmAndHand[]{
    {{0.0039563, 0.10022, 0.24778}, 0.27931, 0, kY, {-3.0892, 2.6704}, kArm,
     {0.718, {0, 0.035892, -0.011628}, {0.0004291, 0.000453, 0.000423}, {-9.2e-06, 6.4e-06, 2.26e-05}}},
    {{0, 0.038, -0.013831}, -0.27925, 0, kX, {-1.5882, 2.2515}, kArm,
     {0.643, {-0.000227, 0.00727, -0.063243}, {0.0006177, 0.0006912, 0.0003894}, {-1e-06, 8.7e-06, -5.3e-06}}},
    {{0, 0.00624, -0.1032}, 0, 0, kZ, {-2.618, 2.618}, kArm,
     {0.734, {0.010773, -0.002949, -0.072009}, {0.0009988, 0.00106, 0.0004354}, {7.9e-06, 0.000141, -2.86e-05}}},
    {{0.015783, 0, -0.080518}, 0, 0, kY, {-1.0472, 2.0944}, kArm,
     {0.6, {0.064956, 0.004454, -0.010062}, {0.0002891, 0.0004152, 0.0004197}, {6.53e-05, 1.72e-05, -5.6e-06}}},
    {{0.1, 0.00188791, -0.01}, 0, 0, kX, {-1.9722, 1.9722}, kArm,
     {0.085445, {0.0171394, 0.000537591, 4.8864e-07}, {4.822e-05, 3.723e-05, 5.482e-05}, {-4.25e-06, 5.11e-09, -1.23e-09}}},
    {{0.038, 0, 0}, 0, 0, kY, {-1.6144, 1.6144}, kWrist,
     {0.48405, {0.0229999, -0.00111685, -0.00111658}, {0.0001658, 0.0004295, 0.0004295}, {-1.23e-05, 1.23e-05, 8.14e-07}}},
    {{0.046, 0, 0}, 0, 0, kZ, {-1.6144, 1.6144}, kWrist,
     {0.254576, {0.0708244, 0.000191745, 0.00161742}, {0.0001504, 0.0006431, 0.0005601}, {3.76e-05, -2.95e-06, 3.78e-06}}},
};
// clang-format on

/// Returns its last joint.
int add_chain(RobotSpec& robot, Skeleton& skeleton, std::span<const Published> chain, int parent, double left) {
  for (const Published& each : chain) {
    const int j = skeleton.joints++;
    const Quat turn = Quat::about(kX, left * each.roll_rad) * Quat::about(kY, each.pitch_rad);
    skeleton.bones[j] = {parent, {times(each.origin_m, {1, left, 1}), turn}, each.axis, each.inertia.mirrored(1, left)};
    const bool reversed = left < 0 && each.axis.y == 0;
    robot.range_rad[j] = reversed ? Interval{-each.range_rad.high, -each.range_rad.low} : each.range_rad;
    robot.rated_torque_nm[j] = robot.driving_torque_nm[j] = each.drive.torque_nm;
    robot.no_load_speed[j] = each.drive.speed;
    parent = j;
  }
  return parent;
}

RobotSpec make_g1() {
  static Skeleton skeleton{.legs = 2,
                           .joints_per_leg = 6,
                           .base = {3.813, {0, 0, -0.07605}, {0.01055, 0.009309, 0.007918}, {0, 2.1e-06, 0}},
                           .foot = {.centre_m = {0.035, 0, -0.035}, .half_length_m = 0.085, .half_width_m = 0.025},
                           .imu_m = {0.04525, 0, -0.08339}};
  RobotSpec robot{
      .kind = RobotKind::g1,
      .joints = kG1Joints,
      .skeleton = &skeleton,
      .level_soles_m = HUGE_VAL,
      .must_balance = true,
      .least_height_m = 0.4,
      .joints_per_limb = skeleton.joints_per_leg,
      .unfolded = [](const Joints& /*q*/) { return true; },
      .safe_stop = [](double damping_kd) { return MotorCommand::damping(kG1Joints, damping_kd); },
      .make_estimator = []() -> std::unique_ptr<StateEstimator> { return std::make_unique<BipedEstimator>(skeleton); },
      .codec = g1_codec(),
  };
  for (const double left : {1, -1}) add_chain(robot, skeleton, kLeg, -1, left);
  const int torso = add_chain(robot, skeleton, kWaist, -1, 1);
  for (const double left : {1, -1}) add_chain(robot, skeleton, kArmAndHand, torso, left);
  return robot;
}

}  // namespace

const RobotSpec& g1_robot() {
  static const RobotSpec kG1 = make_g1();
  return kG1;
}

}  // namespace go2
