// Typed readers and writers on one DDS domain. Unless told otherwise they have DDS's default QoS, as
// SDK2 does: a reliable writer, a best-effort reader, and only the newest sample kept.
#pragma once

#include <memory>
#include <string>

#include "transport/dds/cyclone_abi.hpp"
#include "transport/dds/unitree_go.hpp"

namespace go2 {

struct DdsSettings {
  std::string library;  ///< The path of libddsc.
  uint32_t domain = 1;
  std::string config_xml;
};

struct Delivery {
  int depth = 1;
  bool reliable = false;  ///< For a reader.
};

/// Its readers never hear its own writers. Those of one process share a domain, with the first one's configuration.
class Participant {
 public:
  explicit Participant(const DdsSettings& settings);
  ~Participant();
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;

  template <class Message>
  class Reader {
   public:
    Reader(Participant& owner, const std::string& topic, const Delivery& delivery = {})
        : api_(owner.api_),
          participant_(owner.participant_),
          entity_(owner.endpoint(api_.dds_create_reader, descriptor<Message>(), topic, delivery)) {}
    ~Reader() {
      api_.dds_delete(entity_);
      api_.dds_sample_free(&sample_, &descriptor<Message>(), cyclone::kFreeContents);
    }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    /// The oldest sample that is kept, or null. It is valid until the next call.
    const Message* take() {
      void* buffer = &sample_;
      while (api_.dds_take(entity_, &buffer, &info_, 1, 1) == 1)
        if (info_.valid_data) return &sample_;
      return nullptr;
    }
    /// False if there is still nothing to take after `timeout_s`.
    bool wait(double timeout_s) {
      if (waitset_ == 0) {
        waitset_ = api_.dds_create_waitset(participant_);
        api_.dds_waitset_attach(waitset_, api_.dds_create_readcondition(entity_, cyclone::kAnyState), 0);
      }
      return api_.dds_waitset_wait(waitset_, nullptr, 0, static_cast<int64_t>(timeout_s * 1e9)) > 0;
    }
    /// Tells the writers of the samples apart.
    uint64_t writer() const { return info_.publication_handle; }

   private:
    const cyclone::Api& api_;
    cyclone::Entity participant_, entity_, waitset_ = 0;
    Message sample_{};
    cyclone::SampleInfo info_{};
  };

  template <class Message>
  class Writer {
   public:
    Writer(Participant& owner, const std::string& topic, const Delivery& delivery = {})
        : api_(owner.api_), entity_(owner.endpoint(api_.dds_create_writer, descriptor<Message>(), topic, delivery)) {}

    bool write(const Message& message) const { return api_.dds_write(entity_, &message) == 0; }
    bool has_readers() const { return api_.dds_get_matched_subscriptions(entity_, nullptr, 0) != 0; }

   private:
    const cyclone::Api& api_;
    cyclone::Entity entity_;
  };

 private:
  struct Domain;

  template <class Message>
  static const cyclone::TopicDescriptor& descriptor() {
    using Table = sdk2::TypeTable<Message>;
    static constexpr cyclone::TopicDescriptor kDescriptor{
        sizeof(Message), alignof(Message),     Table::kFlags, 0, Table::kName,
        nullptr,         Table::kInstructions, Table::kOps,   ""};
    return kDescriptor;
  }

  cyclone::Entity endpoint(decltype(cyclone::Api::dds_create_reader) create, const cyclone::TopicDescriptor& type,
                           const std::string& topic, const Delivery& delivery) const;
  cyclone::Entity checked(cyclone::Entity entity, const std::string& what) const;

  cyclone::Api api_;
  std::shared_ptr<Domain> domain_;
  cyclone::Entity participant_ = 0;
};

}  // namespace go2
