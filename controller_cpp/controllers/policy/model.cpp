#include "controllers/policy/model.hpp"

#include "common/shared_library.hpp"

namespace go2 {

Model::Model(const std::string& library, const ModelSpec& spec) {
  const ort::ApiBase* (*get_api_base)() = nullptr;
  SharedLibrary(library).find("OrtGetApiBase", get_api_base);
  void* const* table = get_api_base()->get_api(ort::kApiVersion);
  if (table == nullptr) throw std::runtime_error("ONNX Runtime is older than 1.16");
#define GO2_FIND(slot, result, name, parameters) api_.name = reinterpret_cast<decltype(api_.name)>(table[slot]);
  GO2_ORT_FUNCTIONS(GO2_FIND)
#undef GO2_FIND

  ort::Env* env = nullptr;
  check(api_.CreateEnv(ort::kLogFatal, "go2", &env));
  env_ = {env, api_.ReleaseEnv};
  check(api_.DisableTelemetryEvents(env));

  ort::SessionOptions* options = nullptr;
  check(api_.CreateSessionOptions(&options));
  const Owned<ort::SessionOptions> options_owner(options, api_.ReleaseSessionOptions);
  check(api_.SetIntraOpNumThreads(options, 1));
  ort::Session* session = nullptr;
  check(api_.CreateSessionFromArray(env, spec.bytes.data(), spec.bytes.size(), options, &session));
  session_ = {session, api_.ReleaseSession};

  ort::MemoryInfo* memory = nullptr;
  check(api_.CreateCpuMemoryInfo(ort::kDeviceAllocator, ort::kDefaultMemory, &memory));
  const Owned<ort::MemoryInfo> memory_owner(memory, api_.ReleaseMemoryInfo);
  bind(spec.inputs, memory, inputs_);
  bind(spec.outputs, memory, outputs_);
  check(try_run());  // also takes the first run's delay out of the control loop
}

void Model::check(ort::Status* status) const {
  if (status == nullptr) return;
  const Owned<ort::Status> owner(status, api_.ReleaseStatus);
  throw std::runtime_error(api_.GetErrorMessage(status));
}

void Model::bind(const std::vector<TensorSpec>& specs, const ort::MemoryInfo* memory, Tensors& tensors) {
  tensors.data.resize(total_size(specs));
  float* next = tensors.data.data();
  for (const TensorSpec& spec : specs) {
    ort::Value* value = nullptr;
    check(api_.CreateTensorWithDataAsOrtValue(memory, next, spec.size() * sizeof(float), spec.shape.data(),
                                              spec.shape.size(), ort::kFloatTensor, &value));
    tensors.owners.emplace_back(value, api_.ReleaseValue);
    tensors.values.push_back(value);
    tensors.names.push_back(spec.name);
    next += spec.size();
  }
  for (const std::string& name : tensors.names) tensors.name_pointers.push_back(name.c_str());
}

void Model::load(std::span<const float> inputs) {
  if (inputs.size() != inputs_.data.size()) throw std::invalid_argument("the model takes another number of inputs");
  std::ranges::copy(inputs, inputs_.data.begin());
}

ort::Status* Model::try_run() {
  return api_.Run(session_.get(), nullptr, inputs_.name_pointers.data(), inputs_.values.data(), inputs_.values.size(),
                  outputs_.name_pointers.data(), outputs_.values.size(), outputs_.values.data());
}

std::span<const float> Model::run() {
  if (ort::Status* failure = try_run()) {
    api_.ReleaseStatus(failure);
    std::ranges::fill(outputs_.data, NAN);
  }
  return outputs_.data;
}

}  // namespace go2
