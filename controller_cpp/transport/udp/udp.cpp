#include "transport/udp/udp.hpp"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <random>
#include <system_error>

namespace go2 {
namespace {

constexpr double kSubscriptionS = 3;
/// Bounds the time that a flood of rubbish can take from one call.
constexpr int kMaxDropsPerCall = 32;

sockaddr_in loopback(uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

uint64_t draw_boot_id() {
  std::random_device entropy;
  return uint64_t{entropy()} << 32U | entropy();
}

}  // namespace

Endpoint::Endpoint(uint16_t port)
    : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)), boot_id_(draw_boot_id()) {
  const sockaddr_in address = loopback(port);
  if (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    const int error = errno;
    close(socket_);
    throw std::system_error(error, std::generic_category(), "UDP port " + std::to_string(port));
  }
}

Endpoint::~Endpoint() { close(socket_); }

void Endpoint::send(uint16_t port, const Message& message) {
  const auto bytes = encode_datagram(boot_id_, ++sequence_, message, buffer_);
  const sockaddr_in address = loopback(port);
  // A lost datagram is an ordinary event to every receiver.
  sendto(socket_, bytes.data(), bytes.size(), 0, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

void Endpoint::publish(double now_s, const Message& message) {
  for (const Subscriber& subscriber : subscribers_)
    if (now_s < subscriber.expires_s) send(subscriber.port, message);
}

void Endpoint::wait(double timeout_s) const {
  pollfd readable{.fd = socket_, .events = POLLIN};
  poll(&readable, 1, static_cast<int>(std::ceil(timeout_s * 1e3)));
}

double Endpoint::arrival_unix_s() const {
  timespec stamp{};
  ioctl(socket_, SIOCGSTAMPNS, &stamp);
  return static_cast<double>(stamp.tv_sec) + static_cast<double>(stamp.tv_nsec) * 1e-9;
}

void Endpoint::subscribe(double now_s) {
  auto* slot = std::ranges::find(subscribers_, sender_port_, &Subscriber::port);
  if (slot == subscribers_.end()) slot = std::ranges::min_element(subscribers_, {}, &Subscriber::expires_s);
  *slot = {sender_port_, now_s + kSubscriptionS};
}

const Message* Endpoint::receive(double now_s) {
  for (int attempt = 0; attempt < kMaxDropsPerCall; ++attempt) {
    sockaddr_in from{};
    socklen_t length = sizeof from;
    const ssize_t size =
        recvfrom(socket_, buffer_.data(), buffer_.size(), 0, reinterpret_cast<sockaddr*>(&from), &length);
    if (size < 0) break;
    if (!filter_.accept(std::span(buffer_).first(size), message_)) continue;
    sender_port_ = ntohs(from.sin_port);
    if (!std::holds_alternative<Subscribe>(message_)) return &message_;
    subscribe(now_s);
  }
  return nullptr;
}

}  // namespace go2
