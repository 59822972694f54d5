// What the mapper knows of one cell: the ground in it, and whatever hangs above that.
// Training keeps a map for each of its robots, so all is in floats, and times count from the first sweep.
#pragma once

#include <cmath>
#include <cstdint>

namespace go2 {

/// Heights that were hit, with the newer ones counting for more.
struct Surface {
  float mean = 0, top = 0, weight = 0;
  float time_s = 0;

  bool exists() const { return weight > 0; }
  void add(float z, float now_s);
};

/// For how long the lidar has looked past something, without hitting it. Its times leave out the lidar's outages.
struct Absence {
  float hit_s = -HUGE_VALF, looked_s = -HUGE_VALF;
  float lasted_s = 0;

  void hit(float scanned_s) { *this = {scanned_s, scanned_s, 0}; }
  /// For a ray that passed under it. True once the thing must have gone.
  bool look(float scanned_s, bool in_view);
};

/// What rising rays have hit. The lidar is under the chin, so it loses sight of this as the robot comes near.
struct Raised {
  float low = HUGE_VALF, high = -HUGE_VALF;
  bool undercut = false;  ///< A ray has passed beneath it.
  float first_hit_s = 0;
  Absence absence;

  bool exists() const { return low <= high; }
  void add(float z, float scanned_s);
};

struct Column {
  int32_t ix = INT32_MIN, iy = INT32_MIN;  ///< Which cell of the plane this is.
  Surface all;                             ///< Of every hit.
  Surface lower;                           ///< Of those that are not `raised`.
  Absence absence;                         ///< Of the top of `lower`.
  Raised raised;
  float bound = HUGE_VALF;   ///< The lowest ray that has lately passed, from near enough to tell a policy.
  float passed = HUGE_VALF;  ///< The same, from any distance.
  float bound_s = 0, passed_s = 0;

  void add_hit(float z, bool rising, float now_s, float scanned_s);
  void add_pass(float z, float scanned_s);
  void add_bound(float z, float now_s);
  void forget_raised();
  /// Whether `raised` has free space under it, as a pipe or a table has, and an open stair's tread too.
  bool hangs() const;
};

}  // namespace go2
