// Something small for each of a kernel's resources, in memory where a stray access shows.
//
// The sanitizers do not see into generated code. So each buffer touches a page that faults, and has guard bytes on its
// other side.
#pragma once

#include <deque>
#include <random>

#include "runtime/device.h"

namespace lanewise::test {

class GuardedBindings {
 public:
  GuardedBindings(const Kernel& kernel, std::mt19937& random);
  GuardedBindings(const GuardedBindings&) = delete;
  ~GuardedBindings();

  const Bindings& bindings() const { return bindings_; }
  bool are_guards_whole() const;

 private:
  struct Mapping {
    Buffer pages;  // that can be used
    Buffer bytes;
  };

  Buffer new_buffer(size_t size);
  const Image* new_image(const spirv::Module& module, const spirv::Resource& resource);
  const Sampler* new_sampler();

  std::mt19937& random_;
  std::vector<Mapping> mappings_;
  std::deque<Image> images_;
  std::deque<Sampler> samplers_;
  Bindings bindings_;
};

}  // namespace lanewise::test
