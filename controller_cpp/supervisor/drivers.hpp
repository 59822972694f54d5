// Runs the controller of the seat that drives, hands the robot from one to the next, and carries their jobs.
#pragma once

#include "controllers/controller.hpp"
#include "controllers/seats.hpp"

namespace go2 {

/// The walker and its fallback run side by side, so that each has its history when it is needed, and the robot passes
/// between them gradually. They must share their timing. Any other controller starts afresh when it takes over.
class Drivers {
 public:
  struct Output {
    MotorCommand motors;
    std::optional<Job> job;
  };

  /// Throws `std::invalid_argument` if a controller is for another number of joints, or a seat names none.
  Drivers(Controllers controllers, const Seats& seats, int joints);

  const Seats& seats() const { return seats_; }
  /// The seat must not be empty.
  const ControllerTraits& traits(Seat seat = Seat::walk) const { return controllers_[seats_[seat]]->traits(); }
  /// The seat is taken, and by a controller that has not failed lately while it stood by.
  bool fit(double now_s, Seat seat) const;

  /// Takes over a robot that is held at `pose_rad`.
  void start(double now_s, const Joints& pose_rad, Seat seat);
  /// Drops any result but that of the latest job. Only a controller that has a share in the robot can stop it.
  Trip receive(double now_s, const Job* result);
  Output step(double now_s, const Situation& situation, Seat seat);
  /// So that a late result for `other` is not taken for one of ours.
  void number_jobs_after(const Drivers& other) { job_id_ = other.job_id_; }

  bool awaiting_result() const { return awaiting_; }
  uint32_t late_results() const;
  void each_state(Archive& visit);

 private:
  static constexpr size_t kMost = Job::kMaxTensors;

  bool paired(size_t controller) const;
  bool runs(size_t controller) const { return controller == driving_ || (paired(controller) && paired(driving_)); }
  double share(size_t controller) const;
  void hand_to(uint32_t controller, const Joints& pose_rad);

  Controllers controllers_;
  Seats seats_;
  uint32_t driving_ = 0;
  double fallback_share_ = 0;
  Joints targets_rad_{};
  std::array<double, kMost> doubted_until_s_{};
  uint64_t job_id_ = 0;
  bool awaiting_ = false;
};

}  // namespace go2
