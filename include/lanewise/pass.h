// A pass is a function that changes a valid module into a valid module, and says whether it did anything.
#pragma once

#include <functional>

#include <lanewise/spirv/builder.h>

namespace lanewise::spirv {

enum class Changed : bool { no, yes };

constexpr Changed operator|(Changed a, Changed b) { return a == Changed::yes ? a : b; }
constexpr Changed& operator|=(Changed& a, Changed b) { return a = a | b; }
constexpr Changed changed_if(bool condition) { return condition ? Changed::yes : Changed::no; }

// One that fails may leave the module half changed.
using Pass = std::function<Result<Changed>(Module&)>;

// Calls `rule` for each instruction in a block that has the opcode, with a builder that adds code just before it.
// What a rule adds is not visited. The first error ends the walk.
using Rule = std::function<Result<Changed>(Builder&, Instruction&)>;
Result<Changed> rewrite_each(Module& module, spv::Op opcode, const Rule& rule);

class PassQueue {
 public:
  // The name appears in diagnostics.
  PassQueue& add(std::string name, Pass pass);
  // Validates the input, and the module after each pass, whatever it reports. The error names the pass at fault.
  PassQueue& validate_each(bool on = true);

  // First in, first out. The first error stops the queue.
  Result<Changed> run(Module& module) const;
  Result<std::vector<uint32_t>> run(std::span<const uint32_t> words) const;

 private:
  std::vector<std::pair<std::string, Pass>> passes_;
  bool validates_ = false;
};

}  // namespace lanewise::spirv
