// Chooses among the velocity sources, and limits what the policy is asked to do.
#pragma once

#include <array>
#include <cstdint>

#include "common/settings.hpp"
#include "common/twist.hpp"

namespace go2 {

/// The first three are in rising order of priority.
enum class Source : uint8_t {
  navigation = 0,
  teleop = 1,
  remote = 2,
  navigation_over_unseen = 3,  ///< Navigation whose sender has lifted the rule `seen_ground_only`.
};
GO2_NAMES(Source, navigation, teleop, remote, navigation_over_unseen);
inline constexpr size_t kPriorities = 3;

inline bool is_a_person(Source source) { return source == Source::teleop || source == Source::remote; }

struct VelocityCommand {
  Twist twist;
  double lifetime_s = 0.5;    ///< What is left of it, so that timeouts along the way never add up.
  double swing_height_m = 0;  ///< Zero asks for the policy's default.
  Source source = Source::navigation;

  bool valid() const { return all_finite(std::array{twist.vx, twist.vy, twist.wz, lifetime_s, swing_height_m}); }
};
GO2_FIELDS(VelocityCommand, twist, lifetime_s, swing_height_m, source);

/// Why the applied command differs from the requested one.
enum class Limit : uint8_t {
  none = 0,
  accelerating = 1,
  clamped = 2,
  degraded = 3,
  timed_out = 4,
  map_lost = 5,
  remote_lost = 6,
  halted = 7,
  not_walking = 8,
  lifted = 9,
  uneven_ground = 10,
  ledge = 11,
  limping = 12,
  obstacle = 13,
  gap = 14,
  unseen = 15,
  blocked = 16,
  rescued = 17,
  unseen_slowly = 18,
  switching = 19,
};
GO2_NAMES(Limit, none, accelerating, clamped, degraded, timed_out, map_lost, remote_lost, halted, not_walking, lifted,
          uneven_ground, ledge, limping, obstacle, gap, unseen, blocked, rescued, unseen_slowly, switching);

/// What the ground allows in the direction that the robot is asked to go.
struct Leeway {
  double level_m = 0;
  bool stops_at_drops = false;
  double room_m = HUGE_VAL;  ///< Before it must stand.
  Limit stop = Limit::none;  ///< Why it must stand there.
  bool groping = false;      ///< A person is taking it onto ground that it has not seen.
  bool backs_off = false;    ///< It cannot stand still, and has crept past the place where it must stand.
};

struct AppliedCommand {
  Twist requested, twist;
  double swing_height_m = 0;
  Source source = Source::navigation;
  Limit limit = Limit::not_walking;
  Twist allowed;  ///< The requested one, within `max_speed`. Trials score against it.
};
GO2_FIELDS(AppliedCommand, requested, twist, swing_height_m, source, limit, allowed);

class CommandFilter {
 public:
  CommandFilter(const CoreSettings& settings, const CommandRanges& ranges);

  /// An invalid command changes nothing, not even the watchdog.
  void receive(double now_s, const VelocityCommand& command);
  /// `imposed` is the arbiter's reason to slow down or stop, if it has one.
  void update(double now_s, double dt_s, Limit imposed, const Leeway& leeway);
  /// Of the command that counts now, or else of the last one.
  Source source(double now_s) const;
  void set_ranges(const CommandRanges& ranges) { ranges_ = ranges.within(settings_.max_speed); }
  /// Until the next command. One policy's may be beyond another's range.
  void reset_swing_height() { applied_.swing_height_m = ranges_.default_swing_height_m; }
  const AppliedCommand& applied() const { return applied_; }
  const CommandRanges& ranges() const { return ranges_; }
  void each_state(auto& visit) {
    for (Slot& slot : slots_) visit(slot.command, slot.expires_s);
    visit(applied_);
  }

 private:
  struct Slot {
    VelocityCommand command;
    double expires_s = -HUGE_VAL;
  };

  const VelocityCommand* live_command(double now_s) const;
  void approach(double dt_s, const Twist& goal, double braking);

  CoreSettings settings_;
  CommandRanges ranges_;
  std::array<Slot, kPriorities> slots_{};
  AppliedCommand applied_;
};

}  // namespace go2
