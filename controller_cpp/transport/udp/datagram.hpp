// A datagram is a header and one message, as little-endian fields without padding.
#pragma once

#include <span>

#include "transport/udp/messages.hpp"

namespace go2 {

inline constexpr size_t kMaxDatagramBytes = 37 * size_t{1024};

struct DatagramHeader {
  static constexpr uint32_t kMagic = 0x44324F47;  // "GO2D"
  static constexpr uint16_t kVersion = 1;

  uint32_t magic = kMagic;
  uint16_t version = kVersion;
  uint16_t kind = 0;
  uint64_t boot_id = 0;  ///< Drawn when the sender starts, so that its sequence can begin again.
  uint64_t sequence = 0;
};

/// Returns the part of `buffer` that was filled.
std::span<const std::byte> encode_datagram(uint64_t boot_id, uint64_t sequence, const Message& message,
                                           std::span<std::byte, kMaxDatagramBytes> buffer);

/// Decodes what arrives, and counts and drops whatever is damaged, foreign, or older than the sender's last.
class DatagramFilter {
 public:
  /// True if `message` now holds a datagram from `sender()`.
  bool accept(std::span<const std::byte> bytes, Message& message);
  uint64_t sender() const { return sender_; }
  const DatagramCounts& counts() const { return counts_; }

 private:
  struct Sender {
    uint64_t boot_id = 0, sequence = 0;
    uint32_t heard_at = 0;  ///< In accepted datagrams; zero for a free slot.
  };
  std::array<Sender, 32> senders_{};
  uint64_t sender_ = 0;
  DatagramCounts counts_;
};

}  // namespace go2
