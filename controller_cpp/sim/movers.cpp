#include "sim/movers.hpp"

#include <stdexcept>
#include <string>

#include "common/timing.hpp"

namespace go2 {
namespace {

constexpr int kFlags = 2, kNumbersInAPoint = 5;
constexpr uint64_t kStepsBetweenLooks = 10;
/// Whoever waits for the robot comes no nearer than this.
constexpr double kPoliteGapM = 0.2;
/// To pass by is not to come nearer.
constexpr double kTowardCos = 0.3;

}  // namespace

Movers::Movers(const mjModel* model, mjData* data, int base_body) : model_(model), data_(data) {
  for (int body = 1; body < model->nbody; ++body) {
    const int root = model->body_rootid[body];
    const bool moves = model->body_weldid[body] != 0 || model->body_mocapid[root] >= 0;
    if (moves && root != base_body && model->body_geomnum[body] > 0) bodies_.push_back(body);

    const std::string name = std::string("track/") + (model->names + model->name_bodyadr[body]);
    const int numeric = mj_name2id(model, mjOBJ_NUMERIC, name.c_str());
    if (numeric < 0) continue;
    const int size = model->numeric_size[numeric];
    if (model->body_mocapid[body] < 0 || size <= kFlags || (size - kFlags) % kNumbersInAPoint != 0)
      throw std::invalid_argument("the numeric '" + name + "' is not the track of a mocap body");
    const mjtNum* numbers = model->numeric_data + model->numeric_adr[numeric];
    Track& track = tracks_.emplace_back();
    track.body = body;
    track.repeats = numbers[0] != 0;
    track.polite = numbers[1] != 0;
    for (int i = kFlags; i < size; i += kNumbersInAPoint)
      track.points.push_back({numbers[i], vec3_at(numbers + i + 1), numbers[i + 4]});
  }
}

TrackPoint Movers::Track::at(double at_s) const {
  const double first_s = points.front().time_s;
  const double period_s = points.back().time_s - first_s;
  if (repeats && period_s > 0 && at_s > first_s) at_s = first_s + std::fmod(at_s - first_s, period_s);
  const auto next = std::ranges::upper_bound(points, at_s, {}, &TrackPoint::time_s);
  if (next == points.begin()) return points.front();
  if (next == points.end()) return points.back();
  const TrackPoint& last = *(next - 1);
  const double share = (at_s - last.time_s) / (next->time_s - last.time_s);
  return {at_s, last.position + (next->position - last.position) * share,
          std::lerp(last.yaw_rad, next->yaw_rad, share)};
}

void Movers::place(const Track& track) {
  const TrackPoint now = track.at(track.time_s);
  const Quat turn = Quat::from_yaw(now.yaw_rad);
  const ptrdiff_t mocap = model_->body_mocapid[track.body];
  std::ranges::copy(std::array{now.position.x, now.position.y, now.position.z}, data_->mocap_pos + 3 * mocap);
  std::ranges::copy(std::array{turn.w, turn.x, turn.y, turn.z}, data_->mocap_quat + 4 * mocap);
}

bool Movers::nears(const Track& track, const RobotShape& robot) const {
  const TrackPoint now = track.at(track.time_s);
  const TrackPoint soon = track.at(track.time_s + kStepS);
  const int first = model_->body_geomadr[track.body];
  for (int geom = first; geom < first + model_->body_geomnum[track.body]; ++geom) {
    const std::optional<Gap> gap = robot.gap_to(geom, kPoliteGapM);
    if (!gap) continue;
    const Vec3 arm = Quat::from_yaw(soon.yaw_rad - now.yaw_rad).rotate(gap->on_other - now.position);
    const Vec3 motion = soon.position + arm - gap->on_other;
    if (dot(motion, gap->toward_robot) > kTowardCos * norm(motion)) return true;
  }
  return false;
}

void Movers::step(const RobotShape& robot) {
  if (!running_) return;
  const bool looks = steps_++ % kStepsBetweenLooks == 0;
  for (Track& track : tracks_) {
    if (looks && track.polite) track.waiting = nears(track, robot);
    if (!track.waiting) track.time_s += kStepS;
    place(track);
  }
}

void Movers::rewind(bool running) {
  running_ = running;
  for (Track& track : tracks_) {
    track.time_s = 0;
    place(track);
  }
}

bool Movers::send(int body, const TrackPoint& goal) {
  const auto track = std::ranges::find(tracks_, body, &Track::body);
  if (track == tracks_.end()) return false;
  TrackPoint now = track->at(track->time_s);
  now.time_s = 0;
  track->points = {now, goal};
  track->repeats = false;
  track->time_s = 0;
  return true;
}

Bodies Movers::poses() const {
  Bodies poses{.count = static_cast<uint32_t>(std::min(bodies_.size(), Bodies::kCapacity))};
  for (size_t i = 0; i < poses.count; ++i) {
    const ptrdiff_t body = bodies_[i];
    mju_n2f(&poses.poses[Bodies::kNumbers * i], data_->xpos + 3 * body, 3);
    mju_n2f(&poses.poses[Bodies::kNumbers * i + 3], data_->xquat + 4 * body, 4);
  }
  return poses;
}

void Movers::show(const Bodies& poses) {
  for (size_t i = 0; i < std::min({size_t{poses.count}, bodies_.size(), Bodies::kCapacity}); ++i) {
    const ptrdiff_t body = bodies_[i];
    const auto to_world = [&](mjtNum* position, mjtNum* axes, const mjtNum* offset, const mjtNum* turn) {
      mj_local2Global(data_, position, axes, offset, turn, bodies_[i], mjSAMEFRAME_NONE);
    };
    mju_f2n(data_->xpos + 3 * body, &poses.poses[Bodies::kNumbers * i], 3);
    mju_f2n(data_->xquat + 4 * body, &poses.poses[Bodies::kNumbers * i + 3], 4);
    mju_normalize4(data_->xquat + 4 * body);
    mju_quat2Mat(data_->xmat + 9 * body, data_->xquat + 4 * body);
    to_world(data_->xipos + 3 * body, data_->ximat + 9 * body, model_->body_ipos + 3 * body,
             model_->body_iquat + 4 * body);
    const ptrdiff_t first = model_->body_geomadr[body];
    for (ptrdiff_t geom = first; geom < first + model_->body_geomnum[body]; ++geom)
      to_world(data_->geom_xpos + 3 * geom, data_->geom_xmat + 9 * geom, model_->geom_pos + 3 * geom,
               model_->geom_quat + 4 * geom);
  }
}

}  // namespace go2
