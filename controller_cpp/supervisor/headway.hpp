// Notices a robot that is told to walk and gets nowhere, as against a wall or with a leg trapped.
#pragma once

#include "supervisor/commands.hpp"

namespace go2 {

class HeadwayWatch {
 public:
  /// With no patience, it never reports anything.
  explicit HeadwayWatch(double patience_s) : patience_s_(patience_s) {}

  /// Call at every step.
  void update(double dt_s, const Pose& base, const AppliedCommand& command);
  /// Until it is asked to go another way, or for a while not at all.
  bool blocked() const { return blocked_; }
  /// It is still pushing, and well on its way to being blocked.
  bool stalled() const { return !blocked_ && waited_s_ > patience_s_ / 2; }
  void each_state(auto& visit) { visit(blocked_, direction_, mark_, waited_s_); }

 private:
  void begin(const Vec3& position, const Vec3& direction);

  double patience_s_;
  bool blocked_ = false;
  Vec3 direction_, mark_;  ///< Which way it tries to go, and where it last got to.
  double waited_s_ = 0;
};

}  // namespace go2
