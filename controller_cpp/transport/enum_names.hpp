// The members of each enum that is stored or sent. Recordings hold their values, so a member is only ever appended.
#pragma once

#include <utility>

#include "transport/messages.hpp"

namespace go2 {

template <class Enum>
struct Names;

template <class Enum>
constexpr bool lists_each_value() {
  size_t next = 0;
  for (const auto& member : Names<Enum>::kAll)
    if (static_cast<size_t>(member.second) != next++) return false;
  return true;
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GO2_NAME(name) {#name, Type::name}
#define GO2_NAMES(T, ...) \
  template <> struct Names<T> { \
    using Type = T; \
    static constexpr const char* kType = #T; \
    static constexpr std::pair<const char*, T> kAll[]{__VA_ARGS__}; \
  }; \
  static_assert(lists_each_value<T>());
// NOLINTEND(bugprone-macro-parentheses)
#define N GO2_NAME

GO2_NAMES(Checksum, N(absent), N(good), N(bad))
GO2_NAMES(Source, N(navigation), N(teleop), N(remote))
GO2_NAMES(Limit, N(none), N(accelerating), N(clamped), N(degraded), N(timed_out), N(map_lost), N(remote_lost),
                 N(halted), N(not_walking), N(lifted))
GO2_NAMES(Trip, N(none), N(operator_stop), N(stale_state), N(invalid_state), N(tilt), N(joint_limit), N(torque),
                N(invalid_action), N(late_inference), N(motor_error), N(motor_lost), N(second_writer), N(guardian),
                N(write_failed), N(command_timeout))
GO2_NAMES(Mode, N(passive), N(standing_up), N(standing), N(walking), N(lying_down), N(emergency), N(checking_joints),
                N(exciting))
GO2_NAMES(Request, N(stand), N(walk), N(lie_down), N(halt), N(resume), N(emergency_stop), N(reset), N(check_joints),
                   N(excite))
GO2_NAMES(Verdict, N(accepted), N(wrong_mode), N(in_emergency), N(no_state), N(tilted), N(uneven_ground), N(not_owner),
                   N(unfit), N(no_remote), N(shadow))
GO2_NAMES(MapState, N(unused), N(good), N(stale), N(unseen))
GO2_NAMES(SimAction, N(reset), N(push), N(score), N(fault), N(delay_map))
GO2_NAMES(Ownership, N(owned), N(waiting), N(shadow), N(unguarded), N(second_writer), N(guardian), N(mute))
GO2_NAMES(Concern, N(none), N(warning), N(must_rest))
GO2_NAMES(Footing, N(firm), N(sliding), N(lifted), N(lying))
GO2_NAMES(Mounting, N(a), N(b))
GO2_NAMES(Layer, N(mean), N(top), N(unknown), N(upper_bound), N(age), N(filled))
GO2_NAMES(Term, N(base_lin_vel), N(base_ang_vel), N(projected_gravity), N(velocity_command), N(joint_pos),
                N(joint_vel), N(last_action), N(gait_phase), N(swing_height), N(map))

#undef N
// clang-format on

}  // namespace go2
