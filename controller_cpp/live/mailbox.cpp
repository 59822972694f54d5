#include "live/mailbox.hpp"

namespace go2 {
namespace {

constexpr size_t kMaxMessagesPerStep = 64;
/// The rest are for the loop's own request, the heartbeat's halt and the button's stop.
constexpr size_t kMaxAsked = Outputs::kMaxRequests - 3;

}  // namespace

Mailbox::Mailbox(uint16_t port, double heartbeat_timeout_s) : endpoint_(port), heartbeat_(heartbeat_timeout_s) {
  velocities_.reserve(kMaxMessagesPerStep);
  requests_.reserve(Outputs::kMaxRequests);
  waiting_.reserve(Outputs::kMaxRequests);
}

bool Mailbox::answered_again(const Asker& asker) {
  const auto* earlier = std::ranges::find(answered_, asker);
  if (earlier == answered_.end()) return false;
  endpoint_.send(asker.port, earlier->answer);
  return true;
}

void Mailbox::reply(Asker asker, Verdict verdict) {
  asker.answer.verdict = verdict;
  endpoint_.send(asker.port, asker.answer);
  answered_[answers_++ % answered_.size()] = asker;
}

void Mailbox::take(const ModeRequest& request) {
  const Asker from = asker(request.id);
  if (answered_again(from) || std::ranges::count(waiting_, from) > 0) return;
  waiting_.push_back(from);
  requests_.push_back(request.request);
}

/// A step takes one. Any other is sent again, since it gets no answer.
void Mailbox::take(const PolicyRequest& request) {
  const Asker from = asker(request.id);
  if (answered_again(from) || policy_) return;
  chooser_ = from;
  policy_ = request.place;
}

void Mailbox::take(const VelocityCommand& velocity) {
  if (heartbeat_.missing() && !is_a_person(velocity.source)) return;
  velocities_.push_back(velocity);
  if (velocity.twist != last_twist_) command_arrived_unix_s_ = endpoint_.arrival_unix_s();
  last_twist_ = velocity.twist;
}

Inputs Mailbox::collect(double now_s, double host_s, std::optional<Request> own) {
  velocities_.clear();
  requests_.clear();
  waiting_.clear();
  policy_.reset();
  const Grid* grid = nullptr;
  const Posture* posture = nullptr;
  for (size_t i = 0; i < kMaxMessagesPerStep && requests_.size() < kMaxAsked; ++i) {
    const Message* message = endpoint_.receive(host_s);
    if (message == nullptr) break;
    if (const auto* velocity = std::get_if<VelocityCommand>(message)) take(*velocity);
    if (const auto* request = std::get_if<ModeRequest>(message)) take(*request);
    if (const auto* request = std::get_if<PolicyRequest>(message)) take(*request);
    if (const auto* button = std::get_if<StopButton>(message)) stop_.hear(host_s, button->pressed);
    if (std::holds_alternative<OperatorHeartbeat>(*message)) heartbeat_.hear(now_s);
    if (const auto* asked = std::get_if<Posture>(message)) posture = &(posture_ = *asked);
    if (const auto* map = std::get_if<MapUpdate>(message); map != nullptr && map->odometry_frame == odometry_frame()) {
      grid_ = map->grid;
      grid = &grid_;
    }
  }
  if (own) requests_.push_back(*own);
  if (heartbeat_.just_lost(now_s)) requests_.push_back(Request::halt);
  stop_held_ = stop_.held(host_s);
  if (stop_held_) requests_.push_back(Request::emergency_stop);
  return {.grid = grid, .velocities = velocities_, .requests = requests_, .posture = posture, .policy = policy_};
}

void Mailbox::answer(const Outputs& outputs) {
  for (size_t i = 0; i < waiting_.size(); ++i) {
    if (requests_[i] == Request::reset_odometry && outputs.verdicts[i] == Verdict::accepted) ++odometry_resets_;
    reply(waiting_[i], outputs.verdicts[i]);
  }
  if (policy_) reply(chooser_, outputs.policy_verdict);
}

}  // namespace go2
