// Runs ONNX models on the calling thread, in buffers that are made once.
#pragma once

#include <memory>

#include "controllers/policy/learned_controller.hpp"
#include "controllers/policy/onnxruntime_abi.hpp"

namespace go2 {

class Model final : public Worker {
 public:
  /// Throws `std::runtime_error` if the model does not load, or does not run with these tensors.
  Model(const std::string& library, const ModelSpec& spec);

  void load(std::span<const float> inputs) override;
  std::span<const float> run() override;

 private:
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  struct Tensors {
    std::vector<std::string> names;
    std::vector<const char*> name_pointers;
    std::vector<float> data;
    std::vector<Owned<ort::Value>> owners;
    std::vector<ort::Value*> values;
  };

  void check(ort::Status* status) const;
  void bind(const std::vector<TensorSpec>& specs, const ort::MemoryInfo* memory, Tensors& tensors);
  ort::Status* try_run();

  ort::Api api_;
  Owned<ort::Env> env_{nullptr, nullptr};
  Owned<ort::Session> session_{nullptr, nullptr};
  Tensors inputs_, outputs_;
};

}  // namespace go2
