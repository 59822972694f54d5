#include "transport/dds.hpp"

#include "transport/shared_library.hpp"

namespace go2 {

Participant::Participant(const DdsSettings& settings) {
  const SharedLibrary library(settings.library);
#define GO2_FIND(result, name, parameters) library.find("dds_" #name, api_.dds_##name);
  GO2_CYCLONE_FUNCTIONS(GO2_FIND)
#undef GO2_FIND
  domain_ = checked(api_.dds_create_domain(settings.domain, settings.config_xml.c_str()), "the domain");
  participant_ = api_.dds_create_participant(settings.domain, nullptr, nullptr);
  if (participant_ < 0) api_.dds_delete(domain_);
  checked(participant_, "a participant");
}

Participant::~Participant() { api_.dds_delete(domain_); }

cyclone::Entity Participant::endpoint(decltype(cyclone::Api::dds_create_reader) create,
                                      const cyclone::TopicDescriptor& type, const char* topic) const {
  const cyclone::Entity handle = checked(api_.dds_create_topic(participant_, &type, topic, nullptr, nullptr), topic);
  return checked(create(participant_, handle, nullptr, nullptr), topic);
}

cyclone::Entity Participant::checked(cyclone::Entity entity, const std::string& what) const {
  if (entity < 0) throw std::runtime_error("Cyclone DDS could not create " + what + ": " + api_.dds_strretcode(entity));
  return entity;
}

}  // namespace go2
