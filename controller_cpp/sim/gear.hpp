// What lies between a joint and its motor. The encoder is on the motor's side, and the motor's own loop goes by it.
#pragma once

#include <algorithm>

#include "common/timing.hpp"

namespace go2 {

struct GearSpec {
  double zero_rad = 0;         ///< What the encoder reads too much.
  double backlash_rad = 0;     ///< From one flank to the other.
  double flex_rad_per_nm = 0;  ///< Of the gear, the leg and the foot together.
};

class Gear {
 public:
  Gear() = default;
  explicit Gear(const GearSpec& spec) : spec_(spec) {}

  /// Call once a step. `load_nm` is the part of the motor's torque that the ground takes up.
  void bear(double motor_nm, double load_nm) {
    const double flank = std::clamp(motor_nm / kSeatedNm, -1.0, 1.0);
    const double settled_rad = flank * spec_.backlash_rad / 2 + load_nm * spec_.flex_rad_per_nm;
    winding_speed_ = (settled_rad - wound_rad_) / kWindingS;
    wound_rad_ += winding_speed_ * kStepS;
  }
  double motor_rad(double joint_rad) const { return joint_rad + wound_rad_ + spec_.zero_rad; }
  double motor_speed(double joint_speed) const { return joint_speed + winding_speed_; }

 private:
  /// The rotor takes about a quarter of its 25 Hz swing to wind the leg up.
  static constexpr double kWindingS = 0.01;
  static constexpr double kSeatedNm = 0.5;

  GearSpec spec_;
  double wound_rad_ = 0, winding_speed_ = 0;
};

}  // namespace go2
