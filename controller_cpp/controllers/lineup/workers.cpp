#include "controllers/lineup/workers.hpp"

#include "controllers/mpc/planner.hpp"
#include "controllers/policy/model.hpp"

namespace go2 {

Workers::Workers(const RobotSpec& robot, const std::string& onnxruntime_library, const Lineup& lineup) {
  for (const ControllerSpec& spec : lineup.controllers) {
    if (const auto* mpc = std::get_if<MpcSpec>(&spec)) {
      workers_.push_back(std::make_unique<Planner>(*robot.skeleton, mpc->planning, daqp::open(mpc->solver_library)));
    } else {
      workers_.push_back(std::make_unique<Model>(onnxruntime_library, std::get<PolicySpec>(spec).model));
    }
  }
}

void Workers::load(const Job& request) {
  result_.id = request.id;
  for (size_t p = 0; p < workers_.size(); ++p) {
    asked_.at(p) = !request.tensors.at(p).empty();
    if (asked_[p]) workers_[p]->load(request.tensors[p]);
  }
}

const Job& Workers::run() {
  for (size_t p = 0; p < workers_.size(); ++p)
    result_.tensors[p] = asked_[p] ? workers_[p]->run() : std::span<const float>();
  return result_;
}

}  // namespace go2
