// Chooses where the feet land, leads them there, and keeps the lie of the ground under them.
#pragma once

#include "controllers/mpc/gait_scheduler.hpp"
#include "controllers/mpc/swing_path.hpp"
#include "controllers/mpc/terrain.hpp"
#include "robots/multibody.hpp"

namespace go2 {

/// Where the command takes the robot. It is level, and in the odometry frame.
struct Course {
  Vec3 position;
  double yaw_rad = 0;
  Twist command;

  Vec3 velocity() const { return Quat::from_yaw(yaw_rad).rotate({command.vx, command.vy, 0}); }
  Course after(double time_s) const {
    const double turn_rad = command.wz * time_s;
    return {position + Quat::from_yaw(turn_rad / 2).rotate(velocity()) * time_s, yaw_rad + turn_rad, command};
  }
};
GO2_FIELDS(Course, position, yaw_rad, command);

/// The plane through the soles.
struct Ground {
  std::array<Vec3, kMaxFeet> soles{};  ///< A swinging one is on the straight line to its foothold.
  Vec3 middle;
  Vec3 slope;  ///< The rise for each metre along x and y.

  double z_at(const Vec3& at) const { return middle.z + dot(slope, at - middle); }
};

class Footsteps {
 public:
  Footsteps(const Skeleton& skeleton, const MpcSpec& spec);

  void start(const Multibody& body);
  /// Call at every step, after the gait has advanced. `grid` is null without a map.
  void follow(double dt_s, const Multibody& body, const GaitScheduler& gait, const Grid* grid);
  /// Raibert's footholds, moved off the edges that the map shows. They are soles, in the odometry frame.
  void choose(const Multibody& body, const GaitScheduler& gait, const Course& course, double height_m);
  /// Sends a foot to its next foothold, with the planner's shift.
  void aim(int leg, const Vec3& shift_m);

  const Footholds& footholds(int leg) const { return footholds_[leg]; }
  /// Of a swinging foot. It never folds the leg against its stop.
  FootMotion motion(int leg, const Multibody& body, const GaitScheduler& gait, double lift_m) const;
  /// As it will be, if the chosen footholds are kept.
  Ground ground_after(double time_s, const GaitScheduler& gait) const;
  /// Over the middle of that ground, with every leg still able to reach it.
  double highest_base_m(const Course& course, const Ground& ground) const;
  /// The highest step around the feet, and on their way.
  double step_m() const { return step_m_; }
  double top_speed() const { return on_a_flight_ ? spec_.stair_speed : HUGE_VAL; }
  /// How much taller the robot should walk, so that its shins clear the steps that it goes down.
  double taller_m() const { return faces_down_ ? 0.6 * std::min(step_m_, 0.1) : 0; }

  void each_state(auto& visit) {
    terrain_.each_state(visit);
    for (Foot& foot : feet_) visit(foot.path, foot.goal, foot.swinging, foot.stood_s);
    visit(footholds_, soles_slope_, step_m_, faces_down_, on_a_flight_);
  }

 private:
  struct Foot {
    SwingPath path;  ///< While it stands, it is at the start of this.
    SwingPath goal;  ///< What the path's end and crest move toward.
    bool swinging = false;
    double stood_s = 0;
  };

  Vec3 sole_of(const Vec3& centre) const { return centre - Vec3{0, 0, skeleton_->foot.radius_m}; }
  Vec3 nominal_place(int leg, const Multibody& body, const Course& course, double land_s, double stance_s,
                     const Vec3& slope) const;
  void look_ahead(const Course& course, const Ground& ground);
  Foothold new_foothold(int leg, int k, const Multibody& body, const GaitScheduler& gait, const Course& course,
                        const Ground& ground, double height_m) const;
  LandingLeg landing_leg(int leg, const Course& course, const Ground& ground, double height_m) const;

  const Skeleton* skeleton_;
  SteppingSpec spec_;
  std::array<Vec3, kMaxFeet> stance_m_{};  ///< The standing pose's feet, about their middle.
  Terrain terrain_;
  std::array<Foot, kMaxFeet> feet_{};
  std::array<Footholds, kMaxFeet> footholds_{};
  Vec3 soles_slope_;  ///< As flat soles feel it.
  double step_m_ = 0;
  bool faces_down_ = false, on_a_flight_ = false;
};

}  // namespace go2
