#include "mapping/column.hpp"

#include <algorithm>

namespace go2 {
namespace {

/// New points outweigh those this much older, which follows drift.
constexpr float kMemoryS = 0.7F;
constexpr float kMaxWeight = 12;
constexpr float kBoundLifeS = 2.0F, kPassLifeS = 4.0F;
constexpr float kGoneAfterS = 0.45F;
/// One ray speaks for no longer than this.
constexpr float kLongestLookS = 0.25F;
constexpr float kSameTopM = 0.05F, kFreeSpaceM = 0.1F;
/// In m/s. The span of what is raised shrinks toward new hits, since those are nearer and so more exact.
constexpr float kShrinking = 0.03F;

}  // namespace

void Surface::add(float z, float now_s) {
  const float kept = std::exp(std::min(time_s - now_s, 0.0F) / kMemoryS);
  const float old_top = exists() ? mean + (top - mean) * kept : z;
  weight = std::min(weight * kept, kMaxWeight) + 1;
  mean += (z - mean) / weight;
  top = std::max(z, z + (old_top - z) * std::sqrt(kept));
  time_s = now_s;
}

bool Absence::look(float scanned_s, bool in_view) {
  if (in_view) lasted_s += std::min(scanned_s - looked_s, kLongestLookS);
  looked_s = scanned_s;
  return in_view && lasted_s > kGoneAfterS;
}

void Raised::add(float z, float scanned_s) {
  if (!exists()) first_hit_s = scanned_s;
  const float shrunk_m = kShrinking * std::min(scanned_s - absence.hit_s, 1.0F);
  low = std::min(z, low + shrunk_m);
  high = std::max(z, high - shrunk_m);
  absence.hit(scanned_s);
}

void Column::add_hit(float z, bool rising, float now_s, float scanned_s) {
  all.add(z, now_s);
  if (rising) {
    raised.add(z, scanned_s);
    if (scanned_s - passed_s < kPassLifeS && passed < raised.low - kFreeSpaceM) raised.undercut = true;
    return;
  }
  if (!lower.exists() || z > lower.top - kSameTopM) absence.hit(scanned_s);
  lower.add(z, now_s);
  if (z > raised.high - kSameTopM) raised = {};  // the robot has climbed, and now sees it from above
}

void Column::add_pass(float z, float scanned_s) {
  if (raised.exists() && z < raised.low - kFreeSpaceM) raised.undercut = true;
  if (z > passed && scanned_s - passed_s < kPassLifeS / 2) return;
  passed = z;
  passed_s = scanned_s;
}

void Column::add_bound(float z, float now_s) {
  if (lower.exists() || (z > bound && now_s - bound_s < kBoundLifeS)) return;
  bound = z;
  bound_s = now_s;
}

void Column::forget_raised() {
  raised = {};
  all = lower;
}

bool Column::hangs() const { return raised.undercut && (!lower.exists() || lower.top < raised.low - kFreeSpaceM); }

}  // namespace go2
