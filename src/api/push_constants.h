// A shader's push constants, filled whole or member by member.
#pragma once

#include <lanewise/run.h>

#include "runtime/resources.h"

namespace lanewise {

// Its errors have no location. A call that fails changes nothing.
class PushConstants {
 public:
  // A block that the entry point does not use can be set, but need not be.
  static Result<PushConstants> of(const spirv::Module& module, const spirv::EntryPoint& entry);

  Result<> set(std::string_view name, std::span<const AnyNumber> values);
  Result<> set_all(std::span<const std::byte> bytes);

  // Names the first member that has no value.
  Result<Buffer> bytes();

 private:
  struct Member {
    std::string name;
    uint64_t offset = 0;
    spirv::Layout layout;
    bool is_missing = false;
  };

  std::vector<Member> members_;
  std::vector<std::byte> bytes_;
};

}  // namespace lanewise
