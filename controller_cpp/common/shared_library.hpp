// Opens a library that a pip wheel ships, without its symbols reaching anything else in the process.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace go2 {

/// Never closed: the libraries that we open keep threads and static state of their own.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe)
  }

  template <class Function>
  void find(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(dlsym(handle_, name));
    if (function == nullptr) throw std::runtime_error(std::string("the library has no ") + name);
  }

 private:
  void* handle_;
};

}  // namespace go2
