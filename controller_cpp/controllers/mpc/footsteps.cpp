#include "controllers/mpc/footsteps.hpp"

namespace go2 {
namespace {

constexpr Vec3 kLevel{1, 1, 0};
/// After this long on the ground, a foot tells its height and its slope.
constexpr double kSettledS = 0.06, kSlopeSmoothingS = 0.2;
/// A swinging foot follows a change of its foothold smoothly, and only until this share of the swing.
constexpr double kAimSmoothingS = 0.025, kCommitShare = 0.8;
constexpr double kFoldedShare = 0.36;
/// This share of the rise of the body on the way down stairs comes from straighter legs.
constexpr double kTallShare = 0.6;
/// Steps count from this far behind a foot to this far before it.
constexpr double kBehindM = 0.1, kBeforeM = 0.45;
/// Steps are a flight if the ground this far ahead is this much higher or lower than that behind.
constexpr double kFlightAheadM = 0.85, kFlightStepM = 0.04, kFlightRiseM = 0.2;
/// A body that is too fast stays so for about this long, while it slows down.
constexpr double kSlowingS = 0.2;
/// Feet that are closer together than this tell little of the slope between them.
constexpr double kShortestBaseM = 0.05;

Quat lying_on(const Vec3& slope, double yaw_rad) {
  const Quat heading = Quat::from_yaw(yaw_rad);
  const Vec3 own = heading.unrotate(slope);
  return heading * Quat::about({0, 1, 0}, -std::atan(own.x)) * Quat::about({1, 0, 0}, std::atan(own.y));
}

}  // namespace

Footsteps::Footsteps(const Skeleton& skeleton, const MpcSpec& spec) : skeleton_(&skeleton), spec_(spec.stepping) {
  Joints pose_rad{};
  for (int j = 0; j < skeleton.joints; ++j) pose_rad[j] = spec.joints[j].stand_rad;
  const Multibody standing(skeleton, {}, {}, pose_rad, {});
  Vec3 middle;
  for (int leg = 0; leg < skeleton.legs; ++leg) middle += standing.foot(leg).pose.position * (1.0 / skeleton.legs);
  for (int leg = 0; leg < skeleton.legs; ++leg)
    stance_m_[leg] = times(standing.foot(leg).pose.position - middle, kLevel);
}

void Footsteps::start(const Multibody& body) {
  terrain_.reset();
  soles_slope_ = {};
  step_m_ = 0;
  on_a_flight_ = false;
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    const Pose& pose = body.foot(leg).pose;
    const SwingPath stay{pose, pose, pose.position.z};
    feet_[leg] = {stay, stay};
    footholds_[leg].fill({sole_of(pose.position), pose.orientation.yaw()});
  }
}

void Footsteps::follow(double dt_s, const Multibody& body, const GaitScheduler& gait, const Grid* grid) {
  terrain_.see(grid);
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    Foot& foot = feet_[leg];
    SwingPath& path = foot.path;
    const bool lifts = gait.swinging(leg) && !foot.swinging;
    foot.swinging = gait.swinging(leg);
    if (foot.swinging) {
      const bool free = gait.swung_s(leg) < kCommitShare * gait.swing_s(leg);
      const double share = lifts ? 1 : (free ? dt_s / (dt_s + kAimSmoothingS) : 0);
      path.to = {path.to.position + (foot.goal.to.position - path.to.position) * share, foot.goal.to.orientation};
      path.crest_z = std::lerp(path.crest_z, foot.goal.crest_z, share);
      foot.stood_s = 0;
      continue;
    }
    path.from = body.foot(leg).pose;
    const Vec3 sole = sole_of(path.from.position);
    footholds_[leg][0] = {sole, skeleton_->foot.flat() ? path.from.orientation.yaw() : body.base().orientation.yaw()};
    if (foot.stood_s <= kSettledS && foot.stood_s + dt_s > kSettledS) terrain_.feel(sole);
    foot.stood_s += dt_s;
    if (skeleton_->foot.flat() && foot.stood_s > kSettledS) {
      const Vec3 normal = path.from.orientation.rotate({0, 0, 1});
      soles_slope_ +=
          (times(normal, kLevel) * (-1 / std::max(normal.z, 0.5)) - soles_slope_) * (dt_s / kSlopeSmoothingS);
    }
  }
}

