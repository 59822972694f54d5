// The controller's own observer, and its way from an action to a target, for many training robots at once.
#include <pybind11/stl.h>

#include "bindings/batches.hpp"
#include "bindings/modules.hpp"
#include "controllers/policy/observer.hpp"
#include "robots/go2/body/body.hpp"

namespace go2::bindings {
namespace {

JointSet set_of(const Array<bool>& flags, py::ssize_t robot) {
  JointSet set = 0;
  for (int joint = 0; joint < kJoints; ++joint) set |= *flags.data(robot, joint) ? only(joint) : 0;
  return set;
}

/// `velocity` is in the base frame, as the estimator gives it.
Situations situations_of(const Array<double>& q, const Array<double>& dq, const Array<double>& orientation,
                         const Array<double>& gyro, const Array<double>& velocity, const Array<double>& swing_height_m,
                         const Array<bool>& feet_down, const Array<bool>& lost, const Array<bool>& failed) {
  require_shape(q, {kAny, kJoints}, "q");
  const py::ssize_t robots = q.shape(0);
  require_shape(dq, {robots, kJoints}, "dq");
  require_shape(orientation, {robots, 4}, "orientation");
  require_shape(gyro, {robots, 3}, "gyro");
  require_shape(velocity, {robots, 3}, "velocity");
  require_shape(swing_height_m, {robots}, "swing_height_m");
  require_shape(feet_down, {robots, kLegs}, "feet_down");
  require_shape(lost, {robots, kJoints}, "lost");
  require_shape(failed, {robots, kJoints}, "failed");
  Situations all{std::vector<Situation>(robots)};
  for (py::ssize_t robot = 0; robot < robots; ++robot) {
    Situation& situation = all.each[robot];
    std::copy_n(q.data(robot), kJoints, situation.state.q.begin());
    std::copy_n(dq.data(robot), kJoints, situation.state.dq.begin());
    situation.state.orientation = quat_at(orientation.data(robot));
    situation.state.gyro = vec3_at(gyro.data(robot));
    situation.velocity = vec3_at(velocity.data(robot));
    situation.swing_height_m = *swing_height_m.data(robot);
    std::copy_n(feet_down.data(robot), kLegs, situation.feet_down.begin());
    situation.damage = {set_of(lost, robot), set_of(failed, robot)};
  }
  return all;
}

/// One policy on many robots. Actions are in the policy's order of joints, and targets in the motors'.
class PolicyBatch {
 public:
  PolicyBatch(const PolicySpec& policy, size_t robots, int threads)
      : joints_(policy.joints),
        period_s_(policy.period_s),
        inputs_(static_cast<py::ssize_t>(total_size(policy.model.inputs))),
        outputs_(static_cast<py::ssize_t>(total_size(policy.model.outputs))),
        threads_(threads),
        robots_(robots, Robot{Observer(policy)}) {
    if (std::ssize(joints_) != kJoints || !policy.held.empty()) throw py::value_error("the policy is not a Go2's");
  }

  /// As when the controller starts the policy, on a robot whose motors have these targets.
  void start(size_t index, double clock_ahead_s, const Array<double>& targets_rad) {
    require_shape(targets_rad, {kJoints}, "targets_rad");
    Robot& robot = robots_.at(index);
    robot.observer.reset();
    robot.clock_ahead_s = clock_ahead_s;
    robot.periods = 0;
    robot.action = {};
    std::copy_n(targets_rad.data(), kJoints, robot.targets_rad.begin());
  }

