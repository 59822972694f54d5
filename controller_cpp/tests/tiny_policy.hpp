// The least that a core needs to walk.
#pragma once

#include <utility>

#include "controllers/lineup/lineup.hpp"
#include "robots/go2/body/body.hpp"
#include "robots/go2/spec.hpp"
#include "supervisor/core.hpp"

namespace go2::testing {

inline constexpr Joints kStanding = each_leg(0, 0.8, -1.5);

inline TermSpec plain_term(Term term, std::vector<int> ages = {0}) {
  TermSpec spec{.term = term, .ages = std::move(ages)};
  spec.scale.assign(spec.size(kJoints), 1.0);
  spec.clip.assign(spec.size(kJoints), {});
  return spec;
}

/// It observes the command, and one map cell if asked to, and has one value of memory.
inline PolicySpec tiny_policy(bool with_map = false) {
  PolicySpec policy{.action_delay_s = 0.01, .commands = {{-0.5, 1.0}, {-0.4, 0.4}, {-1, 1}, {0.06, 0.15}, 0.08}};
  for (int j = 0; j < kJoints; ++j) policy.joints.push_back({j, kStanding[j], kStanding[j], 0.25, 30, 1, 20});
  policy.inputs = {{{plain_term(Term::velocity_command)}}};
  if (with_map) policy.inputs[0].terms.push_back({.term = Term::map, .map = {1, 1, 0.05, 0, 0, true, false, {{}}}});
  policy.model.inputs = {{"obs", {with_map ? 4 : 3}}, {"memory", {1}}};
  policy.model.outputs = {{"action", {kJoints}}, {"memory", {1}}};
  return policy;
}

inline Lineup alone(const ControllerSpec& walker = tiny_policy()) { return {{walker}}; }
inline Lineup with_fallback() { return {{tiny_policy(true), tiny_policy()}, {.fallback = 1}}; }

inline PolicySpec tiny_limp() {
  PolicySpec policy = tiny_policy();
  policy.inputs = {{{plain_term(Term::joint_failed)}}};
  policy.model.inputs[0].shape = {kJoints};
  return policy;
}

inline Lineup with_limp() { return {{tiny_policy(), tiny_limp()}, {.limp = 1}}; }

inline Core go2_core(const Lineup& lineup = alone(), const CoreSettings& settings = {}) {
  return {go2_robot(), settings, make_teams(go2_robot(), settings, lineup)};
}

inline Grid level_floor() {
  Grid grid{.origin = {-1.6, -1.6, 0}};
  grid.cells.fill({.mean_mm = -300, .top_mm = -300, .age_ms = 0});
  return grid;
}

}  // namespace go2::testing
