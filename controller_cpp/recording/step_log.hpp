// Each step's inputs and outputs as bytes, passed from the control loop to whoever writes the file.
#pragma once

#include <atomic>
#include <vector>

#include "supervisor/core.hpp"

namespace go2 {

/// One step, as it is stored. A recording describes the structs in it, so they may change. The order of
/// these members is fixed by the file format.
struct StoredStep {
  std::span<const std::byte> snapshot;  ///< Of the core before this step; usually empty.
  double now_s = 0;
  std::optional<Posture> posture;  ///< From format 3, in which a second bit in the flag of the state announces it.
  std::optional<uint8_t> policy;   ///< From format 4, announced by a third bit.
  std::optional<RobotState> state;
  std::optional<Grid> grid;
  uint64_t result_id = 0;  ///< Of the inference that came back, or 0. Replay runs the model itself.
  std::vector<VelocityCommand> velocities;
  std::vector<Request> requests;
  Ownership ownership = Ownership::owned;
  MotorCommand motors;
  Mode mode = Mode::passive;
  Trip trip = Trip::none;

  /// Reads the next step and moves past it. Throws `std::invalid_argument` if it is damaged.
  void read(std::span<const std::byte>& bytes, int joints);
};

/// What a recording says of a step besides, which no replay needs. Most steps have none of it.
struct Note {
  double time_s = 0;
  std::optional<Status> status;
  std::vector<float> observation;            ///< The main policy's flat inputs, if it was asked in this step.
  std::vector<float> action;                 ///< Its flat outputs, if they came in this step.
  uint8_t policy = 0, answering_policy = 0;  ///< The places of those that the observation and the action belong to.
};

/// A ring for one writer and one reader, neither of which ever waits.
class StepLog {
 public:
  static constexpr double kStatusPeriodS = 0.02;

  /// It stores as many entries for each joint as the robot has `joints`.
  StepLog(int joints, size_t capacity_bytes, double snapshot_period_s = HUGE_VAL);

  /// Never allocates. Once a step has not fitted, none is kept until the next snapshot.
  void add(double now_s, const Inputs& inputs, const Outputs& outputs, std::span<const std::byte> snapshot = {});
  /// The whole steps since the last call. It stops before a snapshot, so that the next call starts with it.
  std::vector<std::byte> drain(std::vector<Note>* notes = nullptr);
  /// Of the latest step whose status was noted.
  double status_time_s() const { return status_time_s_; }
  bool overflowed() const { return overflowed_; }
  double snapshot_period_s() const { return snapshot_period_s_; }

 private:
  void put(size_t& at, std::span<const std::byte> bytes);
  void get(size_t& at, std::span<std::byte> bytes) const;

  int joints_;
  double snapshot_period_s_, status_time_s_ = -HUGE_VAL;
  uint64_t asked_id_ = 0;
  bool broken_ = false;
  std::vector<std::byte> ring_, scratch_;
  std::atomic<size_t> written_ = 0, read_ = 0;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace go2
