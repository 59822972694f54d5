#include "controllers/lineup/lineup.hpp"

#include <stdexcept>

#include "controllers/mpc/mpc_controller.hpp"

namespace go2 {

Controllers make_controllers(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup) {
  if (lineup.empty()) throw std::invalid_argument("there is no controller");
  Controllers controllers;
  if (const auto* mpc = std::get_if<MpcSpec>(&lineup[0]))
    controllers.push_back(std::make_unique<MpcController>(*robot.skeleton, settings, *mpc));

  std::vector<PolicySpec> policies;
  for (size_t p = controllers.size(); p < lineup.size(); ++p) {
    if (!std::holds_alternative<PolicySpec>(lineup[p])) throw std::invalid_argument("only the first may be an MPC");
    policies.push_back(std::get<PolicySpec>(lineup[p]));
  }
  const size_t limpers = lineup.size() > 1 && policies.back().knows_damage() ? 1 : 0;
  if (policies.size() > limpers) {
    if (!controllers.empty()) throw std::invalid_argument("an MPC takes no fallback");
    controllers.push_back(
        std::make_unique<LearnedController>(settings, std::span(policies).first(policies.size() - limpers)));
  }
  if (limpers > 0)
    controllers.push_back(
        std::make_unique<LearnedController>(settings, std::span(policies).last(1), lineup.size() - 1));
  return controllers;
}

}  // namespace go2
