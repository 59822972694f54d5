// Gives each role to a controller, and carries the jobs and results of the one that is driving.
#pragma once

#include "controllers/controller.hpp"

namespace go2 {

class ControllerRoles {
 public:
  /// The first must be able to walk. Throws `std::invalid_argument` if one is for another number of joints.
  ControllerRoles(Controllers controllers, int joints);

  /// Those of the first controller. Its torque limits hold for all of them.
  const ControllerTraits& traits() const { return controllers_[0]->traits(); }
  const ControllerTraits& traits(double now_s, Role role) const { return controllers_[player(now_s, role)]->traits(); }
  bool first_plays(Role role) const { return player(0, role) == 0; }
  bool can_play(double now_s, Role role) const { return player(now_s, role) < controllers_.size(); }

  /// Starts the first controller.
  void start(double now_s, const Joints& pose_rad) { hand_to(0, now_s, pose_rad); }
  /// Drops any result but that of the driving controller's latest job.
  Trip receive(double now_s, const Job* result);
  /// Starts the controller that plays `role`, if another was driving.
  Controller::Output step(double now_s, const Situation& situation, Role role);

  bool awaiting_result() const { return awaiting_; }
  uint32_t late_results() const;
  void each_state(Archive& visit);

 private:
  size_t player(double now_s, Role role) const;
  void hand_to(size_t controller, double now_s, const Joints& pose_rad);

  Controllers controllers_;
  uint32_t driving_ = 0;
  uint64_t job_id_ = 0;
  bool awaiting_ = false;
};

}  // namespace go2