  /// The model's flat inputs. Call it once in each period.
  Array<float> observe(const Situations& situations, const Array<double>& commands) {
    require_shape(commands, {size(), 3}, "commands");
    if (situations.each.size() != robots_.size()) throw py::value_error("situations are for another number of robots");
    Array<float> inputs({size(), inputs_});
    for_each_robot(size(), threads_, [&](py::ssize_t index) {
      Robot& robot = robots_[index];
      const double gait_time_s = robot.clock_ahead_s + robot.periods++ * period_s_;
      const double gained_before_s = robot.observer.gait_gained_s();
      PolicySituation situation{situations.each[index], gait_time_s, robot.action};
      situation.command = {*commands.data(index, 0), *commands.data(index, 1), *commands.data(index, 2)};
      // This holds the trim at zero. To a policy, a trimmed command is just another command.
      situation.velocity_sure = false;
      std::ranges::copy(robot.observer.observe(situation), inputs.mutable_data(index));
      robot.gait_rate = 1 + (robot.observer.gait_gained_s() - gained_before_s) / period_s_;
    });
    return inputs;
  }

  /// Takes the model's flat outputs, and gives the targets.
  Array<double> act(const Array<float>& outputs) {
    require_shape(outputs, {size(), outputs_}, "outputs");
    Array<double> targets_rad({size(), py::ssize_t{kJoints}});
    for (py::ssize_t index = 0; index < size(); ++index) {
      Robot& robot = robots_[index];
      robot.observer.remember({outputs.data(index), static_cast<size_t>(outputs_)});
      for (int j = 0; j < kJoints; ++j) {
        const JointSpec& joint = joints_[j];
        robot.action[j] = joint.action_clip.clamp(*outputs.data(index, j));
        robot.targets_rad[joint.motor] = joint.next_target_rad(robot.targets_rad[joint.motor], robot.action[j]);
      }
      std::copy_n(robot.targets_rad.begin(), kJoints, targets_rad.mutable_data(index));
    }
    return targets_rad;
  }

  /// For a policy that stands by, while another gives the motors these targets.
  void follow(const Array<double>& targets_rad) {
    require_shape(targets_rad, {size(), kJoints}, "targets_rad");
    for (py::ssize_t index = 0; index < size(); ++index) {
      Robot& robot = robots_[index];
      std::copy_n(targets_rad.data(index), kJoints, robot.targets_rad.begin());
      for (int j = 0; j < kJoints; ++j)
        robot.action[j] = joints_[j].action_behind(robot.targets_rad[joints_[j].motor], robot.action[j]);
    }
  }

  /// How many times faster than time each gait clock runs in this period.
  Array<double> gait_rates() const {
    Array<double> rates(size());
    std::ranges::transform(robots_, rates.mutable_data(), &Robot::gait_rate);
    return rates;
  }

 private:
  struct Robot {
    Observer observer;
    double clock_ahead_s = 0;
    double gait_rate = 1;
    int periods = 0;
    Joints action{};
    Joints targets_rad{};
  };

  py::ssize_t size() const { return std::ssize(robots_); }

  std::vector<JointSpec> joints_;
  double period_s_;
  py::ssize_t inputs_;
  py::ssize_t outputs_;
  int threads_;
  std::vector<Robot> robots_;
};

}  // namespace

void bind_policy_batch(py::module_& module) {
  py::class_<Situations>(module, "Situations")
      .def(py::init(&situations_of), py::arg("q"), py::arg("dq"), py::arg("orientation"), py::arg("gyro"),
           py::arg("velocity"), py::arg("swing_height_m"), py::arg("feet_down"), py::arg("lost"), py::arg("failed"));
  py::class_<PolicyBatch>(module, "PolicyBatch")
      .def(py::init<const PolicySpec&, size_t, int>(), py::arg("policy"), py::arg("robots"), py::arg("threads"))
      .def("start", &PolicyBatch::start, py::arg("robot"), py::arg("clock_ahead_s"), py::arg("targets_rad"))
      .def("observe", &PolicyBatch::observe, py::arg("situations"), py::arg("commands"))
      .def("act", &PolicyBatch::act, py::arg("outputs"))
      .def("follow", &PolicyBatch::follow, py::arg("targets_rad"))
      .def("gait_rates", &PolicyBatch::gait_rates);
}

}  // namespace go2::bindings
