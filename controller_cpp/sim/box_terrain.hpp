// Training terrain: boxes over a floor at z = 0, with the queries that training makes every step.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/math.hpp"

namespace go2 {

struct Box {
  Pose pose;
  Vec3 half_size;
  bool solid = true;  ///< False for scenery that only the lidar sees.
};

/// A sphere where both ends are the same.
struct Capsule {
  Vec3 a, b;
  double radius = 0;
};

class BoxTerrain {
 public:
  void assign(std::span<const Box> boxes);

  /// The height of the solid ground under each (x, y) pair.
  void heights(std::span<const double> xy, std::span<double> out) const;

  /// How far the capsule is from the solid ground, up to `most_m`.
  double gap(const Capsule& capsule, double most_m) const;

  /// Picks the solid boxes nearest to the capsules. Bit k of a capsule's mask says that it
  /// overlaps `chosen[k]`; unused slots are null.
  void nearest(std::span<const Capsule> capsules, std::span<const Box*> chosen, std::span<int32_t> masks) const;

  /// The distance along each unit direction to the terrain or to `robot`; -1 beyond `max_range_m`.
  void cast(const Vec3& origin, std::span<const Vec3> directions, std::span<const Capsule> robot, double max_range_m,
            std::span<double> ranges) const;

 private:
  struct Entry {
    Box box;
    std::array<Vec3, 3> axes;
    Vec3 reach;  ///< Half the size of the axis-aligned bounds.

    Vec3 to_local(const Vec3& v) const { return {dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)}; }
    double distance(const Vec3& point) const;
    double gap(const Capsule& capsule) const;
    double hit(const Vec3& origin, const Vec3& direction) const;
  };
  std::vector<Entry> entries_;
};

}  // namespace go2
