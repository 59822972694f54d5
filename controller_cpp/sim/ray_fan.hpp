// Many rays from one point, laid out so that the compiler can test several at once.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/math.hpp"

namespace go2 {

class RayFan {
 public:
  /// The unit `directions` must outlive it. Each ray begins by ending on the floor at z = 0, or very far away.
  RayFan(const Vec3& origin, std::span<const Vec3> directions);

  void stop_at_capsule(const Vec3& a, const Vec3& b, double radius);
  void stop_at_box(const Vec3& centre, const std::array<Vec3, 3>& axes, const Vec3& half_size);
  std::span<const float> ranges() const { return ranges_; }

 private:
  using Columns = std::array<std::vector<float>, 3>;
  void invert(const std::array<Vec3, 3>& axes, Columns& inverses) const;

  Vec3 origin_;
  std::span<const Vec3> directions_;
  Columns columns_, level_inverses_, tilted_inverses_;
  std::vector<float> ranges_;
};

}  // namespace go2
