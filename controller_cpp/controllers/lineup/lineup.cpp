#include "controllers/lineup/lineup.hpp"

#include "controllers/mpc/mpc_controller.hpp"

namespace go2 {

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

}  // namespace go2
