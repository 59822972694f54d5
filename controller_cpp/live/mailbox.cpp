#include "live/mailbox.hpp"

namespace go2 {
namespace {

constexpr size_t kMaxMessagesPerStep = 64;

}  // namespace

Mailbox::Mailbox(uint16_t port) : endpoint_(port) {
  velocities_.reserve(kMaxMessagesPerStep);
  requests_.reserve(Outputs::kMaxRequests);
  waiting_.reserve(Outputs::kMaxRequests);
}

void Mailbox::take(const ModeRequest& request) {
  const Asker asker{endpoint_.sender_boot_id(), endpoint_.sender_port(), {request.id}};
  const auto same = [&](const Asker& other) { return other.boot_id == asker.boot_id && other.answer.id == request.id; };
  if (const auto* earlier = std::ranges::find_if(answered_, same); earlier != answered_.end()) {
    endpoint_.send(asker.port, earlier->answer);
  } else if (std::ranges::none_of(waiting_, same)) {
    waiting_.push_back(asker);
    requests_.push_back(request.request);
  }
}

void Mailbox::take(const VelocityCommand& velocity) {
  velocities_.push_back(velocity);
  if (velocity.twist != last_twist_) command_arrived_unix_s_ = endpoint_.arrival_unix_s();
  last_twist_ = velocity.twist;
}

Inputs Mailbox::collect(double host_s, std::optional<Request> own) {
  velocities_.clear();
  requests_.clear();
  waiting_.clear();
  const Grid* grid = nullptr;
  const Posture* posture = nullptr;
  for (size_t i = 0; i < kMaxMessagesPerStep && requests_.size() + 1 < Outputs::kMaxRequests; ++i) {
    const Message* message = endpoint_.receive(host_s);
    if (message == nullptr) break;
    if (const auto* velocity = std::get_if<VelocityCommand>(message)) take(*velocity);
    if (const auto* request = std::get_if<ModeRequest>(message)) take(*request);
    if (const auto* asked = std::get_if<Posture>(message)) posture = &(posture_ = *asked);
    if (const auto* map = std::get_if<MapUpdate>(message); map != nullptr && map->odometry_frame == odometry_frame()) {
      grid_ = map->grid;
      grid = &grid_;
    }
  }
  if (own) requests_.push_back(*own);
  return {.grid = grid, .velocities = velocities_, .requests = requests_, .posture = posture};
}

void Mailbox::answer(const Outputs& outputs) {
  for (size_t i = 0; i < waiting_.size(); ++i) {
    waiting_[i].answer.verdict = outputs.verdicts[i];
    if (requests_[i] == Request::reset_odometry && outputs.verdicts[i] == Verdict::accepted) ++odometry_resets_;
    endpoint_.send(waiting_[i].port, waiting_[i].answer);
    answered_[answers_++ % answered_.size()] = waiting_[i];
  }
}

}  // namespace go2