FootMotion Footsteps::motion(int leg, const Multibody& body, const GaitScheduler& gait, double lift_m) const {
  FootMotion motion = feet_[leg].path.at(gait.swung_s(leg), gait.swing_s(leg), lift_m);
  const Vec3 hip = body.base().position + body.base().orientation.rotate(stance_m_[leg]);
  const Vec3 out = motion.pose.position - hip;
  const double shortest_m = kFoldedShare * spec_.longest_leg_m;
  if (norm(out) > shortest_m) return motion;
  const Vec3 outward = out * (1 / std::max(norm(out), 1e-9));
  motion.pose.position = hip + outward * shortest_m;
  for (Vec3* rate : {&motion.velocity.linear, &motion.acceleration.linear})
    *rate += outward * std::max(-dot(*rate, outward), 0.0);
  return motion;
}

Ground Footsteps::ground_after(double time_s, const GaitScheduler& gait) const {
  Ground ground{.slope = soles_slope_};
  auto& soles = ground.soles;
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    soles[leg] = footholds_[leg][0].point_m;
    int foothold = 0;
    for (const GaitScheduler::Swing& swing : gait.swings(leg)) {
      if (swing.lift_s >= time_s) break;
      const double share = std::min((time_s - swing.lift_s) / (swing.land_s - swing.lift_s), 1.0);
      soles[leg] += (footholds_[leg][++foothold].point_m - soles[leg]) * share;
    }
    ground.middle += soles[leg] * (1.0 / skeleton_->legs);
  }
  if (skeleton_->foot.flat()) return ground;

  constexpr double kPrior = kShortestBaseM * kShortestBaseM;
  Mat3 spread{{Vec3{kPrior, 0, 0}, Vec3{0, kPrior, 0}, Vec3{0, 0, 1}}};
  Vec3 rise;
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    const Vec3 out = times(soles[leg] - ground.middle, kLevel);
    spread = spread + Mat3{{out * out.x, out * out.y, Vec3{}}};
    rise += out * (soles[leg].z - ground.middle.z);
  }
  ground.slope = spread.inverse() * rise;
  return ground;
}

/// Under the hip in the middle of the stance, and farther out the way that the body is too fast.
Vec3 Footsteps::nominal_place(int leg, const Multibody& body, const Course& course, double land_s, double stance_s,
                              const Vec3& slope) const {
  const Course middle = course.after(land_s + stance_s / 2), landing = course.after(land_s);
  const Vec3 too_fast = times(body.centre_velocity(), kLevel) - course.velocity();
  const double height_m = body.centre().z - footholds_[leg][0].point_m.z;
  const Vec3 banking = cross(middle.velocity(), {0, 0, course.command.wz}) * (height_m / kGravity);
  const auto under_hip = [&](const Course& at) {
    return at.position + times(lying_on(slope * spec_.slope_share, at.yaw_rad).rotate(stance_m_[leg]), kLevel);
  };
  const Vec3 hip = under_hip(landing);
  const Vec3 step = under_hip(middle) + banking + too_fast * spec_.velocity_gain_s - hip;
  return hip + too_fast * (0.5 * std::min(land_s, kSlowingS)) +
         step * std::min(1.0, spec_.reach_m / std::max(norm(step), 1e-9));
}

double Footsteps::highest_base_m(const Course& course, const Ground& ground) const {
  double highest_m = HUGE_VAL;
  const double longest_m = spec_.longest_leg_m + kTallShare * taller_m();
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    const Vec3 down = ground.soles[leg] - landing_leg(leg, course, ground, 0).hip;
    const double aside_m = std::min(std::hypot(down.x, down.y), longest_m / 2);
    highest_m = std::min(highest_m, down.z + std::sqrt(longest_m * longest_m - aside_m * aside_m));
  }
  return highest_m;
}

LandingLeg Footsteps::landing_leg(int leg, const Course& course, const Ground& ground, double height_m) const {
  const Quat heading = Quat::from_yaw(course.yaw_rad);
  const Vec3 out = lying_on(ground.slope * spec_.slope_share, course.yaw_rad).rotate(stance_m_[leg]);
  return {course.position + out + Vec3{0, 0, ground.middle.z + height_m},
          {},
          heading,
          norm(skeleton_->foot.centre_m),
          skeleton_->foot.radius_m};
}

