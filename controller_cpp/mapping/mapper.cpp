#include "mapping/mapper.hpp"

#include "robots/go2/body/body.hpp"
#include "robots/go2/body/kinematics.hpp"

namespace go2 {
namespace {

constexpr double kHitReachM = 2.0, kRayReachM = 1.0;
/// A leg's own thickness, plus range noise and the error in its timing.
constexpr double kLegClearanceM = 0.06;
/// A real robot's encoder zeros are off, and so is its lidar. The lower shin gets no more room, which keeps the ground
/// beside the foot, since a stray point is low there.
constexpr double kWideClearanceM = 0.085, kWideShareOfCalf = 0.6;
/// A ray that passes this far under the top of so old a cell shows it to be of another floor, or of something gone.
constexpr double kDoubtedS = 8, kThroughM = 0.1;

// When something has gone. A ray must pass this far under it, and the lidar's view must reach past it by this angle.
constexpr double kUnderM = 0.05, kInViewSine = 0.02;
constexpr double kLatelyS = 0.45, kLongestSweepS = 0.03;
/// What was hit for this long with nothing under it is no part of a passer-by.
constexpr double kFixedAfterS = 0.8;
constexpr int kBodyCells = 2;

// What the robot passes under.
constexpr double kRisingM = 0.01;
constexpr double kHeadroomM = 0.03, kHalfTrunkM = 0.3, kStanceMemoryS = 0.3;
/// A tread has another this far below it, within so many cells toward the robot.
constexpr Interval kRiseM{0.06, 0.26};
constexpr int kGoingCells = 8;
/// A trunk whose end is raised by this much is on stairs, which go on no more steeply than this.
constexpr double kOnStairsM = 0.08, kStairsGradient = 0.7;

// Which points may tell how far the odometry has drifted in height, and how many agreeing ones
// it takes to believe half of it.
constexpr float kSettledWeight = 2.5F, kLevelCellM = 0.025F;
constexpr double kSameSurfaceM = 0.05, kSceptical = 30;

/// The offset makes the cast round down, which is several times faster than `std::floor`.
int32_t cell_index(double metres) {
  constexpr int32_t kOffset = 1 << 27;
  return static_cast<int32_t>(metres * (1 / Grid::kCellM) + kOffset) - kOffset;
}

Column empty_column(int32_t ix, int32_t iy) {
  Column column;
  column.ix = ix;
  column.iy = iy;
  return column;
}

/// Whether `holds` is true of a cell on the way from this one toward `to`, within a tread's depth, or beside that way.
bool any_on_the_way(const Column& cell, const Vec3& to, const auto& holds) {
  const Vec3 middle{(cell.ix + 0.5) * Grid::kCellM, (cell.iy + 0.5) * Grid::kCellM, to.z};
  const Vec3 step = (to - middle) * (Grid::kCellM / std::max(norm(to - middle), Grid::kCellM));
  for (int along = -1; along <= kGoingCells; ++along) {
    for (int aside = -1; aside <= 1; ++aside) {
      const Vec3 point = middle + step * along + Vec3{-step.y, step.x, 0} * aside;
      if (holds(cell_index(point.x), cell_index(point.y))) return true;
    }
  }
  return false;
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

Column& Mapper::claim(const Vec3& point) {
  const int32_t ix = cell_index(point.x);
  const int32_t iy = cell_index(point.y);
  Column& cell = cells_[slot(ix, iy)];
  if (cell.ix != ix || cell.iy != iy) cell = empty_column(ix, iy);
  return cell;
}

const Column* Mapper::find(int32_t ix, int32_t iy) const {
  const Column& cell = cells_[slot(ix, iy)];
  return cell.ix == ix && cell.iy == iy ? &cell : nullptr;
}

bool Mapper::in_view(const Vec3& point) const { return dot(point - eye_, gaze_) > kInViewSine * norm(point - eye_); }

/// Few rays meet any one cell of a thing, and its near edge hides the rest. So its neighbours vouch for it.
bool Mapper::hit_beside(const Column& cell, const Interval& heights) const {
  const auto vouches = [&](const Absence& absence, double low, double high) {
    return scanned_s_ - absence.hit_s < kLatelyS && high > heights.low - kUnderM && low < heights.high + kUnderM;
  };
  return any_on_the_way(cell, eye_, [&](int32_t ix, int32_t iy) {
    const Column* other = find(ix, iy);
    return other != nullptr && (vouches(other->absence, other->lower.mean, other->lower.top) ||
                                vouches(other->raised.absence, other->raised.low, other->raised.high));
  });
}

/// Its upper parts go too, since from near by the lidar cannot look so high.
void Mapper::forget_body(Column& cell) {
  cell = empty_column(cell.ix, cell.iy);
  for (int32_t iy = cell.iy - kBodyCells; iy <= cell.iy + kBodyCells; ++iy) {
    for (int32_t ix = cell.ix - kBodyCells; ix <= cell.ix + kBodyCells; ++ix) {
      if (find(ix, iy) == nullptr) continue;
      Column& other = cells_[slot(ix, iy)];
      const double hit_s = other.raised.absence.hit_s;
      const bool fixed = other.hangs() && hit_s - other.raised.first_hit_s > kFixedAfterS;
      if (other.raised.undercut && !fixed && scanned_s_ - hit_s > kLatelyS) other.forget_raised();
    }
  }
}

void Mapper::look_past(Column& cell, const Vec3& point) {
  Raised& raised = cell.raised;
  if (raised.exists() && point.z < raised.high - kUnderM &&
      raised.absence.look(scanned_s(), in_view({point.x, point.y, raised.low})) &&
      !hit_beside(cell, {raised.low, raised.high}))
    cell.forget_raised();
  const Surface& lower = cell.lower;
  if (lower.exists() && point.z < lower.top - kUnderM &&
      cell.absence.look(scanned_s(), in_view({point.x, point.y, lower.mean})) &&
      !hit_beside(cell, {lower.top, lower.top}))
    forget_body(cell);
}

void Mapper::add_ray(const Vec3& to) {
  const double length_m = norm({to.x - eye_.x, to.y - eye_.y, 0});
  const int steps = static_cast<int>(std::min(length_m - Grid::kCellM, kHitReachM) / Grid::kCellM);
  constexpr int kBoundingSteps = static_cast<int>(kRayReachM / Grid::kCellM);
  const Vec3 step = (to - eye_) * (Grid::kCellM / std::max(length_m, Grid::kCellM));
  Vec3 point = eye_;
  for (int i = 1; i <= steps; ++i) {
    point += step;
    Column& cell = claim(point);
    const auto z = static_cast<float>(point.z);
    look_past(cell, point);
    cell.add_pass(z, scanned_s());
    if (i > kBoundingSteps) continue;
    if (cell.all.exists() && time_s() - cell.all.time_s > kDoubtedS && z < cell.all.top - kThroughM) {
      const Raised kept = cell.hangs() ? cell.raised : Raised{};
      cell = empty_column(cell.ix, cell.iy);
      cell.raised = kept;
    }
    cell.add_bound(z, time_s());
  }
}

double Mapper::height_mismatch() const {
  double sum = 0;
  int count = 0;
  for (const Vec3& hit : hits_) {
    const Column* cell = find(cell_index(hit.x), cell_index(hit.y));
    if (cell == nullptr) continue;
    const Surface& ground = cell->all;
    const double error = hit.z - ground.mean;
    const bool level = ground.weight >= kSettledWeight && ground.top - ground.mean < kLevelCellM;
    if (!level || std::abs(error) > kSameSurfaceM) continue;
    sum += error;
    ++count;
  }
  return sum / (count + kSceptical);
}

void Mapper::follow_stance(const Sweep& sweep, double elapsed_s) {
  const Quat& attitude = sweep.base.orientation;
  double legs_m = 0;
  for (int leg = 0; leg < kLegs; ++leg)
    legs_m = std::max(legs_m, kFootRadiusM - attitude.rotate(LegKinematics(leg, sweep.q).foot).z);
  const double share = legs_m_ == 0 ? 1 : elapsed_s / kStanceMemoryS;
  legs_m_ = std::lerp(legs_m_, legs_m, share);
  tilt_m_ = std::lerp(tilt_m_, std::abs(attitude.rotate({kHalfTrunkM, 0, 0}).z), share);
}

void Mapper::integrate(const Sweep& sweep) {
  if (!finite(sweep.base) || norm(sweep.base.position) > kMaxPositionM) return;
  const bool was_fallen = fallen_;
  fallen_ = sweep.base.orientation.tilt() > kFallenRad / (was_fallen ? 2 : 1);
  if (fallen_) return;
  if (was_fallen) std::ranges::fill(cells_, Column{});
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
  const double elapsed_s = std::clamp(sweep.time_s - newest_s_, 0.0, kLongestSweepS);
  scanned_s_ += elapsed_s;
  newest_s_ = sweep.time_s;
  first_s_ = first_s_.value_or(newest_s_);
  follow_stance(sweep, elapsed_s);
  eye_ = base.apply(sweep.origin) - correction;
  gaze_ = (base.orientation * lidar_mounting().orientation).rotate({0, 0, 1});
  for (const Vec3& uncorrected : hits_) {
    const Vec3 hit = uncorrected - correction;
    add_ray(hit);
    if (norm({hit.x - eye_.x, hit.y - eye_.y, 0}) < kHitReachM)
      claim(hit).add_hit(static_cast<float>(hit.z), hit.z > eye_.z + kRisingM, time_s(), scanned_s());
  }
}

/// Open stairs hang too, but each tread has a lower one before it.
bool Mapper::is_a_tread(const Column& cell) const {
  const Vec3 middle{(cell.ix + 0.5) * Grid::kCellM, (cell.iy + 0.5) * Grid::kCellM, centre_.z};
  if (tilt_m_ > kOnStairsM && cell.raised.low < centre_.z + kStairsGradient * norm(middle - centre_)) return true;
  const auto one_below = [&](double top) {
    return top < cell.raised.low - kRiseM.low && top > cell.raised.high - kRiseM.high;
  };
  return any_on_the_way(cell, centre_, [&](int32_t ix, int32_t iy) {
    const Column* before = find(ix, iy);
    if (before == nullptr) return false;
    return one_below(before->raised.high) || (before->lower.exists() && one_below(before->lower.top));
  });
}

GridCell Mapper::shown(const Column& cell) const {
  Surface surface = cell.all;
  const double ground_z = centre_.z - legs_m_;
  if (cell.hangs() && cell.raised.low > ground_z && !is_a_tread(cell)) {
    const double floor_z = cell.lower.exists() ? cell.lower.mean : ground_z;
    const bool clears = cell.raised.low - floor_z > legs_m_ + tilt_m_ + top_m_ + kHeadroomM;
    surface =
        clears ? cell.lower : Surface{cell.raised.low, cell.raised.high, 1, std::max(cell.all.time_s, cell.bound_s)};
  }
  const auto age_ms = [&](float then_s) -> uint16_t { return millimetres(std::max(time_s() - then_s, 0.0F)); };
  if (surface.exists())
    return {.mean_mm = millimetres(surface.mean - centre_.z),
            .top_mm = millimetres(std::max(surface.top, surface.mean) - centre_.z),
            .age_ms = age_ms(surface.time_s)};
  if (!std::isfinite(cell.bound)) return {};
  return {.bound_mm = millimetres(cell.bound - centre_.z), .age_ms = age_ms(cell.bound_s)};
}

void Mapper::fill(double now_s, Grid& grid) const {
  const int32_t first_x = cell_index(centre_.x) - Grid::kSide / 2;
  const int32_t first_y = cell_index(centre_.y) - Grid::kSide / 2;
  grid.origin = {first_x * Grid::kCellM, first_y * Grid::kCellM, centre_.z + height_drift_m_};
  grid.age_s = std::max(now_s - newest_s_, 0.0);
  size_t next = 0;
  for (int32_t iy = first_y; iy < first_y + Grid::kSide; ++iy) {
    for (int32_t ix = first_x; ix < first_x + Grid::kSide; ++ix) {
      const Column* cell = find(ix, iy);
      grid.cells[next++] = cell != nullptr ? shown(*cell) : GridCell{};
    }
  }
}

}  // namespace go2
