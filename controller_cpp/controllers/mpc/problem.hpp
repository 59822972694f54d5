// What the controller asks of the planner, and what comes back. Both have their origin at the centre of mass, and
// their x axis along the heading, at the time of asking.
#pragma once

#include <span>

#include "common/archive.hpp"
#include "common/spatial.hpp"
#include "controllers/mpc/mpc_spec.hpp"

namespace go2 {

inline constexpr int kMaxStages = 16;
/// Of one foot, within the horizon.
inline constexpr int kMaxSwings = 3;

struct Foothold {
  Vec3 point_m;
  double yaw_rad = 0;
  Interval shift_x_m{0, 0}, shift_y_m{0, 0};  ///< How far the planner may move it.
};
GO2_FIELDS(Foothold, point_m, yaw_rad, shift_x_m, shift_y_m);

/// Where a foot stands now, and then where each of its swings ends.
using Footholds = std::array<Foothold, kMaxSwings + 1>;

/// A stretch of the horizon, in which the same feet stand and push evenly.
struct Stage {
  static constexpr int kInTheAir = -1;

  double duration_s = 0;
  TrunkState goal;                       ///< For its end.
  std::array<int, kMaxFeet> foothold{};  ///< Which of its own each foot stands on.
};
GO2_FIELDS(Stage, duration_s, goal, foothold);

struct Problem {
  TrunkState start;
  double mass_kg = 0;
  Mat3 inverse_inertia;
  Spatial unknown_load;
  std::array<Footholds, kMaxFeet> footholds{};
  int stage_count = 0;
  std::array<Stage, kMaxStages> stages{};
};
GO2_FIELDS(Problem, start, mass_kg, inverse_inertia, unknown_load, footholds, stage_count, stages);

struct PlannedStage {
  std::array<Spatial, kMaxFeet> loads{};  ///< From the ground, about each foothold.
  Spatial acceleration;
};
GO2_FIELDS(PlannedStage, loads, acceleration);

struct Plan {
  std::array<PlannedStage, kMaxStages> stages{};
  std::array<Vec3, kMaxFeet> shifts_m{};  ///< Of each foot's next foothold.
};
GO2_FIELDS(Plan, stages, shifts_m);

/// A job's tensors hold every field as a float.
template <class T>
size_t float_count() {
  size_t count = 0;
  auto leaf = [&](const auto& /*value*/) { ++count; };
  const T example{};
  wire::walk(example, leaf);
  return count;
}

void pack(const auto& record, std::span<float> floats) {
  auto leaf = [next = floats.data()](const auto& value) mutable { *next++ = static_cast<float>(value); };
  wire::walk(record, leaf);
}

/// The floats must be finite.
void unpack(std::span<const float> floats, auto& record) {
  auto leaf = [next = floats.data()]<class T>(T& value) mutable { value = static_cast<T>(*next++); };
  wire::walk(record, leaf);
}

}  // namespace go2
