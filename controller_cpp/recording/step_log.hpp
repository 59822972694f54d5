// Each step's inputs and outputs as bytes, passed from the control loop to whoever writes the file.
#pragma once

#include <atomic>
#include <vector>

#include "core/core.hpp"

namespace go2 {

/// One step, as it is stored. A change here, or to the types in it, needs a new recording format.
struct StoredStep {
  double now_s = 0;
  std::optional<RobotState> state;
  std::optional<Grid> grid;
  uint64_t result_id = 0;  ///< Of the inference that came back, or 0. Replay runs the model itself.
  std::vector<VelocityCommand> velocities;
  std::vector<Request> requests;
  MotorCommand motors;
  Mode mode = Mode::passive;
  Trip trip = Trip::none;

  /// Reads the next step and moves past it. Throws `std::invalid_argument` if it is damaged.
  void read(std::span<const std::byte>& bytes);
};

/// A ring for one writer and one reader, neither of which ever waits.
class StepLog {
 public:
  explicit StepLog(size_t capacity_bytes);

  /// Never allocates. Once a step has not fitted, no more are kept, since none could be replayed.
  void add(double now_s, const Inputs& inputs, const Outputs& outputs);
  /// All the whole steps since the last call.
  std::vector<std::byte> drain();
  bool overflowed() const { return overflowed_; }

 private:
  std::vector<std::byte> ring_, scratch_;
  std::atomic<size_t> written_ = 0, read_ = 0;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace go2
