#include "recording/step_log.hpp"

#include <stdexcept>

#include "common/wire.hpp"

namespace go2 {
namespace {

constexpr size_t kMaxListLength = 255;
constexpr uint8_t kHasState = 1, kHasPosture = 2, kHasPolicy = 4;
constexpr size_t kMaxStepBytes = sizeof(StoredStep) + kMaxListLength * (sizeof(VelocityCommand) + sizeof(Request));

/// Before each step in the ring. Then come the note's three parts, and then what is stored of the step.
struct Entry {
  double time_s;
  size_t statuses, observed, answered, stored_bytes;
  bool has_snapshot;
  uint8_t policy, answering_policy;
};
static_assert(std::is_trivially_copyable_v<Status>);

template <class T>
void put_optional(const T* value, wire::Writer& writer, int joints) {
  writer(value != nullptr);
  if (value != nullptr) wire::walk(*value, writer, joints);
}

template <class T>
void put_list(std::span<const T> values, wire::Writer& writer) {
  writer(static_cast<uint8_t>(values.size()));
  wire::walk(values, writer);
}

template <class T>
void get_optional(std::optional<T>& value, wire::Reader& reader, int joints) {
  bool present = false;
  reader(present);
  value.reset();
  if (present) wire::walk(value.emplace(), reader, joints);
}

template <class T>
void get_list(std::vector<T>& values, wire::Reader& reader) {
  uint8_t count = 0;
  reader(count);
  values.resize(count);
  wire::walk(values, reader);
}

}  // namespace

void StoredStep::read(std::span<const std::byte>& bytes, int joints) {
  wire::Reader reader{bytes};
  uint32_t snapshot_size = 0;
  reader(snapshot_size);
  reader.ok = reader.ok && snapshot_size <= reader.rest.size();
  snapshot = reader.rest.first(reader.ok ? snapshot_size : 0);
  reader.rest = reader.rest.subspan(snapshot.size());
  reader(now_s);
  uint8_t parts = 0;
  reader(parts);
  reader.ok = reader.ok && parts <= (kHasState | kHasPosture | kHasPolicy);
  posture.reset();
  policy.reset();
  state.reset();
  if ((parts & kHasPosture) != 0) wire::walk(posture.emplace(), reader);
  if ((parts & kHasPolicy) != 0) reader(policy.emplace());
  if ((parts & kHasState) != 0) wire::walk(state.emplace(), reader, joints);
  get_optional(grid, reader, joints);
  reader(result_id);
  get_list(velocities, reader);
  get_list(requests, reader);
  reader(ownership);
  wire::walk(motors, reader, joints);
  reader(mode);
  reader(trip);
  if (!reader.ok || !std::isfinite(now_s)) throw std::invalid_argument("a step is damaged");
  bytes = reader.rest;
}

StepLog::StepLog(int joints, size_t capacity_bytes, double snapshot_period_s)
    : joints_(joints), snapshot_period_s_(snapshot_period_s), ring_(capacity_bytes), scratch_(kMaxStepBytes) {}

void StepLog::put(size_t& at, std::span<const std::byte> bytes) {
  const size_t start = at % ring_.size();
  const size_t before_end = std::min(bytes.size(), ring_.size() - start);
  std::ranges::copy(bytes.first(before_end), ring_.data() + start);
  std::ranges::copy(bytes.subspan(before_end), ring_.data());
  at += bytes.size();
}

void StepLog::get(size_t& at, std::span<std::byte> bytes) const {
  const size_t start = at % ring_.size();
  const size_t before_end = std::min(bytes.size(), ring_.size() - start);
  std::copy_n(ring_.data() + start, before_end, bytes.data());
  std::copy_n(ring_.data(), bytes.size() - before_end, bytes.data() + before_end);
  at += bytes.size();
}

void StepLog::add(double now_s, const Inputs& inputs, const Outputs& outputs, std::span<const std::byte> snapshot) {
  broken_ =
      (broken_ && snapshot.empty()) || std::max(inputs.velocities.size(), inputs.requests.size()) > kMaxListLength;
  if (broken_) {
    overflowed_ = true;
    return;
  }
  wire::Writer writer{scratch_};
  writer(now_s);
  writer(static_cast<uint8_t>((inputs.state != nullptr ? kHasState : 0) |
                              (inputs.posture != nullptr ? kHasPosture : 0) | (inputs.policy ? kHasPolicy : 0)));
  if (inputs.posture != nullptr) wire::walk(*inputs.posture, writer);
  if (inputs.policy) writer(*inputs.policy);
  if (inputs.state != nullptr) wire::walk(*inputs.state, writer, joints_);
  put_optional(inputs.grid, writer, joints_);
  writer(inputs.result != nullptr ? inputs.result->id : uint64_t{0});
  put_list(inputs.velocities, writer);
  put_list(inputs.requests, writer);
  writer(inputs.ownership);
  wire::walk(outputs.motors, writer, joints_);
  writer(outputs.status.mode);
  writer(outputs.status.trip);

  const auto step = std::span(scratch_).first(scratch_.size() - writer.rest.size());
  const bool status_due = !snapshot.empty() || now_s + kTimeSlackS >= status_time_s_ + kStatusPeriodS;
  const bool answered = inputs.result != nullptr && inputs.result->id == asked_id_;
  const std::span status(&outputs.status, status_due ? 1 : 0);
  const auto observation = outputs.job ? outputs.job->tensors[0] : std::span<const float>();
  const auto action = answered ? inputs.result->tensors[0] : std::span<const float>();
  if (outputs.job) asked_id_ = outputs.job->id;
  const auto snapshot_size = static_cast<uint32_t>(snapshot.size());
  const size_t stored_bytes = sizeof snapshot_size + snapshot.size() + step.size();
  const Entry entry{.time_s = now_s,
                    .statuses = status.size(),
                    .observed = observation.size(),
                    .answered = action.size(),
                    .stored_bytes = stored_bytes,
                    .has_snapshot = !snapshot.empty(),
                    .policy = outputs.status.policy,
                    .answering_policy = answered ? inputs.result->policy : uint8_t{0}};
  const std::initializer_list<std::span<const std::byte>> parts{std::as_bytes(std::span(&entry, 1)),
                                                                std::as_bytes(status),
                                                                std::as_bytes(observation),
                                                                std::as_bytes(action),
                                                                std::as_bytes(std::span(&snapshot_size, 1)),
                                                                snapshot,
                                                                step};
  size_t at = written_, end = at;
  for (const auto part : parts) end += part.size();
  if (end - read_ > ring_.size()) {
    overflowed_ = broken_ = true;
    return;
  }
  for (const auto part : parts) put(at, part);
  if (status_due) status_time_s_ = now_s;
  written_ = at;
}

std::vector<std::byte> StepLog::drain(std::vector<Note>* notes) {
  std::vector<std::byte> bytes;
  for (const size_t end = written_; read_ < end;) {
    size_t at = read_;
    Entry entry{};
    get(at, std::as_writable_bytes(std::span(&entry, 1)));
    if (entry.has_snapshot && !bytes.empty()) break;
    Note note{
        entry.time_s, std::nullopt,          std::vector<float>(entry.observed), std::vector<float>(entry.answered),
        entry.policy, entry.answering_policy};
    if (entry.statuses > 0) get(at, std::as_writable_bytes(std::span(&note.status.emplace(), 1)));
    get(at, std::as_writable_bytes(std::span(note.observation)));
    get(at, std::as_writable_bytes(std::span(note.action)));
    if (notes != nullptr && entry.statuses + entry.observed + entry.answered > 0) notes->push_back(std::move(note));
    bytes.resize(bytes.size() + entry.stored_bytes);
    get(at, std::span(bytes).last(entry.stored_bytes));
    read_ = at;
  }
  return bytes;
}

}  // namespace go2
