#include "spirv/older_validator.h"

#include <algorithm>

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/bits.h"
#include "spirv/grammar.h"
#include "spirv/newer.h"
#include "spirv/operands.h"
#include "spirv/replicated.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

bool validator_assembles(const std::string& text) {
  std::vector<uint32_t> words;
  return spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Assemble(text, &words);
}

bool is_lowered(spv::Capability capability) {
  return capability == newer::FloatControls2 || capability == newer::QuadControlKHR ||
         capability == newer::ReplicatedCompositesEXT;
}

class InputWriter {
 public:
  explicit InputWriter(const Module& module) : module_(module) {}

  Result<ValidatorInput> write() && {
    const Header& header = module_.header();
    input_.words = {spv::MagicNumber, header.version, header.generator, header.id_bound, header.schema};
    Result<> written;
    module_.for_each_instruction([&](const Instruction& instruction) {
      current_ = &instruction;
      if (written) written = lower();
      if (written && may_lack_ballot_extension())
        written = add(Op::OpExtension, Operands().add_string("SPV_AMD_shader_ballot"));
    });
    LW_TRY(written);
    return std::move(input_);
  }

 private:
  // glslang leaves it out where a shader uses only the uniform group functions. Saying it twice is no fault.
  bool may_lack_ballot_extension() const {
    return current_ == module_.section(Section::capabilities).last() && module_.has_capability(spv::Capability::Groups);
  }

  Result<> copy() {
    if (current_->opcode() != Op::OpSource) return add(current_->opcode(), current_->operands());
    // Languages are added all the time, and mean nothing to a validator.
    return add(Op::OpSource, Operands{spv::SourceLanguage::Unknown}.add_all(current_->operands().subspan(1)));
  }

  Result<> lower() {
    const Op opcode = current_->opcode();
    if (opcode == Op::OpCapability && is_lowered(spv::Capability{current_->operand(0)})) return {};
    if (opcode == Op::OpExtInstImport && is_debug_info_with_forward_references()) {
      return add(opcode, Operands().add_string("NonSemantic.Unchecked"));
    }
    if (opcode == Op::OpExecutionMode || opcode == Op::OpExecutionModeId) return lower_mode();
    if (opcode == Op::OpDecorate && spv::Decoration{current_->operand(1)} == spv::Decoration::FPFastMathMode &&
        module_.has_capability(newer::FloatControls2)) {
      return {};
    }
    if (opcode == newer::OpGroupNonUniformQuadAllKHR || opcode == newer::OpGroupNonUniformQuadAnyKHR) {
      LW_TRY(require(newer::QuadControlKHR));
      if (module_.at(current_->type()).opcode() != Op::OpTypeBool) return fault("must give one boolean");
      return add(Op::OpLogicalNot, current_->operands());
    }
    if (opcode == newer::OpExtInstWithForwardRefsKHR) {
      if (!imported_set(module_, current_->id_operand(0)).starts_with("NonSemantic.")) {
        return fault("must be of a non-semantic set");
      }
      return add(Op::OpExtInst, current_->operands().first(2));
    }
    if (is_source_with_text()) return add(opcode, current_->operands().first(3));
    if (module_.has_capability(spv::Capability::Float16) && gives_halves()) {
      if (opcode >= Op::OpDPdx && opcode <= Op::OpFwidthCoarse) return add(Op::OpFNegate, current_->operands());
      if (is_interpolation()) return add(Op::OpLoad, current_->operands().subspan(2, 1));
    }
    if (const std::optional<Op> spelled = spelled_out_opcode(opcode)) return lower_replicated(*spelled);
    return copy();
  }

  // Newer validators measure each line of it, and #line makes that wrong.
  bool is_source_with_text() const {
    return current_->opcode() == Op::OpExtInst && current_->operand_count() == 4 &&
           current_->operand(1) == NonSemanticShaderDebugInfo100DebugSource &&
           imported_set(module_, current_->id_operand(0)).starts_with("NonSemantic.Shader.DebugInfo") &&
           module_.at(current_->id_operand(3)).opcode() == Op::OpString;
  }

