#include "live/inference_thread.hpp"

namespace go2 {

InferenceThread::InferenceThread(const RobotSpec& robot, const std::string& library, const Lineup& lineup)
    : workers_(robot, library, lineup) {
  sem_init(&work_, 0, 0);
  thread_ = std::thread([this] {
    while (!closing_) {
      if (sem_wait(&work_) != 0 || phase_ != Phase::working) continue;
      result_ = &workers_.run();
      phase_ = Phase::done;
      phase_.notify_one();
    }
  });
}

InferenceThread::~InferenceThread() {
  closing_ = true;
  sem_post(&work_);
  thread_.join();
  sem_destroy(&work_);
}

bool InferenceThread::submit(const Job& request) {
  if (phase_ != Phase::idle) return false;
  workers_.load(request);
  phase_ = Phase::working;
  sem_post(&work_);
  return true;
}

const Job* InferenceThread::take() {
  Phase done = Phase::done;
  return phase_.compare_exchange_strong(done, Phase::idle) ? result_ : nullptr;
}

}  // namespace go2
