#include "controllers/lineup/workers.hpp"

#include "controllers/mpc/planner.hpp"
#include "controllers/policy/model.hpp"

namespace go2 {
namespace {

std::unique_ptr<Worker> make_worker(const RobotSpec& robot, const std::string& onnxruntime_library,
                                    const ControllerSpec& spec) {
  if (const auto* mpc = std::get_if<MpcSpec>(&spec))
    return std::make_unique<Planner>(*robot.skeleton, mpc->planning, daqp::open(mpc->solver_library));
  return std::make_unique<Model>(onnxruntime_library, std::get<PolicySpec>(spec).model);
}

}  // namespace

Workers::Workers(const RobotSpec& robot, const std::string& onnxruntime_library, const Lineup& lineup) {
  for (const Lineup* policy : lineup.policies()) {
    auto& own = workers_.emplace_back();
    for (const ControllerSpec& spec : policy->controllers) own.push_back(make_worker(robot, onnxruntime_library, spec));
  }
}

void Workers::load(const Job& request) {
  result_ = {.id = request.id, .policy = request.policy};
  const auto& own = workers_.at(request.policy);
  for (size_t p = 0; p < own.size(); ++p) {
    asked_.at(p) = !request.tensors.at(p).empty();
    if (asked_[p]) own[p]->load(request.tensors[p]);
  }
}

const Job& Workers::run() {
  const auto& own = workers_[result_.policy];
  for (size_t p = 0; p < own.size(); ++p)
    if (asked_[p]) result_.tensors[p] = own[p]->run();
  return result_;
}

}  // namespace go2
