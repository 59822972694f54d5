// How the trunk is to be held, for a controller that can be told.
#pragma once

#include "common/math.hpp"

namespace go2 {

/// Each is a change from the controller's usual one. A positive pitch is nose down, and a positive roll left side up.
struct Posture {
  double height_m = 0, roll_rad = 0, pitch_rad = 0;

  bool operator==(const Posture&) const = default;
  bool valid() const { return finite(Vec3{height_m, roll_rad, pitch_rad}); }
};
GO2_FIELDS(Posture, height_m, roll_rad, pitch_rad);

struct PostureRanges {
  Interval height_m{0, 0}, roll_rad{0, 0}, pitch_rad{0, 0};

  Posture clamp(const Posture& posture) const {
    return {height_m.clamp(posture.height_m), roll_rad.clamp(posture.roll_rad), pitch_rad.clamp(posture.pitch_rad)};
  }
};
GO2_FIELDS(PostureRanges, height_m, roll_rad, pitch_rad);

}  // namespace go2
