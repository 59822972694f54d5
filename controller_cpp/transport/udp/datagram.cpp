#include "transport/udp/datagram.hpp"

#include "common/wire.hpp"

namespace go2 {

GO2_FIELDS(DatagramHeader, magic, version, kind, boot_id, sequence);

namespace {

using wire::Reader;
using wire::walk;
using wire::Writer;

static_assert(sizeof(DatagramHeader) + sizeof(Message) <= kMaxDatagramBytes);

template <size_t kKind = 0>
bool read_message(size_t kind, Reader& reader, Message& message) {
  if constexpr (kKind < std::variant_size_v<Message>) {
    if (kind != kKind) return read_message<kKind + 1>(kind, reader, message);
    auto& body = message.emplace<kKind>();
    walk(body, reader);
    if constexpr (requires { body.valid(); }) reader.ok = reader.ok && body.valid();
    return reader.ok && reader.rest.empty();
  }
  return false;
}

bool drop(uint32_t& count) {
  ++count;
  return false;
}

}  // namespace

std::span<const std::byte> encode_datagram(uint64_t boot_id, uint64_t sequence, const Message& message,
                                           std::span<std::byte, kMaxDatagramBytes> buffer) {
  Writer writer{buffer};
  const DatagramHeader header{.kind = static_cast<uint16_t>(message.index()), .boot_id = boot_id, .sequence = sequence};
  walk(header, writer);
  std::visit([&](const auto& body) { walk(body, writer); }, message);
  return buffer.first(buffer.size() - writer.rest.size());
}

bool DatagramFilter::accept(std::span<const std::byte> bytes, Message& message) {
  Reader reader{bytes};
  DatagramHeader header;
  walk(header, reader);
  if (!reader.ok) return drop(counts_.malformed);
  if (header.magic != DatagramHeader::kMagic || header.version != DatagramHeader::kVersion)
    return drop(counts_.foreign);
  if (!read_message(header.kind, reader, message)) return drop(counts_.malformed);

  auto* known =
      std::ranges::find_if(senders_, [&](const Sender& s) { return s.heard_at != 0 && s.boot_id == header.boot_id; });
  if (known == senders_.end()) {
    known = std::ranges::min_element(senders_, {}, &Sender::heard_at);
  } else if (header.sequence <= known->sequence) {
    return drop(header.sequence == known->sequence ? counts_.repeated : counts_.out_of_order);
  }
  *known = {header.boot_id, header.sequence, ++counts_.accepted};
  sender_ = header.boot_id;
  return true;
}

}  // namespace go2
