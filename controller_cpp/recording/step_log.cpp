#include "recording/step_log.hpp"

#include <stdexcept>

#include "common/wire.hpp"

namespace go2 {
namespace {

constexpr size_t kMaxListLength = 255;
constexpr size_t kMaxStepBytes = sizeof(StoredStep) + kMaxListLength * (sizeof(VelocityCommand) + sizeof(Request));

/// Before each step in the ring. What is stored of a step begins with the second.
struct Sizes {
  uint32_t stored, snapshot;
};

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
  uint32_t snapshot_size = 0;
  reader(snapshot_size);
  reader.ok = reader.ok && snapshot_size <= reader.rest.size();
  snapshot = reader.rest.first(reader.ok ? snapshot_size : 0);
  reader.rest = reader.rest.subspan(snapshot.size());
  reader(now_s);
  get_optional(state, reader);
  get_optional(grid, reader);
  reader(result_id);
  get_list(velocities, reader);
  get_list(requests, reader);
  reader(ownership);
  wire::walk(motors, reader);
  reader(mode);
  reader(trip);
  if (!reader.ok || !std::isfinite(now_s)) throw std::invalid_argument("a step is damaged");
  bytes = reader.rest;
}

StepLog::StepLog(size_t capacity_bytes, double snapshot_period_s)
    : snapshot_period_s_(snapshot_period_s), ring_(capacity_bytes), scratch_(kMaxStepBytes) {}

void StepLog::put(size_t& at, std::span<const std::byte> bytes) {
  const size_t start = at % ring_.size();
  const size_t before_end = std::min(bytes.size(), ring_.size() - start);
  std::ranges::copy(bytes.first(before_end), ring_.data() + start);
  std::ranges::copy(bytes.subspan(before_end), ring_.data());
  at += bytes.size();
}

void StepLog::get(size_t at, std::span<std::byte> bytes) const {
  const size_t start = at % ring_.size();
  const size_t before_end = std::min(bytes.size(), ring_.size() - start);
  std::copy_n(ring_.data() + start, before_end, bytes.data());
  std::copy_n(ring_.data(), bytes.size() - before_end, bytes.data() + before_end);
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
  put_optional(inputs.state, writer);
  put_optional(inputs.grid, writer);
  writer(inputs.result != nullptr ? inputs.result->id : uint64_t{0});
  put_list(inputs.velocities, writer);
  put_list(inputs.requests, writer);
  writer(inputs.ownership);
  wire::walk(outputs.motors, writer);
  writer(outputs.status.mode);
  writer(outputs.status.trip);

  const auto step = std::span(scratch_).first(scratch_.size() - writer.rest.size());
  const Sizes sizes{static_cast<uint32_t>(sizeof(uint32_t) + snapshot.size() + step.size()),
                    static_cast<uint32_t>(snapshot.size())};
  size_t at = written_;
  if (at + sizeof(uint32_t) + sizes.stored - read_ > ring_.size()) {
    overflowed_ = broken_ = true;
    return;
  }
  put(at, std::as_bytes(std::span(&sizes, 1)));
  put(at, snapshot);
  put(at, step);
  written_ = at;
}

std::vector<std::byte> StepLog::drain() {
  std::vector<std::byte> bytes;
  for (const size_t end = written_; read_ < end;) {
    Sizes sizes{};
    get(read_, std::as_writable_bytes(std::span(&sizes, 1)));
    if (sizes.snapshot > 0 && !bytes.empty()) break;
    bytes.resize(bytes.size() + sizes.stored);
    get(read_ + sizeof(uint32_t), std::span(bytes).last(sizes.stored));
    read_ += sizeof(uint32_t) + sizes.stored;
  }
  return bytes;
}

}  // namespace go2
