// The memory that a dispatch is bound to, as the buffers and images of a job.
#pragma once

#include <deque>

#include "runtime/device.h"

namespace lanewise::driver {

// One BUFFER or IMAGE.
struct JobStore {
  enum class Kind : uint8_t { buffer, texel_buffer, image };

  // With no gaps between rows.
  std::vector<std::byte> contents() const;
  // The line that declares it under that name, up to its contents.
  std::string declaration(std::string_view as) const;

  std::string name;
  Kind kind = Kind::buffer;
  Buffer memory = {};  // empty for a stand-in of zeros, where the program has bound nothing
  uint64_t vacant_bytes = 0;
  Format format = {};
  ImageLevel level = {};
  bool is_written = false;
  uint8_t float_bits = 0;  // if all that is written to it are floats of one size
};

class JobData {
 public:
  // It fails with what AmberScript cannot say.
  static Result<JobData> of(const Kernel& kernel, const Bindings& bindings);

  const std::deque<JobStore>& stores() const { return stores_; }
  const std::string& sampler_lines() const { return sampler_lines_; }
  const std::string& bind_lines() const { return bind_lines_; }

 private:
  // Several variables may share a binding.
  struct Slot {
    const spirv::Resource& first;
    std::span<const Descriptor> descriptors;
    bool is_written = false;
    uint8_t float_bits = 0;
    uint64_t least_bytes = 4;
  };

  static std::vector<Slot> slots_of(const Kernel& kernel, const Bindings& bindings);
  JobStore& add_store(JobStore store);
  void join_buffers(std::span<const Slot> slots);
  std::string bind_buffers(const Slot& slot);
  Result<std::string> bind_texels(const Slot& slot);
  Result<std::string> bind_samplers(const Slot& slot);
  Result<std::string> sampler_name(const Sampler& sampler);
  Result<> check_overlaps() const;

  std::deque<JobStore> stores_;
  std::vector<Sampler> samplers_;
  std::string sampler_lines_;
  std::string bind_lines_;
};

}  // namespace lanewise::driver