  // SPV_AMD_gpu_shader_half_float allows their derivatives and their interpolation.
  bool gives_halves() const {
    const Instruction* type = module_.find(current_->type());
    if (type != nullptr && type->opcode() == Op::OpTypeVector) type = module_.find(type->id_operand(0));
    return type != nullptr && type->opcode() == Op::OpTypeFloat && type->operand(0) == 16;
  }

  bool is_interpolation() const {
    return current_->opcode() == Op::OpExtInst && current_->operand_count() > 2 &&
           current_->operand(1) >= GLSLstd450InterpolateAtCentroid &&
           current_->operand(1) <= GLSLstd450InterpolateAtOffset &&
           imported_set(module_, current_->id_operand(0)) == "GLSL.std.450";
  }

  Result<> lower_mode() {
    const spv::ExecutionMode mode{current_->operand(1)};
    if (mode == newer::MaximallyReconvergesKHR) return {};
    if (mode == newer::QuadDerivativesKHR || mode == newer::RequireFullQuadsKHR) return require(newer::QuadControlKHR);
    if (mode != newer::FPFastMathDefault) return copy();

    const Instruction& mask = module_.at(current_->id_operand(3));
    if (module_.at(current_->id_operand(2)).opcode() != Op::OpTypeFloat ||
        (mask.opcode() != Op::OpConstant && mask.opcode() != Op::OpConstantNull)) {
      return fault("must give FPFastMathDefault a float type and a constant");
    }
    return require(newer::FloatControls2);
  }

  Result<> lower_replicated(Op spelled) {
    LW_TRY(require(newer::ReplicatedCompositesEXT));
    const Instruction& type = module_.at(current_->type());
    // The validator does not count the elements of an array whose length can be specialised.
    const uint64_t length =
        type.opcode() == Op::OpTypeArray ? module_.scalar_constant_bits(type.id_operand(1)).value_or(1) : 0;
    const uint64_t count = LW_TRY(replicated_count(module_, *current_, length));
    if (input_.words.size() + count > limits::source_bytes / sizeof(uint32_t)) {
      return unsupported(module_.location_of(*current_), "spelled out, the module is larger than the limit of {} MiB",
                         limits::source_bytes >> 20);
    }
    return add(spelled, std::vector<uint32_t>(count, current_->operand(0)));
  }

  // The validator looks into the operands of this set, and a forward reference loses them.
  bool is_debug_info_with_forward_references() const {
    const auto is_relaxing = [](const Instruction& extension) {
      return extension.string_operand(0) == "SPV_KHR_relaxed_extended_instruction";
    };
    return current_->string_operand(0).starts_with("NonSemantic.Shader.DebugInfo") &&
           std::ranges::any_of(module_.section(Section::extensions), is_relaxing);
  }

  Result<> add(Op opcode, std::span<const uint32_t> operands) {
    std::vector<uint32_t>& words = input_.words;
    const size_t first = words.size();
    words.push_back(static_cast<uint32_t>(opcode));
    if (current_->type() != Id::none) words.push_back(number_of(current_->type()));
    if (current_->result() != Id::none) words.push_back(number_of(current_->result()));
    words.insert(words.end(), operands.begin(), operands.end());
    words[first] |= static_cast<uint32_t>(words.size() - first) << spv::WordCountShift;
    input_.instructions.push_back(current_);
    return {};
  }

  Result<> require(spv::Capability capability) const {
    if (module_.has_capability(capability)) return {};
    return fault(
        fmt::format("needs the capability {}", enumerant_name("Capability", static_cast<uint32_t>(capability))));
  }

  Error fault(std::string_view what) const {
    return error(module_.location_of(*current_), "invalid SPIR-V: {} {}", opcode_name(current_->opcode()), what);
  }

  const Module& module_;
  const Instruction* current_ = nullptr;
  ValidatorInput input_;
};

}  // namespace

Result<ValidatorInput> input_for_validator(const Module& module) { return InputWriter(module).write(); }

Result<> check_validator_knows_capabilities(const Module& module) {
  for (const Instruction& capability : module.section(Section::capabilities)) {
    const std::string_view name = enumerant_name("Capability", capability.operand(0));
    if (is_lowered(spv::Capability{capability.operand(0)})) continue;
    if (validator_assembles(fmt::format("OpCapability {}", name))) continue;
    return unsupported(module.location_of(capability), "the capability {} is not supported", name);
  }
  return {};
}

}  // namespace lanewise::spirv