void Footsteps::look_ahead(const Course& course, const Ground& ground) {
  const Vec3 way = course.velocity() * (1 / std::max(norm(course.velocity()), 0.05));
  double highest_m = 0;
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    const Vec3& sole = footholds_[leg][0].point_m;
    highest_m = std::max(highest_m, terrain_.step_m(sole - way * kBehindM, sole + way * kBeforeM));
  }
  step_m_ = std::max(highest_m - kLowestStepM, 0.0);
  const auto z_ahead = [&](double ahead_m) {
    const Vec3 at = course.position + Quat::from_yaw(course.yaw_rad).rotate({ahead_m, 0, 0});
    return terrain_.height(at).value_or(ground.z_at(at));
  };
  on_a_flight_ = step_m_ > kFlightStepM && std::abs(z_ahead(kFlightAheadM) - z_ahead(-kBeforeM)) > kFlightRiseM;
  faces_down_ = z_ahead(0.65) + z_ahead(0.45) + z_ahead(0.25) < z_ahead(-0.1) + z_ahead(-0.25) + z_ahead(-0.4) - 0.05;
}

/// Where the foot's swing number `k` should end.
Foothold Footsteps::new_foothold(int leg, int k, const Multibody& body, const GaitScheduler& gait, const Course& course,
                                 const Ground& ground, double height_m) const {
  const Quat heading = Quat::from_yaw(course.yaw_rad);
  const double land_s = gait.swings(leg)[k].land_s, stance_s = gait.stance_s();
  Vec3 place = nominal_place(leg, body, course, land_s, stance_s, ground.slope);
  // The next step keeps clear of the other foot of its pair.
  const double left = stance_m_[leg].y > 0 ? 1 : -1;
  const int other = leg ^ 1;
  const Vec3& beside = footholds_[other][gait.swings(other)[0].land_s < land_s ? 1 : 0].point_m;
  const double spare_m = k == 0 ? left * heading.unrotate(place - beside).y - spec_.narrowest_m : HUGE_VAL;
  place += heading.rotate({0, left * std::max(-spare_m, 0.0), 0});

  LandingLeg landing = landing_leg(leg, course.after(land_s), ground_after(land_s, gait), height_m);
  landing.travel = course.velocity() * stance_s;
  landing.travel.z = dot(ground.slope, landing.travel);
  place = terrain_.safe_place(place, landing, footholds_[leg][k + 1].point_m);
  place.z = terrain_.height(place).value_or(ground.z_at(place));

  const double room_m = step_m_ > 0 ? 0 : spec_.shift_m;
  Foothold chosen{place, course.after(land_s + stance_s / 2).yaw_rad, {-room_m, room_m}, {-room_m, room_m}};
  (left > 0 ? chosen.shift_y_m.low : chosen.shift_y_m.high) = -left * std::clamp(spare_m, 0.0, room_m);
  return chosen;
}

void Footsteps::choose(const Multibody& body, const GaitScheduler& gait, const Course& course, double height_m) {
  const Ground ground = ground_after(0, gait);
  look_ahead(course, ground);
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    const GaitScheduler::Swings swings = gait.swings(leg);
    for (int k = 0; k < kMaxSwings; ++k) {
      Foothold& chosen = footholds_[leg][k + 1];
      if (!std::isfinite(swings[k].land_s))
        chosen = {footholds_[leg][k].point_m, footholds_[leg][k].yaw_rad};
      else if (k == 0 && gait.swinging(leg) && gait.swung_s(leg) >= kCommitShare * gait.swing_s(leg))
        chosen = {sole_of(feet_[leg].path.to.position), chosen.yaw_rad};
      else
        chosen = new_foothold(leg, k, body, gait, course, ground, height_m);
    }
  }
}

void Footsteps::aim(int leg, const Vec3& shift_m) {
  const Foothold& next = footholds_[leg][1];
  const double radius_m = skeleton_->foot.radius_m;
  const Vec3 centre = next.point_m + shift_m + Vec3{0, 0, dot(soles_slope_, shift_m) + radius_m};
  const double crest_z = terrain_.crest_z(footholds_[leg][0].point_m, sole_of(centre)) + radius_m;
  feet_[leg].goal = {{}, {centre, lying_on(soles_slope_, next.yaw_rad)}, std::max(crest_z, centre.z)};
}

}  // namespace go2
