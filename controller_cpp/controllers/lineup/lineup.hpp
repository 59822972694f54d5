// Makes the controllers that a core runs, from their descriptions.
#pragma once

#include <variant>

#include "controllers/mpc/mpc_spec.hpp"
#include "controllers/policy/learned_controller.hpp"
#include "robots/robot_spec.hpp"

namespace go2 {

using ControllerSpec = std::variant<PolicySpec, MpcSpec>;
/// The main controller, any fallback, and last any policy that takes over after damage. Each has the tensor of a job
/// at its own place in this list.
using Lineup = std::vector<ControllerSpec>;

Controllers make_controllers(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup);

inline bool needs_map(const Lineup& lineup) {
  return std::visit([](const auto& spec) { return spec.needs_map(); }, lineup.at(0));
}

}  // namespace go2
