// Learns the load that the model does not know of, such as a payload's, from how the momentum changes.
#pragma once

#include "robots/multibody.hpp"

namespace go2 {

class LoadObserver {
 public:
  void start(const Multibody& body) { *this = {}, momentum_ = body.momentum(); }
  /// What the feet are asked to give until the next update.
  void expect(const Spatial& from_feet) { expected_ = from_feet; }

  void update(double dt_s, double adaptation_s, const Multibody& body) {
    const Quat heading = Quat::from_yaw(body.base().orientation.yaw());
    const double weight_n = body.mass_kg() * kGravity;
    const Spatial known = expected_ + load(heading) - Spatial{{0, 0, weight_n}, {}};
    const Spatial surprise = body.momentum() - momentum_ - known * dt_s;
    momentum_ = body.momentum();
    const Spatial next = load_ + surprise.turned(heading.inverse()) * (1 / adaptation_s);
    load_ = {};
    for (int k = 0; k < 6; ++k)
      load_ += Spatial::unit(k) * std::clamp(next[k], -kMost[k] * weight_n, kMost[k] * weight_n);
  }

  /// About the centre of mass.
  Spatial load(const Quat& heading) const { return load_.turned(heading); }
  void each_state(auto& visit) { visit(load_, momentum_, expected_); }

 private:
  /// For each newton of the robot's weight. More is a push or a foot that slips, which will not last.
  static constexpr Spatial kMost{{0.12, 0.12, 0.7}, {0.04, 0.06, 0.02}};

  Spatial load_;  ///< It turns with the robot.
  Spatial momentum_, expected_;
};

}  // namespace go2
