#include "transport/dds/checksum.hpp"

namespace go2::sdk2 {
namespace {

/// Table b holds the remainder of each value in byte b of a word.
constexpr auto kCrcTables = [] {
  std::array<std::array<uint32_t, 256>, 4> tables{};
  for (uint32_t byte = 0; byte < 4; ++byte) {
    for (uint32_t value = 0; value < 256; ++value) {
      uint32_t remainder = value << (8 * byte);
      for (int bit = 0; bit < 32; ++bit) remainder = (remainder << 1U) ^ ((remainder >> 31U) * 0x04C11DB7U);
      tables[byte][value] = remainder;
    }
  }
  return tables;
}();

}  // namespace

uint32_t crc(std::span<const uint32_t> words) {
  uint32_t remainder = 0xFFFFFFFF;
  for (const uint32_t word : words) {
    const uint32_t x = remainder ^ word;
    remainder = kCrcTables[0][x & 0xFFU] ^ kCrcTables[1][x >> 8U & 0xFFU] ^ kCrcTables[2][x >> 16U & 0xFFU] ^
                kCrcTables[3][x >> 24U];
  }
  return remainder;
}

}  // namespace go2::sdk2
