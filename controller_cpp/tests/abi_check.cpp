// Holds our declarations of Cyclone DDS, DAQP and ONNX Runtime to the real headers. Compiling it is the test.
#include <api.h>
#include <dds/dds.h>
#include <onnxruntime_c_api.h>

#include <type_traits>

#include "controllers/mpc/daqp_abi.hpp"
#include "controllers/policy/onnxruntime_abi.hpp"
#include "transport/dds/cyclone_abi.hpp"

namespace go2 {
namespace {

template <class T>
constexpr bool kWhole = std::is_integral_v<T> || std::is_enum_v<T>;

/// Passed in the same way: two pointers, or two whole numbers of one size.
template <class A, class B>
constexpr bool alike() {
  if constexpr (kWhole<A> && kWhole<B>) {
    return sizeof(A) == sizeof(B);
  } else {
    return (std::is_pointer_v<A> && std::is_pointer_v<B>) || (std::is_void_v<A> && std::is_void_v<B>);
  }
}

template <class ResultA, class... A, class ResultB, class... B>
constexpr bool same_call(ResultA (* /*ours*/)(A...), ResultB (* /*theirs*/)(B...)) {
  return alike<ResultA, ResultB>() && (alike<A, B>() && ...);
}

#define GO2_CHECK_DDS(result, name, parameters) static_assert(same_call(cyclone::Api{}.dds_##name, &::dds_##name));
GO2_CYCLONE_FUNCTIONS(GO2_CHECK_DDS)

#define GO2_SAME_FIELD(Ours, ours, Theirs, theirs) \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && sizeof(Ours::ours) == sizeof(Theirs::theirs));
#define GO2_DESCRIPTOR(ours, theirs) GO2_SAME_FIELD(cyclone::TopicDescriptor, ours, dds_topic_descriptor_t, theirs)
GO2_DESCRIPTOR(size, m_size)
GO2_DESCRIPTOR(align, m_align)
GO2_DESCRIPTOR(flags, m_flagset)
GO2_DESCRIPTOR(key_count, m_nkeys)
GO2_DESCRIPTOR(type_name, m_typename)
GO2_DESCRIPTOR(instruction_count, m_nops)
GO2_DESCRIPTOR(ops, m_ops)
GO2_DESCRIPTOR(meta, m_meta)
GO2_DESCRIPTOR(type_information, type_information)
GO2_DESCRIPTOR(type_mapping, type_mapping)
GO2_DESCRIPTOR(data_representations, restrict_data_representation)
GO2_SAME_FIELD(cyclone::SampleInfo, valid_data, dds_sample_info_t, valid_data)
GO2_SAME_FIELD(cyclone::SampleInfo, publication_handle, dds_sample_info_t, publication_handle)
static_assert(sizeof(cyclone::TopicDescriptor) == sizeof(dds_topic_descriptor_t));
static_assert(cyclone::kKeepLast == DDS_HISTORY_KEEP_LAST && cyclone::kReliable == DDS_RELIABILITY_RELIABLE);
static_assert(cyclone::kIgnoreOwnParticipant == DDS_IGNORELOCAL_PARTICIPANT &&
              cyclone::kFreeContents == DDS_FREE_CONTENTS);
static_assert(cyclone::kAnyState == DDS_ANY_STATE);
static_assert(sizeof(cyclone::SampleInfo) == sizeof(dds_sample_info_t));

GO2_SAME_FIELD(daqp::Problem, bounds, DAQPProblem, m)
GO2_SAME_FIELD(daqp::Problem, bounded, DAQPProblem, ms)
GO2_SAME_FIELD(daqp::Problem, hessian, DAQPProblem, H)
GO2_SAME_FIELD(daqp::Problem, gradient, DAQPProblem, f)
GO2_SAME_FIELD(daqp::Problem, rows, DAQPProblem, A)
GO2_SAME_FIELD(daqp::Problem, upper, DAQPProblem, bupper)
GO2_SAME_FIELD(daqp::Problem, lower, DAQPProblem, blower)
GO2_SAME_FIELD(daqp::Result, multipliers, DAQPResult, lam)
GO2_SAME_FIELD(daqp::Result, exit_flag, DAQPResult, exitflag)
static_assert(sizeof(daqp::Problem) == sizeof(DAQPProblem) && sizeof(daqp::Result) == sizeof(DAQPResult));
static_assert(same_call(daqp::Solve{}, &::daqp_quadprog) && daqp::kOptimal == DAQP_EXIT_OPTIMAL);

#define GO2_CHECK_ORT(slot, result, name, parameters) \
  static_assert(offsetof(OrtApi, name) == (slot) * sizeof(void*) && same_call(ort::Api{}.name, OrtApi{}.name));
GO2_ORT_FUNCTIONS(GO2_CHECK_ORT)
static_assert(offsetof(OrtApiBase, GetApi) == 0 && ort::kApiVersion <= ORT_API_VERSION);
static_assert(ort::kLogFatal == ORT_LOGGING_LEVEL_FATAL && ort::kFloatTensor == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
static_assert(ort::kDeviceAllocator == OrtDeviceAllocator && ort::kDefaultMemory == OrtMemTypeDefault);

}  // namespace
}  // namespace go2
