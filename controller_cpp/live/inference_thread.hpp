// Runs the models beside the control loop, which never waits for them.
#pragma once

#include <semaphore.h>

#include <atomic>
#include <thread>

#include "controllers/lineup/workers.hpp"

namespace go2 {

class InferenceThread {
 public:
  InferenceThread(const RobotSpec& robot, const std::string& library, const Lineup& lineup);
  ~InferenceThread();
  InferenceThread(const InferenceThread&) = delete;
  InferenceThread& operator=(const InferenceThread&) = delete;

  /// False while the last request is still being worked on, or its result was not taken.
  bool submit(const Job& request);
  /// The result, once. It stays valid until the next `submit`.
  const Job* take();
  /// Returns once no request is being worked on.
  void finish() const { phase_.wait(Phase::working); }

 private:
  enum class Phase : int {  // NOLINT(performance-enum-size): a futex has 32 bits
    idle,
    working,
    done
  };

  Workers workers_;
  const Job* result_ = nullptr;
  std::atomic<Phase> phase_ = Phase::idle;
  std::atomic<bool> closing_ = false;
  sem_t work_{};
  std::thread thread_;
};

}  // namespace go2
