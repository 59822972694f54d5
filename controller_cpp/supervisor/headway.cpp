#include "supervisor/headway.hpp"

namespace go2 {
namespace {

/// Under this command, many policies rightly stand still.
constexpr double kLeastSpeed = 0.15;
/// More than a pushing robot's trunk sways, or its odometry slips.
constexpr double kHeadwayM = 0.08;
/// A robot that has been thrown back this far starts from there.
constexpr double kThrownBackM = 0.2;
constexpr double kSameWayCos = 0.7;
constexpr double kTryAgainS = 1;

Vec3 in_odometry(const Pose& base, const Twist& twist) {
  return Quat::from_yaw(base.orientation.yaw()).rotate({twist.vx, twist.vy, 0});
}

}  // namespace

void HeadwayWatch::begin(const Vec3& position, const Vec3& direction) {
  blocked_ = false;
  direction_ = direction;
  mark_ = position;
  waited_s_ = 0;
}

void HeadwayWatch::update(double dt_s, const Pose& base, const AppliedCommand& command) {
  if (patience_s_ == 0) return;
  const Vec3 velocity = in_odometry(base, blocked_ ? command.requested : command.twist);
  const double speed = norm(velocity);
  const Vec3 direction = speed > 0 ? velocity * (1 / speed) : Vec3{};
  const bool same_way = dot(direction, direction_) > kSameWayCos;
  if (blocked_) {
    waited_s_ = speed > 0 ? 0 : waited_s_ + dt_s;
    if (speed > 0 ? !same_way : waited_s_ > kTryAgainS) begin(base.position, direction);
    return;
  }
  const double made_m = dot(base.position - mark_, direction_);
  // An obstacle that comes and goes on the map holds it back only now and then.
  const bool held_back = command.limit == Limit::obstacle || command.limit == Limit::accelerating;
  if (speed < kLeastSpeed && held_back) return;
  if (speed < kLeastSpeed || !same_way || made_m > kHeadwayM || made_m < -kThrownBackM)
    return begin(base.position, direction);
  waited_s_ += dt_s;
  if (waited_s_ < patience_s_) return;
  blocked_ = true;
  waited_s_ = 0;
}

}  // namespace go2
