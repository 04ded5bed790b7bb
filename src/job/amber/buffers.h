// The memory of a job's buffers and images, with their first contents.
#pragma once

#include "job/amber/element.h"
#include "job/amber/job.h"
#include "runtime/owned_image.h"

namespace lanewise::job {

struct JobBuffer {
  const amber::Buffer* declaration = nullptr;
  ElementLayout layout;
  std::variant<Memory, OwnedImage> storage;

  const std::string& name() const { return declaration->name; }
  // Of an image, the first mip level.
  Buffer bytes() const;
  Buffer all_bytes() const;
  uint64_t element_count() const { return bytes().size() / layout.stride; }
  uint64_t value_count() const { return element_count() * layout.fields.size(); }
  // Null for a buffer that has no extent.
  const Image* image() const;
  Snapshot snapshot() const;
};

// In the script's order. A buffer that is declared with no size takes that of the first one copied to it.
Result<std::vector<JobBuffer>> create_buffers(const Job& job);

}  // namespace lanewise::job
