// Validation by SPIRV-Tools, with its findings turned into our diagnostics.
#include <spirv-tools/libspirv.hpp>

#include <lanewise/spirv/io.h>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/call_limits.h"
#include "spirv/grammar.h"
#include "spirv/nesting.h"
#include "spirv/older_validator.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

struct Verdict {
  spv_result_t status = SPV_SUCCESS;
  size_t instruction = 0;  // counted from 1; 0 if the finding is about the whole module
  std::string message;
  std::string disassembly;  // of that instruction
};

// Naming every id takes the validator long, and serves only its messages.
enum class Names : uint8_t { numeric, friendly };

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const bool is_space = letter == ' ' || letter == '\n';
    if (!is_space || (!line.empty() && line.back() != ' ')) line += is_space ? ' ' : letter;
  }
  line.erase(line.find_last_not_of(" .:") + 1);
  return line;
}

// The validator's text is a message, and then the instruction on an indented line.
Verdict verdict_of(spv_result_t status, const spv_diagnostic_t& diagnostic) {
  const std::string_view text = diagnostic.error;
  const size_t split = diagnostic.position.index > 0 ? text.rfind("\n  ") : std::string_view::npos;
  return {status, diagnostic.position.index, on_one_line(text.substr(0, split)),
          split == std::string_view::npos ? "" : on_one_line(text.substr(split))};
}

Verdict run_validator(std::span<const uint32_t> words, spv_target_env env, Names names) {
  spvtools::ValidatorOptions options;
  options.SetRelaxBlockLayout(true);
  options.SetUniformBufferStandardLayout(true);
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  options.SetFriendlyNames(names == Names::friendly);

  const spvtools::Context context(env);
  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t status = spvValidateWithOptions(context.CContext(), options, &binary, &diagnostic);
  const std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> owner(diagnostic, spvDiagnosticDestroy);
  return diagnostic != nullptr ? verdict_of(status, *diagnostic) : Verdict{status, 0, "the validator gives no cause"};
}

struct Culprit {
  const Instruction* instruction = nullptr;
  const Instruction* line = nullptr;  // the OpLine in force there
  uint32_t word = header_words;
};

Culprit find_culprit(const Module& module, const ValidatorInput& input, size_t ordinal) {
  if (ordinal == 0 || ordinal > input.instructions.size()) return {};
  Culprit culprit;
  module.for_each_instruction([&](const Instruction& instruction) {
    if (&instruction == input.instructions[ordinal - 1]) culprit.instruction = &instruction;
    if (culprit.instruction != nullptr) return;
    culprit.word += instruction.word_count();
    if (instruction.opcode() == Op::OpLine) culprit.line = &instruction;
    if (instruction.opcode() == Op::OpNoLine || is_terminator(instruction.opcode())) culprit.line = nullptr;
  });
  return culprit;
}

Error report(const Module& module, const ValidatorInput& input, const Verdict& verdict, Failure kind,
             std::string_view summary) {
  const Culprit culprit = find_culprit(module, input, verdict.instruction);
  const auto failure_at = [&](Location where) {
    return failure(kind, std::move(where), "{}: {}", summary, verdict.message);
  };
  if (culprit.instruction == nullptr) return failure_at(module.origin());

  const bool has_line = culprit.line != nullptr;
  const Location source = has_line ? module.location_of_line(*culprit.line) : module.origin();
  if (const uint32_t line = culprit.instruction->assembly_line(); line > 0) {
    const Location assembly{module.origin().source, line};
    return has_line ? failure_at(assembly).note(source, "the instruction came from here") : failure_at(assembly);
  }
  const std::string_view name = opcode_name(culprit.instruction->opcode());
  return failure_at(source).note(module.origin(), "at word {}: {}", culprit.word,
                                 verdict.disassembly.empty() ? name : verdict.disassembly);
}

}  // namespace

Result<> validate(const Module& module) {
  LW_TRY(check_nesting(module));
  LW_TRY(check_call_depth(module));
  const ValidatorInput input = LW_TRY(input_for_validator(module));
  const std::vector<uint32_t>& words = input.words;
  if (run_validator(words, SPV_ENV_VULKAN_1_3, Names::numeric).status == SPV_SUCCESS) return {};

  LW_TRY(check_validator_knows_capabilities(module));
  Verdict verdict = run_validator(words, SPV_ENV_VULKAN_1_3, Names::friendly);
  // The validator faults an addressing model before the capability that allows it.
  if (verdict.status == SPV_ERROR_INVALID_CAPABILITY || module.has_capability(spv::Capability::Addresses)) {
    // It may be meant for another API, and then it is judged by the rules of SPIR-V alone.
    Verdict universal = run_validator(words, SPV_ENV_UNIVERSAL_1_6, Names::friendly);
    if (universal.status == SPV_SUCCESS) {
      return report(module, input, verdict, Failure::unsupported, "valid SPIR-V, but not for Vulkan");
    }
    verdict = std::move(universal);
  }
  return report(module, input, verdict, Failure::bad_input, "invalid SPIR-V");
}

}  // namespace lanewise::spirv
