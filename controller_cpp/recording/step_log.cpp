#include "recording/step_log.hpp"

#include <stdexcept>

#include "transport/wire.hpp"

namespace go2 {
namespace {

constexpr size_t kMaxListLength = 255;
constexpr size_t kMaxStepBytes = sizeof(StoredStep) + kMaxListLength * (sizeof(VelocityCommand) + sizeof(Request));

template <class T>
void put_optional(const T* value, wire::Writer& writer) {
  writer(value != nullptr);
  if (value != nullptr) wire::walk(*value, writer);
}

template <class T>
void put_list(std::span<const T> values, wire::Writer& writer) {
  writer(static_cast<uint8_t>(values.size()));
  wire::walk(values, writer);
}

template <class T>
void get_optional(std::optional<T>& value, wire::Reader& reader) {
  bool present = false;
  reader(present);
  value.reset();
  if (present) wire::walk(value.emplace(), reader);
}

template <class T>
void get_list(std::vector<T>& values, wire::Reader& reader) {
  uint8_t count = 0;
  reader(count);
  values.resize(count);
  wire::walk(values, reader);
}

}  // namespace

void StoredStep::read(std::span<const std::byte>& bytes) {
  wire::Reader reader{bytes};
  reader(now_s);
  get_optional(state, reader);
  get_optional(grid, reader);
  reader(result_id);
  get_list(velocities, reader);
  get_list(requests, reader);
  wire::walk(motors, reader);
  reader(mode);
  reader(trip);
  if (!reader.ok || !std::isfinite(now_s)) throw std::invalid_argument("a step is damaged");
  bytes = reader.rest;
}

StepLog::StepLog(size_t capacity_bytes) : ring_(capacity_bytes), scratch_(kMaxStepBytes) {}

void StepLog::add(double now_s, const Inputs& inputs, const Outputs& outputs) {
  if (std::max(inputs.velocities.size(), inputs.requests.size()) > kMaxListLength) overflowed_ = true;
  if (overflowed_) return;
  wire::Writer writer{scratch_};
  writer(now_s);
  put_optional(inputs.state, writer);
  put_optional(inputs.grid, writer);
  writer(inputs.result != nullptr ? inputs.result->id : uint64_t{0});
  put_list(inputs.velocities, writer);
  put_list(inputs.requests, writer);
  wire::walk(outputs.motors, writer);
  writer(outputs.status.mode);
  writer(outputs.status.trip);

  const size_t size = scratch_.size() - writer.rest.size();
  if (written_ + size - read_ > ring_.size()) {
    overflowed_ = true;
    return;
  }
  const size_t start = written_ % ring_.size();
  const size_t before_end = std::min(size, ring_.size() - start);
  std::memcpy(ring_.data() + start, scratch_.data(), before_end);
  std::memcpy(ring_.data(), scratch_.data() + before_end, size - before_end);
  written_ += size;
}

std::vector<std::byte> StepLog::drain() {
  std::vector<std::byte> bytes(written_ - read_);
  if (bytes.empty()) return bytes;
  const size_t start = read_ % ring_.size();
  const size_t before_end = std::min(bytes.size(), ring_.size() - start);
  std::memcpy(bytes.data(), ring_.data() + start, before_end);
  std::memcpy(bytes.data() + before_end, ring_.data(), bytes.size() - before_end);
  read_ += bytes.size();
  return bytes;
}

}  // namespace go2
