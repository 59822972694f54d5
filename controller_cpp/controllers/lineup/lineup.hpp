// Makes the controllers that a core runs, from their descriptions.
#pragma once

#include <variant>

#include "controllers/mpc/mpc_spec.hpp"
#include "controllers/policy/learned_controller.hpp"
#include "controllers/seats.hpp"
#include "robots/robot_spec.hpp"

namespace go2 {

using ControllerSpec = std::variant<PolicySpec, MpcSpec>;

struct Lineup {
  std::vector<ControllerSpec> controllers;  ///< Each has the tensor of a job at its own place in this list.
  Seats seats{};
};
GO2_FIELDS(Lineup, controllers, seats);

Controllers make_controllers(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup);

}  // namespace go2
