// The last places where feet stood. The legs and the IMU alone gain or lose some millimetres of height at each step,
// and the ground's own shape shows how many: it is level or evenly sloped, or the hind feet tread where the front did.
#pragma once

#include <optional>

#include "robots/state.hpp"

namespace go2 {

class Footprints {
 public:
  /// Adds a print, and returns how far it had to be raised to agree with the others.
  double add(int leg, const Vec3& seen);
  /// The rise per metre along x and y of the ramp that this leg's end of the robot is on. It is zero on stairs.
  Vec3 slope_under(int leg) const;
  void each_state(auto& visit) { visit(prints_, legs_, count_, usual_rise_m_, floor_z_); }

 private:
  static constexpr size_t kKept = 12;
  struct Plane {
    Vec3 slope;
    double z, mean_z, rms_m;
  };

  size_t slot(size_t age) const { return (count_ - 1 - age) % kKept; }
  /// Through the last prints of the legs whose bits are set, if there are so many. Its `z` is under `about`.
  std::optional<Plane> plane_through(size_t prints, unsigned legs, const Vec3& about) const;
  /// Each is infinite where it has no answer.
  double height_on_plane(const Vec3& print);
  double height_of_neighbour(int leg, const Vec3& print) const;

  std::array<Vec3, kKept> prints_{};
  std::array<uint8_t, kKept> legs_{};
  uint64_t count_ = 0;
  double usual_rise_m_ = 0;  ///< Learned where the ground tells, and relied on where it does not.
  double floor_z_ = HUGE_VAL;
};

}  // namespace go2
