// A UDP endpoint on loopback that never blocks.
#pragma once

#include "transport/udp/datagram.hpp"

namespace go2 {

/// RTPS leaves offsets 2 to 9 of each domain's block of ports unused.
constexpr uint16_t controller_port(uint32_t domain) { return 7400 + 250 * domain + 4; }
constexpr uint16_t simulator_port(uint32_t domain) { return 7400 + 250 * domain + 5; }
constexpr uint16_t map_port(uint32_t domain) { return 7400 + 250 * domain + 6; }
constexpr uint16_t guardian_port(uint32_t domain) { return 7400 + 250 * domain + 7; }
constexpr uint16_t direct_link_port(uint32_t domain) { return 7400 + 250 * domain + 8; }

/// What the guardian and the motor link need of an endpoint, so that tests can stand in for it.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual void send(uint16_t port, const Message& message) = 0;
  /// The next good message, or null. It is valid until the next call.
  virtual const Message* receive(double now_s) = 0;
  virtual uint16_t sender_port() const = 0;
  virtual uint64_t sender_boot_id() const = 0;
};

class Endpoint final : public Channel {
 public:
  /// Port 0 takes any free one. Throws `std::system_error` if the port is in use.
  explicit Endpoint(uint16_t port);
  ~Endpoint() override;
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;

  void send(uint16_t port, const Message& message) override;
  /// To everyone who has subscribed lately.
  void publish(double now_s, const Message& message);
  /// Subscriptions are kept here, and not passed on.
  const Message* receive(double now_s) override;
  /// Returns once there may be a message to receive, or after `timeout_s`.
  void wait(double timeout_s) const;

  /// When the kernel took in the last datagram.
  double arrival_unix_s() const;
  uint16_t sender_port() const override { return sender_port_; }
  uint64_t sender_boot_id() const override { return filter_.sender(); }
  uint64_t boot_id() const { return boot_id_; }
  const DatagramCounts& counts() const { return filter_.counts(); }
  int descriptor() const { return socket_; }

 private:
  struct Subscriber {
    uint16_t port = 0;
    double expires_s = -HUGE_VAL;
  };
  void subscribe(double now_s);

  int socket_;
  uint64_t boot_id_, sequence_ = 0;
  uint16_t sender_port_ = 0;
  std::array<Subscriber, 16> subscribers_{};
  DatagramFilter filter_;
  Message message_;
  std::array<std::byte, kMaxDatagramBytes> buffer_{};
};

}  // namespace go2
