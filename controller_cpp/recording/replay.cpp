#include "recording/replay.hpp"

#include "recording/snapshot.hpp"

namespace go2 {

Replay::Replay(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup,
               const std::string& onnxruntime_library, double tolerance)
    : core_(robot, settings, make_teams(robot, settings, lineup)),
      workers_(robot, onnxruntime_library, lineup),
      tolerance_(tolerance) {}

bool Replay::matches(const Outputs& outputs) const {
  const auto near = [&](double a, double b) { return std::abs(a - b) <= tolerance_; };
  for (const auto field :
       {&MotorCommand::q, &MotorCommand::dq, &MotorCommand::torque, &MotorCommand::kp, &MotorCommand::kd})
    if (!std::ranges::equal(outputs.motors.*field, stored_.motors.*field, near)) return false;
  return outputs.status.mode == stored_.mode && outputs.status.trip == stored_.trip;
}

const Outputs& Replay::repeat_stored() {
  if (stored_.state && stored_.now_s == core_.last_step_s()) return core_.catch_up(*stored_.state);
  const bool answered = result_ != nullptr && result_->id == stored_.result_id;
  return core_.step(stored_.now_s, {stored_.state ? &*stored_.state : nullptr,
                                    stored_.grid ? &*stored_.grid : nullptr,
                                    answered ? result_ : nullptr,
                                    stored_.velocities,
                                    stored_.requests,
                                    stored_.ownership,
                                    {},
                                    stored_.posture ? &*stored_.posture : nullptr,
                                    stored_.policy});
}

std::optional<Difference> Replay::feed(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    stored_.read(bytes, core_.robot().joints);
    if (!stored_.snapshot.empty()) restore_snapshot(core_, stored_.snapshot);
    if (steps_ == 0) first_s_ = stored_.now_s;
    const Outputs& outputs = repeat_stored();
    if (!matches(outputs)) {
      return Difference{steps_,       stored_.now_s - first_s_, stored_.motors, outputs.motors,
                        stored_.mode, outputs.status.mode,      stored_.trip,   outputs.status.trip};
    }
    ++steps_;
    if (outputs.job) {
      workers_.load(*outputs.job);
      result_ = &workers_.run();
    }
  }
  return std::nullopt;
}

}  // namespace go2
