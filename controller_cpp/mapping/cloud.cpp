#include "mapping/cloud.hpp"

#include "robots/go2/body/body.hpp"

namespace go2 {

Cloud Cloud::of(std::span<const Sweep> sweeps) {
  Cloud cloud{.time_s = sweeps.empty() ? 0 : sweeps.back().time_s};
  const Pose mounting = lidar_mounting();
  for (const Sweep& sweep : sweeps) {
    for (const Vec3& point : sweep.points) {
      if (cloud.count == kCapacity) return cloud;
      const Vec3 seen = mounting.unapply(sweeps.back().base.unapply(sweep.base.apply(point)));
      for (int axis = 0; axis < 3; ++axis) cloud.xyz[3 * cloud.count + axis] = static_cast<float>(seen[axis]);
      ++cloud.count;
    }
  }
  return cloud;
}

}  // namespace go2
