#include "supervisor/controller_roles.hpp"

#include <stdexcept>

#include "common/archive.hpp"

namespace go2 {

ControllerRoles::ControllerRoles(Controllers controllers, int joints) : controllers_(std::move(controllers)) {
  if (controllers_.empty() || player(0, Role::walk) != 0) throw std::invalid_argument("the first controller must walk");
  for (const auto& controller : controllers_)
    if (controller->traits().joints != joints)
      throw std::invalid_argument("the controller is for a robot with another number of joints");
}

size_t ControllerRoles::player(double now_s, Role role) const {
  size_t index = 0;
  while (index < controllers_.size() && !controllers_[index]->can_play(now_s, role)) ++index;
  return index;
}

void ControllerRoles::hand_to(size_t controller, double now_s, const Joints& pose_rad) {
  driving_ = static_cast<uint32_t>(controller);
  awaiting_ = false;
  controllers_[driving_]->start(now_s, pose_rad);
}

Trip ControllerRoles::receive(double now_s, const Job* result) {
  const bool awaited = awaiting_ && result != nullptr && result->id == job_id_;
  if (awaited) awaiting_ = false;
  return controllers_[driving_]->receive(now_s, awaited ? result : nullptr);
}

Controller::Output ControllerRoles::step(double now_s, const Situation& situation, Role role) {
  if (const size_t next = player(now_s, role); next != driving_ && next < controllers_.size())
    hand_to(next, now_s, situation.state.q);
  Controller::Output output = controllers_[driving_]->step(now_s, situation, role);
  if (output.job) {
    output.job->id = ++job_id_;
    awaiting_ = true;
  }
  return output;
}

uint32_t ControllerRoles::late_results() const {
  uint32_t total = 0;
  for (const auto& controller : controllers_) total += controller->late_results();
  return total;
}

void ControllerRoles::each_state(Archive& visit) {
  for (const auto& controller : controllers_) controller->each_state(visit);
  visit(driving_, job_id_, awaiting_);
  if (driving_ >= controllers_.size()) driving_ = 0;  // from a damaged snapshot
}

}  // namespace go2
