// Does the jobs of a lineup's controllers on the calling thread: it runs their models, and solves for their plans.
#pragma once

#include "controllers/lineup/lineup.hpp"

namespace go2 {

class Workers {
 public:
  Workers(const RobotSpec& robot, const std::string& onnxruntime_library, const Lineup& lineup);

  void load(const Job& request);
  const Job& run();

 private:
  std::vector<std::vector<std::unique_ptr<Worker>>> workers_;  ///< For each policy, those of its controllers.
  std::array<bool, Job::kMaxTensors> asked_{};
  Job result_;
};

}  // namespace go2
