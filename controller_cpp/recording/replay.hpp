// Feeds stored steps through a new core, and compares what comes out.
#pragma once

#include "controllers/lineup/workers.hpp"
#include "recording/step_log.hpp"

namespace go2 {

/// A step whose outputs were not the stored ones.
struct Difference {
  uint64_t step = 0;
  double time_s = 0;  ///< Since the first step.
  MotorCommand stored_motors, motors;
  Mode stored_mode = Mode::passive, mode = Mode::passive;
  Trip stored_trip = Trip::none, trip = Trip::none;
};

class Replay {
 public:
  Replay(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup,
         const std::string& onnxruntime_library, double tolerance);

  /// Takes whole steps, and stops at the first that differs.
  std::optional<Difference> feed(std::span<const std::byte> bytes);
  uint64_t steps() const { return steps_; }

 private:
  const Outputs& repeat_stored();
  bool matches(const Outputs& outputs) const;

  Core core_;
  Workers workers_;
  double tolerance_, first_s_ = 0;
  const Job* result_ = nullptr;
  StoredStep stored_;
  uint64_t steps_ = 0;
};

}  // namespace go2
