// A job's buffers in memory, and its expectations.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <variant>

#include "vkbench/job.h"
#include "vkbench/verify.h"

namespace ports {

class Buffer {
 public:
  // Leaves room after the end for one vector, which a port may load and ignore.
  explicit Buffer(const vkbench::Buffer& declared)
      : width(declared.image ? declared.image->width : 0),
        height(declared.image ? declared.image->height : 0),
        bytes_(declared.initial.size()),
        scalar_(declared.type.scalar),
        memory_(static_cast<uint8_t*>(std::aligned_alloc(64, (bytes_ / 64 + 2) * 64)), std::free) {
    if (!memory_) vkbench::fail("no memory for a buffer");
    std::memcpy(memory_.get(), declared.initial.data(), bytes_);
  }

  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(memory_.get());
  }

  size_t words() const { return bytes_ / 4; }

  double at(size_t index) const {
    if (index >= bytes_ / scalar_.size) vkbench::fail("a read past the end of a buffer");
    return vkbench::decode(scalar_, memory_.get() + index * scalar_.size);
  }

  // Sets element i, of the type that `value` returns, to value(i).
  template <class F>
  void fill(F value) const {
    decltype(value(0))* data = *this;
    for (uint32_t i = 0; i < bytes_ / sizeof *data; ++i) data[i] = value(i);
  }

  const uint32_t width, height;  // of an image

 private:
  size_t bytes_;
  vkbench::Scalar scalar_;
  std::unique_ptr<uint8_t, void (*)(void*)> memory_;
};

class Job {
 public:
  explicit Job(const std::filesystem::path& file) : script_(vkbench::parse_job(vkbench::read_file(file))) {
    for (const auto& [name, buffer] : script_.buffers) buffers_.try_emplace(name, buffer);
  }

  const Buffer& operator[](const std::string& name) const { return vkbench::look_up(buffers_, name, "buffer"); }
  int size(size_t index = 0) const { return static_cast<int>((*this)["size"].at(index)); }

  void verify() const {
    const vkbench::Contents contents = [this](const std::string& name) -> const uint8_t* { return (*this)[name]; };
    bool checked = false;
    for (const vkbench::Command& command : script_.commands) {
      const auto* expectation = std::get_if<vkbench::ExpectValues>(&command);
      if (!expectation) continue;
      if (const auto problem = vkbench::verify(*expectation, script_, contents)) vkbench::fail(*problem);
      checked = true;
    }
    if (!checked) vkbench::fail("the job expects nothing");
  }

 private:
  vkbench::Job script_;
  std::map<std::string, Buffer> buffers_;
};

}  // namespace ports
