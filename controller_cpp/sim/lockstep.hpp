// The core, its models, the lidar and the simulated robot in one thread, on simulated time.
#pragma once

#include <deque>
#include <tuple>
#include <utility>

#include "controllers/lineup/workers.hpp"
#include "recording/step_log.hpp"
#include "sim/l1_emulator.hpp"
#include "sim/scorer.hpp"

namespace go2 {

/// How a real robot's map is made. With it, a trial's map is made that way too, and the robot has a remote.
struct LikeHardware {
  Mounting mounting = Mounting::a;
  double cloud_latency_s = 0;
};

class Lockstep {
 public:
  /// `log` may be null.
  Lockstep(const RobotSpec& robot, Plant& plant, const CoreSettings& settings, const Lineup& lineup,
           const std::string& onnxruntime_library, const L1Settings& lidar, uint64_t seed, StepLog* log,
           const std::optional<LikeHardware>& like_hardware);

  void command(const VelocityCommand& velocity) { velocities_.push_back(velocity); }
  void hold(const Posture& posture) { posture_ = posture; }
  /// Takes one step.
  Verdict request(Request request);
  /// Takes one step too.
  Verdict choose_policy(uint8_t place) { return step({}, place).policy_verdict; }
  void advance(double duration_s, bool until_asked = false);

  /// Whether the last step asked the policies for an action.
  bool asked() const { return result_ != nullptr; }
  /// Meanwhile, puts these outputs in the place of the main policy's own.
  void answer(std::vector<float> outputs);

  const Status& status() const { return core_.status(); }
  bool has_map() const { return lidar_ != nullptr; }
  const MotorCommand& motors() const { return motors_; }
  /// The main policy's inputs at its latest tick.
  const std::vector<float>& observation() const { return observation_; }

  /// The latest that the core was given.
  Grid grid() const { return lidar_ ? lidar_->grid() : Grid{}; }

  /// With a log: the truth and what moves at each status that it noted, and the lidar's frames. Each is given once.
  std::vector<Truth> take_truths() { return std::exchange(truths_, {}); }
  std::vector<Bodies> take_bodies() { return std::exchange(bodies_, {}); }
  std::vector<Cloud> take_clouds() { return std::exchange(clouds_, {}); }

  /// A frame of the lidar, the estimate of the base at its time, and the ground's height as it arrived.
  using Sighting = std::tuple<Cloud, Pose, double>;
  /// With `keeps_sightings`: the last few. Each is given once.
  std::deque<Sighting> take_sightings() { return std::exchange(sightings_, {}); }
  bool keeps_sightings = false;

  Scorer scorer;
  bool map_connected = true, states_connected = true, commands_connected = true;
  Remote remote;
  std::vector<double> external;

 private:
  const Outputs& step(std::span<const Request> requests, std::optional<uint8_t> policy = {});
  const Grid* next_grid(double now_s);
  void scan(const Truth& truth, const Status& status);
  void forget_map();

  Plant& plant_;
  StepLog* log_;
  Core core_;
  Workers workers_;
  std::unique_ptr<L1Emulator> lidar_;
  std::optional<LikeHardware> like_hardware_;
  std::optional<RealMap> real_map_;
  double sweep_s_, payload_top_m_;
  std::vector<VelocityCommand> velocities_;
  std::optional<Posture> posture_;
  std::vector<Truth> truths_;
  std::vector<Bodies> bodies_;
  std::vector<Cloud> clouds_;
  std::deque<Sighting> sightings_;
  std::vector<float> observation_, answer_;
  Job answered_;
  const Job* result_ = nullptr;
  MotorCommand motors_;
  double swept_s_ = -HUGE_VAL, reported_s_ = -HUGE_VAL;
};

}  // namespace go2
