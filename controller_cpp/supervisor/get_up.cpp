#include "supervisor/get_up.hpp"

namespace go2 {
namespace {

constexpr double kFoldS = 0.5, kLongestFoldS = 1.3, kCalmTurnRate = 0.6;
constexpr double kPushS = 0.3, kLongestPushS = 1.0;
constexpr uint32_t kMostPushes = 5;
/// Once the vertical has this part along its z axis, the robot goes on over by itself.
constexpr double kOverTheTop = 0.3;
/// With less of it along its y axis, the robot lies flat on its back.
constexpr double kOnItsSide = 0.3;

}  // namespace

void GetUp::start(const Joints& q) {
  *this = {};
  from_rad_ = targets_rad_ = q;
}

void GetUp::begin(bool pushing) {
  pushing_ = pushing;
  pushes_ += pushing ? 1 : 0;
  elapsed_s_ = 0;
  from_rad_ = targets_rad_;
}

void GetUp::update(double dt_s, const RollPoses& poses, const RobotState& state, double upright_rad) {
  elapsed_s_ += dt_s;
  const Vec3 up = state.orientation.normalized().unrotate({0, 0, 1});
  if (pushing_) {
    targets_rad_ = blend(from_rad_, left_pushes_ ? poses.left_pushes_rad : poses.right_pushes_rad, elapsed_s_ / kPushS);
    if (elapsed_s_ > kLongestPushS || (elapsed_s_ > kPushS && up.z > kOverTheTop)) begin(false);
    return;
  }
  targets_rad_ = blend(from_rad_, poses.fold_rad, elapsed_s_ / kFoldS);
  if (elapsed_s_ < (std::hypot(state.gyro.x, state.gyro.y) < kCalmTurnRate ? kFoldS : kLongestFoldS)) return;
  if (up.z > std::cos(upright_rad)) {
    progress_ = Progress::upright;
  } else if (pushes_ == kMostPushes) {
    progress_ = Progress::exhausted;
  } else {
    // The higher side pushes. If that has left it on its back, something may be in the way.
    left_pushes_ = pushes_ > 0 && std::abs(up.y) < kOnItsSide ? !left_pushes_ : up.y > 0;
    begin(true);
  }
}

}  // namespace go2
