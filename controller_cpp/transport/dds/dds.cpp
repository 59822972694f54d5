#include "transport/dds/dds.hpp"

#include <map>
#include <mutex>

#include "common/shared_library.hpp"

namespace go2 {

struct Participant::Domain {
  Domain(const cyclone::Api& api, cyclone::Entity entity) : remove(api.dds_delete), entity(entity) {}
  ~Domain() { remove(entity); }

  decltype(cyclone::Api::dds_delete) remove;
  cyclone::Entity entity;
};

Participant::Participant(const DdsSettings& settings) {
  const SharedLibrary library(settings.library);
#define GO2_FIND(result, name, parameters) library.find("dds_" #name, api_.dds_##name);
  GO2_CYCLONE_FUNCTIONS(GO2_FIND)
#undef GO2_FIND
  static std::mutex guard;
  static std::map<uint32_t, std::weak_ptr<Domain>> domains;
  const std::scoped_lock lock(guard);
  domain_ = domains[settings.domain].lock();
  if (!domain_) {
    const cyclone::Entity entity = api_.dds_create_domain(settings.domain, settings.config_xml.c_str());
    domains[settings.domain] = domain_ = std::make_shared<Domain>(api_, checked(entity, "the domain"));
  }
  participant_ = checked(api_.dds_create_participant(settings.domain, nullptr, nullptr), "a participant");
}

Participant::~Participant() { api_.dds_delete(participant_); }

cyclone::Entity Participant::endpoint(decltype(cyclone::Api::dds_create_reader) create,
                                      const cyclone::TopicDescriptor& type, const std::string& topic,
                                      const Delivery& delivery) const {
  const cyclone::Entity handle =
      checked(api_.dds_create_topic(participant_, &type, topic.c_str(), nullptr, nullptr), topic);
  const std::unique_ptr<cyclone::Qos, void (*)(cyclone::Qos*)> qos(api_.dds_create_qos(), api_.dds_delete_qos);
  api_.dds_qset_history(qos.get(), cyclone::kKeepLast, delivery.depth);
  api_.dds_qset_ignorelocal(qos.get(), cyclone::kIgnoreOwnParticipant);
  if (delivery.reliable) api_.dds_qset_reliability(qos.get(), cyclone::kReliable, 0);
  return checked(create(participant_, handle, qos.get(), nullptr), topic);
}

cyclone::Entity Participant::checked(cyclone::Entity entity, const std::string& what) const {
  if (entity < 0) throw std::runtime_error("Cyclone DDS could not create " + what + ": " + api_.dds_strretcode(entity));
  return entity;
}

}  // namespace go2
