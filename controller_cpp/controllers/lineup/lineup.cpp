#include "controllers/lineup/lineup.hpp"

#include "controllers/mpc/mpc_controller.hpp"

namespace go2 {

std::vector<const Lineup*> Lineup::policies() const {
  std::vector<const Lineup*> all{this};
  for (const Lineup& alternative : alternatives) all.push_back(&alternative);
  return all;
}

Controllers make_controllers(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup) {
  Controllers controllers;
  for (const ControllerSpec& spec : lineup.controllers) {
    if (const auto* mpc = std::get_if<MpcSpec>(&spec)) {
      controllers.push_back(std::make_unique<MpcController>(*robot.skeleton, settings, *mpc));
    } else {
      controllers.push_back(std::make_unique<LearnedController>(settings, std::get<PolicySpec>(spec)));
    }
  }
  return controllers;
}

std::vector<Team> make_teams(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup) {
  std::vector<Team> teams;
  for (const Lineup* policy : lineup.policies())
    teams.push_back({make_controllers(robot, settings, *policy), policy->seats});
  return teams;
}

}  // namespace go2
