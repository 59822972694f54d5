#include "mapping/real_map.hpp"

namespace go2 {
namespace {

/// A foot moves up to 4 cm in this time, which the mapper's clearance around the legs allows for.
constexpr double kSweepS = 0.012;
constexpr double kSamePoseS = 0.001;
constexpr size_t kMostWaiting = 16;
constexpr double kNearestM = 0.05, kFarthestM = 100;

/// The trunk and the head, with room for range noise.
bool on_trunk(const Vec3& p) { return p.x > -0.3 && p.x < 0.36 && std::abs(p.y) < 0.12 && p.z > -0.085 && p.z < 0.1; }

/// Absolute heights, NaN where there is none.
struct Reading {
  double mean = NAN, top = NAN, bound = NAN, age_s = 0;
};

}  // namespace

bool RealMap::align(double time_s, const Pose& base) {
  const auto ours = trajectory_.at(time_s);
  if (!ours || !finite(base) || norm(base.position) > kMaxPositionM) return false;
  const Quat turn = Quat::from_yaw((base.orientation.normalized() * ours->base.orientation.inverse()).yaw());
  to_world_ = Pose{base.position - turn.rotate(ours->base.position), turn};
  return true;
}

bool RealMap::add(RawCloud cloud, double arrival_s) {
  if (cloud.points.empty() || !clock_.observe(cloud.stamp_s + cloud.duration_s(), arrival_s)) return false;
  if (waiting_.size() == kMostWaiting) waiting_.pop_front();
  waiting_.push_back(std::move(cloud));
  return true;
}

void RealMap::deskew(const RawCloud& cloud) {
  sweeps_.clear();
  const double start_s = host_time_s(cloud.stamp_s);
  std::optional<Trajectory::Sample> then;
  for (const auto& [position, after_s, intensity] : cloud.points) {
    const double time_s = start_s + after_s;
    if (!then || std::abs(time_s - then->time_s) > kSamePoseS) then = trajectory_.at(time_s);
    const double range_m = norm(position - kRayOriginM);
    const Vec3 point = mounting_.apply(position);
    if (!then || !(range_m >= kNearestM && range_m < kFarthestM) || on_trunk(point)) continue;
    if (sweeps_.empty() || std::abs(time_s - sweeps_.back().time_s) > kSweepS / 2) {
      const Trajectory::Sample middle = trajectory_.at(time_s + kSweepS / 3).value_or(*then);
      sweeps_.push_back({middle.time_s, middle.base, middle.q, mounting_.apply(kRayOriginM), {}});
    }
    Sweep& sweep = sweeps_.back();
    sweep.echoes.push_back({sweep.base.unapply(then->base.apply(point)), intensity});
    if (range_m < kMappedRangeM) sweep.points.push_back(sweep.echoes.back().position);
  }
  if (!to_world_) return;
  for (Sweep& sweep : sweeps_)
    sweep.base = {to_world_->apply(sweep.base.position), to_world_->orientation * sweep.base.orientation};
}

template <class Sample>
Grid RealMap::resample(double age_s, int points_per_side, const Sample& sample) const {
  const Pose to_world = to_world_.value_or(Pose{});
  const Vec3 centre = trajectory_.newest().base.position;
  const auto corner = [](double at) { return (std::floor(at / Grid::kCellM) - Grid::kSide / 2.0) * Grid::kCellM; };
  Grid grid{{corner(centre.x), corner(centre.y), centre.z}, age_s};
  const auto above_origin = [&](double z) {
    return std::isfinite(z) ? millimetres(z - to_world.position.z - centre.z) : GridCell::kUnknown;
  };
  for (size_t i = 0; i < grid.cells.size(); ++i) {
    const auto [row, column] = std::div(static_cast<int>(i), Grid::kSide);
    Reading all;
    double sum = 0;
    int count = 0;
    for (int k = 0; k < points_per_side * points_per_side; ++k) {
      const auto [up, across] = std::div(k, points_per_side);
      const Vec3 cells{column + (across + 0.5) / points_per_side, row + (up + 0.5) / points_per_side, 0};
      const Reading one = sample(to_world.apply(grid.origin + cells * Grid::kCellM));
      all = {NAN, std::fmax(all.top, one.top), std::fmax(all.bound, one.bound), std::fmax(all.age_s, one.age_s)};
      if (!std::isfinite(one.mean)) continue;
      sum += one.mean;
      ++count;
    }
    GridCell& cell = grid.cells[i];
    cell = count > 0 ? GridCell{above_origin(sum / count), above_origin(all.top)}
                     : GridCell{.bound_mm = above_origin(all.bound)};
    if (cell.informed()) cell.age_ms = millimetres(all.age_s);
  }
  return grid;
}

std::optional<Grid> RealMap::fuse(double now_s) {
  bool fused = false;
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const double end_s = host_time_s(waiting_.front().stamp_s + waiting_.front().duration_s());
    if (end_s > trajectory_.newest().time_s && end_s <= now_s) break;
    deskew(waiting_.front());
    for (const Sweep& sweep : sweeps_) mapper_.integrate(sweep);
    fused = fused || !sweeps_.empty();
  }
  if (!fused) return std::nullopt;
  Grid grid;
  mapper_.fill(now_s, grid);
  if (!to_world_) return grid;
  return resample(grid.age_s, 1, [&](const Vec3& point) {
    const GridCell cell = grid.at(point.x, point.y);
    const auto height = [&](int16_t mm) { return mm == GridCell::kUnknown ? NAN : grid.height(mm); };
    return Reading{height(cell.mean_mm), height(cell.top_mm), height(cell.bound_mm), cell.age_ms * 1e-3};
  });
}

Grid RealMap::adapt(const ElevationImage& image, double age_s) const {
  return resample(age_s, 2, [&](const Vec3& point) {
    const double column = (point.x - image.first_x) / image.cell_m;
    const double row = (point.y - image.first_y) / image.cell_m;
    if (!(column >= 0 && column < image.cells_x && row >= 0 && row < image.cells_y)) return Reading{};
    const size_t i = static_cast<size_t>(row) * image.cells_x + static_cast<size_t>(column);
    const double z = std::isfinite(image.elevation[i]) ? image.elevation[i] : NAN;
    return Reading{z, z, image.upper_bound.empty() ? NAN : image.upper_bound[i],
                   image.age_s.empty() ? 0 : image.age_s[i]};
  });
}

}  // namespace go2
