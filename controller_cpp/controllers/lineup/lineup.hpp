// Makes the controllers that a core runs, from their descriptions.
#pragma once

#include <string>
#include <variant>

#include "controllers/mpc/mpc_spec.hpp"
#include "controllers/policy/learned_controller.hpp"
#include "controllers/team.hpp"
#include "robots/robot_spec.hpp"

namespace go2 {

using ControllerSpec = std::variant<PolicySpec, MpcSpec>;

struct Lineup {
  std::vector<ControllerSpec> controllers;  ///< Each has the tensor of a job at its own place in this list.
  Seats seats{};
  std::string name;
  std::vector<Lineup> alternatives;  ///< The policies that an operator may switch to. They have none of their own.

  /// This one, and then its alternatives.
  std::vector<const Lineup*> policies() const;
};
GO2_FIELDS(Lineup, controllers, seats, name, alternatives);

Controllers make_controllers(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup);
/// One for each of its policies.
std::vector<Team> make_teams(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup);

}  // namespace go2
