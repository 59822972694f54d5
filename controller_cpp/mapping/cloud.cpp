#include "mapping/cloud.hpp"

#include "robots/go2/body/body.hpp"

namespace go2 {

Cloud Cloud::of(std::span<const Sweep> sweeps) {
  Cloud cloud{.time_s = sweeps.empty() ? 0 : sweeps.back().time_s};
  const Pose mounting = lidar_mounting();
  for (size_t i = 0; i < std::min(sweeps.size(), kMostParts); ++i) {
    const Pose &base = sweeps[i].base, &last = sweeps.back().base;
    const auto seen = [&](const Vec3& point) { return mounting.unapply(last.unapply(base.apply(point))); };
    for (const Echo& echo : sweeps[i].echoes) {
      if (cloud.count == kCapacity) break;
      const Vec3 point = seen(echo.position);
      for (int axis = 0; axis < 3; ++axis) cloud.xyz[3 * cloud.count + axis] = static_cast<float>(point[axis]);
      cloud.intensity[cloud.count++] = static_cast<uint8_t>(std::fmin(std::fmax(echo.intensity, 0), 255));
    }
    const Quat turn = (last.orientation * mounting.orientation).inverse() * base.orientation * mounting.orientation;
    cloud.parts[i] = {cloud.count, sweeps[i].time_s, {seen(mounting.position), turn}};
  }
  return cloud;
}

RawCloud Cloud::raw() const {
  constexpr double kTickS = 1e-7;
  RawCloud cloud{parts[0].time_s, {}};
  for (const Part& part : parts) {
    for (size_t i = cloud.points.size(); i < std::min({size_t{part.end}, size_t{count}, kCapacity}); ++i) {
      const Vec3 point{xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]};
      // No two of a real lidar's points have the same time, and kiss-icp divides by their spread.
      const double time_s = part.time_s - cloud.stamp_s + kTickS * static_cast<double>(i);
      cloud.points.push_back({part.lidar.unapply(point), time_s, 1.0 * intensity[i]});
    }
  }
  return cloud;
}

}  // namespace go2
