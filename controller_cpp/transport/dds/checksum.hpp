// SDK2's checksum, which is over a message's C struct without its last word, with the padding taken as zero.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>

namespace go2::sdk2 {

uint32_t crc(std::span<const uint32_t> words);

/// A message's bytes. GCC's `__builtin_clear_padding` is no help here: version 12 clears the wrong ones.
template <class Message>
class Image {
 public:
  explicit Image(const Message& message) : start_(reinterpret_cast<const char*>(&message)) {
    std::memcpy(words_.data(), &message, sizeof words_);
  }

  /// Zeroes what follows each of the message's `fields` in its word.
  template <class... Field>
  void clear_padding_after(const Field&... fields) {
    for (const ptrdiff_t end : {reinterpret_cast<const char*>(&fields + 1) - start_...})
      words_[end / 4] &= (1U << (end % 4 * 8U)) - 1;
  }
  std::span<const uint32_t> words() const { return words_; }

 private:
  const char* start_;
  std::array<uint32_t, sizeof(Message) / 4 - 1> words_;
};

}  // namespace go2::sdk2
