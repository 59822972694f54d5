#include "mapping/mapper.hpp"

#include "robots/go2/body/kinematics.hpp"

namespace go2 {
namespace {

constexpr double kHitReachM = 2.0, kRayReachM = 1.0;
/// A leg's own thickness, plus range noise and the error in its timing.
constexpr double kLegClearanceM = 0.06;
/// A real robot's encoder zeros are off, and so is its lidar. The lower shin gets no more room, which keeps the ground
/// beside the foot, since a stray point is low there.
constexpr double kWideClearanceM = 0.085, kWideShareOfCalf = 0.6;
/// New points outweigh those this much older, which follows drift and things that move.
constexpr float kMemoryS = 0.7F;
constexpr float kMaxWeight = 12;
constexpr double kBoundLifeS = 2.0;
/// A ray that passes this far under the top of so old a cell shows it to be of another floor, or of something gone.
constexpr double kDoubtedS = 8, kThroughM = 0.1;

// Which points may tell how far the odometry has drifted in height, and how many agreeing ones
// it takes to believe half of it.
constexpr float kSettledWeight = 2.5F, kLevelCellM = 0.025F;
constexpr double kSameSurfaceM = 0.05, kSceptical = 30;

/// The offset makes the cast round down, which is several times faster than `std::floor`.
int32_t cell_index(double metres) {
  constexpr int32_t kOffset = 1 << 27;
  return static_cast<int32_t>(metres * (1 / Grid::kCellM) + kOffset) - kOffset;
}

bool near_segment(const Vec3& point, const Vec3& a, const Vec3& b, double clearance_m) {
  const Vec3 axis = b - a;
  const Vec3 gap = point - a - axis * std::clamp(dot(point - a, axis) / dot(axis, axis), 0.0, 1.0);
  return dot(gap, gap) < clearance_m * clearance_m;
}

bool on_leg(const Vec3& point, const LegKinematics& leg) {
  const Vec3 shin = leg.knee + (leg.foot - leg.knee) * kWideShareOfCalf;
  return near_segment(point, leg.shoulder, leg.knee, kWideClearanceM) ||
         near_segment(point, leg.knee, shin, kWideClearanceM) || near_segment(point, shin, leg.foot, kLegClearanceM);
}

}  // namespace

Mapper::Cell& Mapper::claim(const Vec3& point) {
  const int32_t ix = cell_index(point.x);
  const int32_t iy = cell_index(point.y);
  Cell& cell = cells_[slot(ix, iy)];
  if (cell.ix != ix || cell.iy != iy) cell = {ix, iy};
  return cell;
}

void Mapper::add_hit(const Vec3& point, double time_s) {
  Cell& cell = claim(point);
  const auto z = static_cast<float>(point.z);
  const float kept = std::exp(static_cast<float>(std::min(cell.time_s - time_s, 0.0)) / kMemoryS);
  const float old_top = cell.weight > 0 ? cell.mean + (cell.top - cell.mean) * kept : z;
  cell.weight = std::min(cell.weight * kept, kMaxWeight) + 1;
  cell.mean += (z - cell.mean) / cell.weight;
  cell.top = std::max(z, z + (old_top - z) * std::sqrt(kept));
  cell.time_s = time_s;
}

void Mapper::add_ray(const Vec3& from, const Vec3& to, double time_s) {
  const double length_m = norm({to.x - from.x, to.y - from.y, 0});
  const int steps = static_cast<int>(std::min(length_m - Grid::kCellM, kRayReachM) / Grid::kCellM);
  const Vec3 step = (to - from) * (Grid::kCellM / std::max(length_m, Grid::kCellM));
  Vec3 point = from;
  for (int i = 1; i <= steps; ++i) {
    point += step;
    Cell& cell = claim(point);
    if (cell.weight > 0 && time_s - cell.time_s > kDoubtedS && point.z < cell.top - kThroughM)
      cell = {cell.ix, cell.iy};
    if (cell.weight > 0 || (point.z > cell.bound && time_s - cell.time_s < kBoundLifeS)) continue;
    cell.bound = static_cast<float>(point.z);
    cell.time_s = time_s;
  }
}

double Mapper::height_mismatch() const {
  double sum = 0;
  int count = 0;
  for (const Vec3& hit : hits_) {
    const int32_t ix = cell_index(hit.x);
    const int32_t iy = cell_index(hit.y);
    const Cell& cell = cells_[slot(ix, iy)];
    const double error = hit.z - cell.mean;
    const bool level = cell.weight >= kSettledWeight && cell.top - cell.mean < kLevelCellM;
    if (cell.ix != ix || cell.iy != iy || !level || std::abs(error) > kSameSurfaceM) continue;
    sum += error;
    ++count;
  }
  return sum / (count + kSceptical);
}

void Mapper::integrate(const Sweep& sweep) {
  if (!finite(sweep.base) || norm(sweep.base.position) > kMaxPositionM) return;
  const bool was_fallen = fallen_;
  fallen_ = sweep.base.orientation.tilt() > kFallenRad / (was_fallen ? 2 : 1);
  if (fallen_) return;
  if (was_fallen) std::ranges::fill(cells_, Cell{});
  Pose base = sweep.base;
  base.position.z -= height_drift_m_;
  const std::array<LegKinematics, kLegs> legs{{{0, sweep.q}, {1, sweep.q}, {2, sweep.q}, {3, sweep.q}}};
  double reach_m = 0;
  for (const LegKinematics& leg : legs)
    reach_m = std::max({reach_m, norm(leg.shoulder), norm(leg.knee), norm(leg.foot)});
  hits_.clear();
  for (const Vec3& point : sweep.points) {
    const auto hides = [&](const LegKinematics& leg) { return on_leg(point, leg); };
    const double range_m = norm(point);
    if (range_m < kMaxPositionM && (range_m > reach_m + kWideClearanceM || std::ranges::none_of(legs, hides)))
      hits_.push_back(base.apply(point));
  }

  const Vec3 correction{0, 0, height_mismatch()};
  height_drift_m_ += correction.z;
  centre_ = base.position - correction;
  newest_s_ = sweep.time_s;
  const Vec3 origin = base.apply(sweep.origin) - correction;
  for (const Vec3& uncorrected : hits_) {
    const Vec3 hit = uncorrected - correction;
    add_ray(origin, hit, sweep.time_s);
    const Vec3 reach{hit.x - origin.x, hit.y - origin.y, 0};
    if (norm(reach) < kHitReachM) add_hit(hit, sweep.time_s);
  }
}

void Mapper::fill(double now_s, Grid& grid) const {
  const int32_t first_x = cell_index(centre_.x) - Grid::kSide / 2;
  const int32_t first_y = cell_index(centre_.y) - Grid::kSide / 2;
  grid.origin = {first_x * Grid::kCellM, first_y * Grid::kCellM, centre_.z + height_drift_m_};
  grid.age_s = std::max(now_s - newest_s_, 0.0);
  size_t next = 0;
  for (int32_t iy = first_y; iy < first_y + Grid::kSide; ++iy) {
    for (int32_t ix = first_x; ix < first_x + Grid::kSide; ++ix) {
      const Cell& cell = cells_[slot(ix, iy)];
      GridCell& out = grid.cells[next++] = {};
      if (cell.ix != ix || cell.iy != iy) continue;
      out.age_ms = millimetres(std::max(newest_s_ - cell.time_s, 0.0));
      if (cell.weight > 0) {
        out.mean_mm = millimetres(cell.mean - centre_.z);
        out.top_mm = millimetres(std::max(cell.top, cell.mean) - centre_.z);
      } else {
        out.bound_mm = millimetres(cell.bound - centre_.z);
      }
    }
  }
}

}  // namespace go2
