#include "supervisor/drivers.hpp"

#include <stdexcept>
#include <string>

#include "common/archive.hpp"

namespace go2 {
namespace {

constexpr double kHandOverS = 0.2;
/// A controller that failed while it stood by must be sound for this long before it may drive.
constexpr double kDoubtS = 1;

void add_share(Joints& sum, const Joints& values, double share) {
  for (int j = 0; j < kMaxJoints; ++j) sum[j] += share * values[j];
}

void add_share(MotorCommand& sum, const MotorCommand& command, double share) {
  for (const auto field :
       {&MotorCommand::q, &MotorCommand::dq, &MotorCommand::torque, &MotorCommand::kp, &MotorCommand::kd})
    add_share(sum.*field, command.*field, share);
}

}  // namespace

Drivers::Drivers(Controllers controllers, const Seats& seats, int joints)
    : controllers_(std::move(controllers)), seats_(seats) {
  if (controllers_.size() > kMost) throw std::invalid_argument("there are more controllers than seats");
  for (const auto& [name, seat] : Names<Seat>::kAll)
    if (seats[seat] < Seats::kEmpty || seats[seat] >= std::ssize(controllers_))
      throw std::invalid_argument(std::string("there is no controller for the seat ") + name);
  for (const auto& controller : controllers_)
    if (controller->traits().joints != joints)
      throw std::invalid_argument("the controller is for a robot with another number of joints");
  doubted_until_s_.fill(-HUGE_VAL);
}

bool Drivers::fit(double now_s, Seat seat) const {
  return seats_[seat] != Seats::kEmpty && now_s >= doubted_until_s_[seats_[seat]];
}

bool Drivers::paired(size_t controller) const {
  return seats_.fallback > 0 && (controller == 0 || static_cast<int>(controller) == seats_.fallback);
}

double Drivers::share(size_t controller) const {
  if (!paired(controller)) return 1;
  return controller == 0 ? 1 - fallback_share_ : fallback_share_;
}

void Drivers::hand_to(uint32_t controller, const Joints& pose_rad) {
  driving_ = controller;
  fallback_share_ = controller == 0 ? 0 : 1;
  targets_rad_ = pose_rad;
  awaiting_ = false;
}

void Drivers::start(double now_s, const Joints& pose_rad, Seat seat) {
  hand_to(seats_[seat], pose_rad);
  for (size_t c = 0; c < controllers_.size(); ++c)
    if (runs(c)) controllers_[c]->start(now_s, pose_rad);
}

Trip Drivers::receive(double now_s, const Job* result) {
  const bool awaited = awaiting_ && result != nullptr && result->id == job_id_;
  if (awaited) awaiting_ = false;
  Trip worst = Trip::none;
  for (size_t c = 0; c < controllers_.size(); ++c) {
    if (!runs(c)) continue;
    const Trip trip = controllers_[c]->receive(now_s, awaited ? std::optional(result->tensors[c]) : std::nullopt);
    if (trip == Trip::none) continue;
    if (share(c) > 0) {
      worst = trip;
    } else {
      doubted_until_s_[c] = now_s + kDoubtS;
    }
  }
  return worst;
}

Drivers::Output Drivers::step(double now_s, const Situation& situation, Seat seat) {
  const auto next = static_cast<uint32_t>(seats_[seat]);
  if (!runs(next)) {
    hand_to(next, situation.state.q);
    for (size_t c = 0; c < controllers_.size(); ++c)
      if (runs(c)) controllers_[c]->start_in_stride(now_s, situation);
  }
  driving_ = next;
  fallback_share_ = std::clamp(fallback_share_ + (next == 0 ? -kStepS : kStepS) / kHandOverS, 0.0, 1.0);

  Output output;
  Joints upright_rad{};
  for (size_t c = 0; c < controllers_.size(); ++c) {
    if (!runs(c)) continue;
    const Controller::Output own = controllers_[c]->step(now_s, situation, share(c) < 1 ? &targets_rad_ : nullptr);
    if (share(c) > 0) {
      add_share(output.motors, own.motors, share(c));
      add_share(upright_rad, own.upright_rad != nullptr ? *own.upright_rad : own.motors.q, share(c));
    }
    if (own.question.empty()) continue;
    if (!output.job) output.job = Job{.id = ++job_id_};
    output.job->tensors[c] = own.question;
    awaiting_ = true;
  }
  targets_rad_ = upright_rad;
  return output;
}

uint32_t Drivers::late_results() const {
  uint32_t total = 0;
  // The fallback's results come with the walker's, so they would count twice.
  for (size_t c = 0; c < controllers_.size(); ++c)
    if (c == 0 || !paired(c)) total += controllers_[c]->late_results();
  return total;
}

void Drivers::each_state(Archive& visit) {
  for (const auto& controller : controllers_) controller->each_state(visit);
  visit(driving_, fallback_share_, targets_rad_, doubted_until_s_, job_id_, awaiting_);
  if (driving_ >= controllers_.size()) driving_ = 0;  // from a damaged snapshot
}

}  // namespace go2
