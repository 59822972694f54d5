// How hard the ground pushes a foot up, judged from what the leg's dynamics leave unexplained of its torques.
#pragma once

#include "robots/go2/body/kinematics.hpp"

namespace go2 {

/// It is not told the rotors' inertia or the friction. It allows for any that a Go2 might have.
class FootLoad {
 public:
  /// `up` is the vertical, in the base frame.
  void update(double dt_s, int leg, const LegKinematics& limb, const RobotState& state, const Vec3& up);
  /// For the robot that would explain the most of the torque.
  double least_n() const { return least_n_; }
  /// The same, but without what may come from the stop of a straight knee. In the air this is never much above zero.
  double borne_n() const { return borne_n_; }
  /// No less than that, and with what the thigh shows of a leg that stands straight under its hip.
  double propped_n() const;
  void each_state(auto& visit) { visit(started_, speeds_, acceleration_, unexplained_nm_, least_n_, borne_n_); }

 private:
  double doubt_nm(int joint) const;

  bool started_ = false;
  Vec3 speeds_, acceleration_, unexplained_nm_;
  double least_n_ = 0, borne_n_ = 0;
};

}  // namespace go2
