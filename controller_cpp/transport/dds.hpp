// Typed readers and writers on one DDS domain, with DDS's default QoS, as SDK2 has it: a reliable
// writer, a best-effort reader, and only the newest sample kept.
#pragma once

#include <string>

#include "transport/cyclone_abi.hpp"
#include "transport/unitree_go.hpp"

namespace go2 {

struct DdsSettings {
  std::string library;  ///< The path of libddsc.
  uint32_t domain = 1;
  std::string config_xml;
};

/// Owns its readers and writers. A process can have one for each domain.
class Participant {
 public:
  explicit Participant(const DdsSettings& settings);
  ~Participant();
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;

  template <class Message>
  class Reader {
   public:
    Reader(Participant& owner, const char* topic)
        : api_(owner.api_), entity_(owner.endpoint(api_.dds_create_reader, descriptor<Message>(), topic)) {}

    /// The newest sample, if one came since the last call.
    const Message* take() {
      void* buffer = &sample_;
      cyclone::SampleInfo info{};
      return api_.dds_take(entity_, &buffer, &info, 1, 1) == 1 && info.valid_data ? &sample_ : nullptr;
    }

   private:
    const cyclone::Api& api_;
    cyclone::Entity entity_;
    Message sample_{};
  };

  template <class Message>
  class Writer {
   public:
    Writer(Participant& owner, const char* topic)
        : api_(owner.api_), entity_(owner.endpoint(api_.dds_create_writer, descriptor<Message>(), topic)) {}

    bool write(const Message& message) const { return api_.dds_write(entity_, &message) == 0; }

   private:
    const cyclone::Api& api_;
    cyclone::Entity entity_;
  };

 private:
  template <class Message>
  static const cyclone::TopicDescriptor& descriptor() {
    using Table = sdk2::TypeTable<Message>;
    static constexpr cyclone::TopicDescriptor kDescriptor{
        sizeof(Message), alignof(Message),     Table::kFlags, 0, Table::kName,
        nullptr,         Table::kInstructions, Table::kOps,   ""};
    return kDescriptor;
  }

  cyclone::Entity endpoint(decltype(cyclone::Api::dds_create_reader) create, const cyclone::TopicDescriptor& type,
                           const char* topic) const;
  cyclone::Entity checked(cyclone::Entity entity, const std::string& what) const;

  cyclone::Api api_;
  cyclone::Entity domain_ = 0, participant_ = 0;
};

}  // namespace go2
