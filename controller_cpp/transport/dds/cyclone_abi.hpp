// The part of Cyclone DDS's C interface that we call. The wheel has no headers, so
// tests/abi_check.cpp holds these declarations to the real ones.
#pragma once

#include <cstddef>
#include <cstdint>

namespace go2::cyclone {

using Entity = int32_t;  ///< Negative for an error.
struct Qos;
struct Listener;

inline constexpr uint32_t kKeepLast = 0, kReliable = 1, kIgnoreOwnParticipant = 1, kFreeContents = 3, kAnyState = 127;

struct TopicDescriptor {
  struct Blob {
    const unsigned char* data = nullptr;
    uint32_t size = 0;
  };
  uint32_t size, align, flags, key_count;
  const char* type_name;
  const void* keys;
  uint32_t instruction_count;
  const uint32_t* ops;
  const char* meta;
  Blob type_information, type_mapping;
  uint32_t data_representations = 0;
  uint32_t member_id_table = 0;  ///< Since 11; it fills what was padding.
};

struct SampleInfo {
  uint32_t sample_state, view_state, instance_state;
  bool valid_data;
  int64_t source_timestamp;
  uint64_t instance_handle, publication_handle;
  uint32_t disposed_generations, no_writers_generations, sample_rank, generation_rank, absolute_generation_rank;
};

// Each X(result, name, parameters) is the function dds_<name>.
#define GO2_CYCLONE_FUNCTIONS(X)                                                                      \
  X(Entity, create_domain, (uint32_t, const char*))                                                   \
  X(Entity, create_participant, (uint32_t, const Qos*, const Listener*))                              \
  X(Entity, create_topic, (Entity, const TopicDescriptor*, const char*, const Qos*, const Listener*)) \
  X(Entity, create_reader, (Entity, Entity, const Qos*, const Listener*))                             \
  X(Entity, create_writer, (Entity, Entity, const Qos*, const Listener*))                             \
  X(int32_t, write, (Entity, const void*))                                                            \
  X(int32_t, get_matched_subscriptions, (Entity, uint64_t*, size_t))                                  \
  X(int32_t, take, (Entity, void**, SampleInfo*, size_t, uint32_t))                                   \
  X(Entity, create_waitset, (Entity))                                                                 \
  X(Entity, create_readcondition, (Entity, uint32_t))                                                 \
  X(int32_t, waitset_attach, (Entity, Entity, intptr_t))                                              \
  X(int32_t, waitset_wait, (Entity, intptr_t*, size_t, int64_t))                                      \
  X(void, sample_free, (void*, const TopicDescriptor*, uint32_t))                                     \
  X(Qos*, create_qos, ())                                                                             \
  X(void, delete_qos, (Qos*))                                                                         \
  X(void, qset_history, (Qos*, uint32_t, int32_t))                                                    \
  X(void, qset_reliability, (Qos*, uint32_t, int64_t))                                                \
  X(void, qset_ignorelocal, (Qos*, uint32_t))                                                         \
  X(int32_t, delete, (Entity))                                                                        \
  X(const char*, strretcode, (int32_t))

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GO2_MEMBER(result, name, parameters) result(*dds_##name) parameters = nullptr;
  GO2_CYCLONE_FUNCTIONS(GO2_MEMBER)
#undef GO2_MEMBER
};

}  // namespace go2::cyclone
