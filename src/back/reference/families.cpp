// Finds an instruction's family, and has the few instructions that belong to none.
#include "back/reference/families.h"

#include <spirv/unified1/AMD_gcn_shader.h>
#include <spirv/unified1/NonSemanticDebugPrintf.h>

#include "back/reference/numbers.h"
#include "runtime/print_format.h"
#include "spirv/check_instructions.h"
#include "spirv/newer.h"
#include "spirv/script_abi.h"

namespace lanewise::reference {
namespace {

// For an instruction that changes nothing here, but that an observer needs to see.
void only_observed(Context&, const Operation&) {}

// It ticks each time that it is read, which keeps runs repeatable.
void read_clock(Context& context, const Operation& op) {
  const uint64_t now = ++context.group.clock;
  for (uint32_t scalar = 0; scalar < op.result.count; ++scalar) {
    context.fill(op.result.part(scalar), (scalar == 0 ? now : now >> 32) & low_bits(op.result.bits));
  }
}

struct Message {
  std::string format;
  std::vector<Value> values;
};

void print_message(Context& context, const Operation&, const Message& message) {
  if (!context.dispatch.print) return;
  for (const uint32_t lane : context.lanes()) {
    std::vector<PrintValue> printed;
    for (const Value& value : message.values) {
      const uint8_t bits = value.kind == spirv::ScalarKind::boolean ? 32 : value.bits;
      printed.push_back({{value.kind, bits}});
      for (uint32_t scalar = 0; scalar < value.count; ++scalar) {
        printed.back().components.push_back(context.row(value, scalar)[lane]);
      }
    }
    context.dispatch.print(format_print(message.format, printed));
  }
}

struct HostRequest {
  uint32_t instruction = 0;
  std::vector<Value> values;
};

void call_host(Context& context, const Operation&, const HostRequest& request) {
  if (!context.dispatch.call_host) return;
  for (const uint32_t lane : context.lanes()) {
    std::vector<uint32_t> words;
    for (const Value& value : request.values) words.push_back(value.count == 1 ? context.row(value, 0)[lane] : 0);
    context.dispatch.call_host(request.instruction, words);
  }
}

void emit_host_call(Decoder& decoder, uint32_t instruction) {
  HostRequest request = {instruction};
  for (size_t index = 0; index < decoder.argument_count(); ++index) request.values.push_back(decoder.argument(index));
  decoder.emit_with<call_host>(std::move(request));
}

void emit_print(Decoder& decoder) {
  const spirv::Instruction* format = decoder.module.find(decoder.argument_id(0));
  if (format == nullptr || format->opcode() != spv::Op::OpString) return decoder.require(false);
  Message message = {format->string_operand(0)};
  for (size_t index = 1; index < decoder.argument_count(); ++index) message.values.push_back(decoder.argument(index));
  decoder.emit_with<print_message>(std::move(message));
}

void emit_bounds(Decoder& decoder) {
  const spirv::Instruction* name = decoder.module.find(decoder.argument_id(0));
  Operation& op = decoder.emit(only_observed, {}, {decoder.argument(1), decoder.argument(2)});
  op.role = Role::bounds;
  decoder.require(name != nullptr && name->opcode() == spv::Op::OpString && op.operands[0].count == 1 &&
                  op.operands[1].count == 1);
}

bool decode_extended(Decoder& decoder) {
  const std::string set = decoder.module.at(decoder.instruction().id_operand(0)).string_operand(0);
  const uint32_t number = decoder.instruction().operand(1);
  if (set == "GLSL.std.450" && number < GLSLstd450Count) {
    const auto glsl = static_cast<GLSLstd450>(number);
    return decode_glsl_float(decoder, glsl) || decode_glsl_integer(decoder, glsl) ||
           decode_glsl_geometry(decoder, glsl) || decode_glsl_packing(decoder, glsl);
  }
  if (set == "SPV_AMD_shader_ballot") return decode_amd_ballot(decoder, number);
  if (set == "SPV_AMD_shader_trinary_minmax") {
    return decode_amd_float_trinary(decoder, number) || decode_amd_integer_trinary(decoder, number);
  }
  if (set == "SPV_AMD_gcn_shader") {
    if (number != AMD_gcn_shaderTimeAMD) return decode_amd_cube(decoder, number);
    decoder.emit(read_clock, decoder.result());
    return true;
  }
  if (set == "NonSemantic.DebugPrintf" && number == NonSemanticDebugPrintfDebugPrintf) emit_print(decoder);
  if (set == script::host_instructions) emit_host_call(decoder, number);
  if (set == spirv::check_instructions && number == spirv::check_index) emit_bounds(decoder);
  return set.starts_with("NonSemantic.");
}

bool decode_other(Decoder& decoder) {
  using enum spv::Op;
  switch (decoder.opcode()) {
    case OpNop:
    case OpLine:
    case OpNoLine:
    case OpUndef:  // its rows are never written
    case OpAssumeTrueKHR: return true;
    case OpMemoryBarrier: decoder.emit(only_observed).role = Role::synchronizes; return true;
    case OpReadClockKHR: decoder.emit(read_clock, decoder.result()); return true;
    case OpExtInst: return decode_extended(decoder);
    default: return decoder.opcode() == spirv::newer::OpExtInstWithForwardRefsKHR;
  }
}

}  // namespace

void decode_instruction(Decoder& decoder) {
  for (const auto family : {decode_memory, decode_pointer, decode_integer, decode_float, decode_composite, decode_other,
                            decode_product, decode_atomic, decode_subgroup, decode_reduction, decode_image}) {
    if (family(decoder)) return;
  }
  decoder.refuse("the instruction " + decoder.instruction_name());
}

}  // namespace lanewise::reference
