// The stock action of an opcode, for a hook to call on. It is a small shader of its own, which goes the same way as any
// other and is emitted in the hook's place. So it is the very code that the opcode has anywhere else.
#pragma once

#include "hooks/plan.h"

namespace lanewise::codegen {

// All that the code depends on.
struct StockCall {
  struct Operand {
    Form form;
    std::optional<uint64_t> constant = {};  // as SPIR-V wants a scope to be

    auto operator<=>(const Operand&) const = default;
  };

  std::string opcode;
  std::vector<Operand> operands;
  std::vector<uint32_t> literals;
  Form result;  // a TGSI opcode has its own
  Names replaced;

  auto operator<=>(const StockCall&) const = default;
};

Result<Plan> plan_of(const StockCall& call, spv::ExecutionModel stage, Settings settings);

}  // namespace lanewise::codegen
