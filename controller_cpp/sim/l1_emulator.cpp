#include "sim/l1_emulator.hpp"

namespace go2 {
namespace {

// A line sweeps from horizon to horizon through the sensor's pole, while the azimuth turns.
constexpr int kPointsPerLine = 120;
constexpr double kLinesPerS = 180, kSamplesPerS = 43200;
constexpr double kTurnsPerS = 11;
constexpr double kFirstAngleRad = radians(0.18), kAngleStepRad = radians(1.5);
constexpr double kMinRangeM = 0.05;
constexpr double kGrey = 0.5;
/// The sensor's clock is far from the computer's, and owners have measured it 300 ppm fast.
constexpr double kClockAheadS = 1.7e9, kClockRate = 1 + 300e-6;
constexpr double kCloudLatencyS = 0.003;

/// The manual gives the full range at a reflectance of 90 %, and half of it at 10 %.
double share_of_range(double reflectance) {
  return std::min(std::pow(reflectance / 0.9, std::log(2) / std::log(9)), 1.0);
}

/// One line's directions in the sensor's frame, at zero azimuth.
const std::array<Vec3, kPointsPerLine>& line_pattern() {
  static const auto pattern = [] {
    std::array<Vec3, kPointsPerLine> line;
    for (int j = 0; j < kPointsPerLine; ++j) {
      const double angle = kFirstAngleRad + kAngleStepRad * j;
      line[j] = Quat::from_yaw(2 * kPi * kTurnsPerS * j / kSamplesPerS).rotate({std::cos(angle), 0, std::sin(angle)});
    }
    return line;
  }();
  return pattern;
}

}  // namespace

L1Emulator::L1Emulator(const L1Settings& settings, uint64_t seed)
    : settings_(settings),
      mounting_(lidar_mounting(settings.mounting)),
      random_(seed),
      far_random_(~seed),
      traits_{
          random_.uniform(settings.point_share),
          random_.uniform(settings.frame_rate_hz),
          random_.uniform(settings.latency_s),
          random_.uniform(settings.dropped_share),
          random_.uniform(settings.range_noise_m),
          Vec3{random_.uniform({-1, 1}), random_.uniform({-1, 1}), random_.uniform({-1, 1})} * settings.drift_per_m},
      azimuth_rad_(random_.uniform({0, 2 * kPi})),
      mapper_(settings.payload_top_m) {}

void L1Emulator::aim(double now_s, const Quat& orientation) {
  if (!started_ || now_s > outage_s_.high) {
    const double start_s = now_s + settings_.outage_every_s * random_.uniform({started_ ? 0.5 : 0, 1.4});
    outage_s_ = {start_s, start_s + random_.uniform(settings_.outage_s)};
  }
  directions_.clear();
  world_directions_.clear();
  lines_owed_ += kLinesPerS * settings_.sweep_s;
  for (; lines_owed_ >= 1; lines_owed_ -= 1) {
    azimuth_rad_ += 2 * kPi * kTurnsPerS / kLinesPerS;
    const Quat line = mounting_.orientation * Quat::from_yaw(azimuth_rad_);
    for (const Vec3& direction : line_pattern()) {
      if (!random_.chance(traits_.point_share)) continue;
      directions_.push_back(line.rotate(direction));
      world_directions_.push_back(orientation.rotate(directions_.back()));
    }
  }
  ranges_.resize(directions_.size());
}

void L1Emulator::measure(double now_s, const Pose& estimated_base, const Joints& q,
                         std::span<const double> reflectances) {
  if (!started_) first_position_ = last_position_ = estimated_base.position;
  started_ = true;
  drift_ += traits_.drift_per_m * norm(estimated_base.position - last_position_);
  last_position_ = estimated_base.position;
  const Vec3 travel = last_position_ - first_position_;
  farthest_m_ = std::max(farthest_m_, std::hypot(travel.x, travel.y));

  Sweep sweep{now_s, {estimated_base.position + drift_, estimated_base.orientation}, q, ray_origin(), {}};
  sweep.points.reserve(ranges_.size());
  sweep.echoes.reserve(ranges_.size());
  for (size_t i = 0; i < ranges_.size(); ++i) {
    const double range_m = ranges_[i], reflectance = reflectances.empty() ? kGrey : reflectances[i];
    const bool near = range_m < kMappedRangeM;
    if (range_m < kMinRangeM || (!near && range_m > settings_.range_m * share_of_range(reflectance))) continue;
    const double noise_m = (near ? random_ : far_random_).normal(traits_.range_noise_m);
    sweep.echoes.push_back({sweep.origin + directions_[i] * (range_m + noise_m), 255 * reflectance});
    if (near) sweep.points.push_back(sweep.echoes.back().position);
  }
  frame_.sweeps.push_back(std::move(sweep));

  if (now_s < frame_ends_s_) return;
  frame_ends_s_ = std::max(frame_ends_s_ + 1 / traits_.frame_rate_hz, now_s + settings_.sweep_s);
  frame_.drift = drift_;
  frame_.due_s = now_s + traits_.latency_s;
  const bool in_outage = now_s >= outage_s_.low && now_s < outage_s_.high;
  if (!random_.chance(traits_.dropped_share) && !in_outage) in_transit_.push_back(std::move(frame_));
  frame_ = {};
}

void L1Emulator::spoil(const Pose& base) {
  grid_.origin.z += settings_.height_offset_m;
  if (!settings_.right_half_invalid) return;
  const Vec3 left = Quat::from_yaw(base.orientation.yaw()).rotate({0, 1, 0});
  for (int row = 0; row < Grid::kSide; ++row) {
    for (int column = 0; column < Grid::kSide; ++column) {
      const Vec3 centre = grid_.origin + Vec3{column + 0.5, row + 0.5, 0} * Grid::kCellM;
      if (dot(centre - base.position, left) < 0) grid_.cells[row * Grid::kSide + column] = {};
    }
  }
}

template <class Fill>
const Grid* L1Emulator::hand_over(const Fill& fill) {
  if (farthest_m_ >= settings_.lost_after_m) return nullptr;
  if (farthest_m_ < settings_.frozen_after_m) {
    fill();
    // Drift displaces old cells against new ones; the newest are where the core believes.
    grid_.origin = grid_.origin - delivered_.drift;
    spoil({last_position_, delivered_.sweeps.back().base.orientation});
  }
  return &grid_;
}

const Grid* L1Emulator::deliver(double now_s) {
  bool arrived = false;
  for (; !in_transit_.empty() && in_transit_.front().due_s <= now_s; in_transit_.pop_front()) {
    delivered_ = std::move(in_transit_.front());
    for (const Sweep& sweep : delivered_.sweeps) mapper_.integrate(sweep);
    arrived = true;
  }
  return arrived ? hand_over([&] { mapper_.fill(now_s, grid_); }) : nullptr;
}

/// The latency that the seed drew stands for the time that the mapping takes, so the cloud itself comes at once.
const Grid* L1Emulator::deliver(double now_s, RealMap& map) {
  for (; !in_transit_.empty() && in_transit_.front().due_s <= now_s; in_transit_.pop_front()) {
    delivered_ = std::move(in_transit_.front());
    RawCloud cloud = as_sent(delivered_);
    const double arrival_s = cloud.stamp_s + cloud.duration_s() + kCloudLatencyS;
    cloud.stamp_s = kClockAheadS + cloud.stamp_s * kClockRate;
    map.add(std::move(cloud), arrival_s);
  }
  const std::optional<Grid> fused = map.fuse(now_s);
  return fused ? hand_over([&] { grid_ = *fused; }) : nullptr;
}

RawCloud L1Emulator::as_sent(const Frame& frame) const {
  RawCloud cloud{frame.sweeps.front().time_s, {}};
  for (const Sweep& sweep : frame.sweeps)
    for (const Echo& echo : sweep.echoes)
      cloud.points.push_back({mounting_.unapply(echo.position), sweep.time_s - cloud.stamp_s, echo.intensity});
  return cloud;
}

std::optional<RawCloud> L1Emulator::deliver_raw(double now_s) {
  if (in_transit_.empty() || in_transit_.front().due_s > now_s) return std::nullopt;
  RawCloud cloud = as_sent(in_transit_.front());
  in_transit_.pop_front();
  return cloud;
}

void L1Emulator::forget_map() {
  mapper_ = Mapper(settings_.payload_top_m);
  frame_ = {};
  in_transit_.clear();
  first_position_ = first_position_ - last_position_;
  last_position_ = drift_ = {};
}

}  // namespace go2
