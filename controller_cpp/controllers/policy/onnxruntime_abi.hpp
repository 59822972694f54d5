// The slots of ONNX Runtime's append-only C function table that we call. The wheel has no
// headers, so tests/abi_check.cpp holds these declarations to the real ones.
#pragma once

#include <cstddef>
#include <cstdint>

namespace go2::ort {

inline constexpr uint32_t kApiVersion = 16;

struct Status;
struct Env;
struct Session;
struct SessionOptions;
struct RunOptions;
struct MemoryInfo;
struct Value;

inline constexpr int kLogFatal = 4, kFloatTensor = 1, kDeviceAllocator = 0, kDefaultMemory = 0;

struct ApiBase {
  void* const* (*get_api)(uint32_t version);
};

// Each X(slot, result, name, parameters) is a member of OrtApi.
#define GO2_ORT_FUNCTIONS(X)                                                                                   \
  X(2, const char*, GetErrorMessage, (const Status*))                                                          \
  X(3, Status*, CreateEnv, (int, const char*, Env**))                                                          \
  X(6, Status*, DisableTelemetryEvents, (const Env*))                                                          \
  X(8, Status*, CreateSessionFromArray, (const Env*, const void*, size_t, const SessionOptions*, Session**))   \
  X(9, Status*, Run,                                                                                           \
    (Session*, const RunOptions*, const char* const*, const Value* const*, size_t, const char* const*, size_t, \
     Value**))                                                                                                 \
  X(10, Status*, CreateSessionOptions, (SessionOptions**))                                                     \
  X(24, Status*, SetIntraOpNumThreads, (SessionOptions*, int))                                                 \
  X(49, Status*, CreateTensorWithDataAsOrtValue,                                                               \
    (const MemoryInfo*, void*, size_t, const int64_t*, size_t, int, Value**))                                  \
  X(69, Status*, CreateCpuMemoryInfo, (int, int, MemoryInfo**))                                                \
  X(92, void, ReleaseEnv, (Env*))                                                                              \
  X(93, void, ReleaseStatus, (Status*))                                                                        \
  X(94, void, ReleaseMemoryInfo, (MemoryInfo*))                                                                \
  X(95, void, ReleaseSession, (Session*))                                                                      \
  X(96, void, ReleaseValue, (Value*))                                                                          \
  X(100, void, ReleaseSessionOptions, (SessionOptions*))

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GO2_MEMBER(slot, result, name, parameters) result(*name) parameters = nullptr;
  GO2_ORT_FUNCTIONS(GO2_MEMBER)
#undef GO2_MEMBER
};

}  // namespace go2::ort
