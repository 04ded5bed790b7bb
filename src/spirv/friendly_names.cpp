#include "spirv/friendly_names.h"

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "spirv/bits.h"
#include "spirv/number_text.h"
#include "spirv/operands.h"
#include "spirv/text_ids.h"

namespace lanewise::spirv {
namespace {

using spv::Op;

// A name is printed at every use, and a type's name holds those of its parts.
constexpr size_t longest_name = 120;

std::string integer_name(uint32_t width, bool is_signed) {
  const char* sign = is_signed ? "" : "u";
  switch (width) {
    case 8: return fmt::format("{}char", sign);
    case 16: return fmt::format("{}short", sign);
    case 32: return fmt::format("{}int", sign);
    case 64: return fmt::format("{}long", sign);
    default: return fmt::format("{}int{}", sign, width);
  }
}

std::string float_name(uint32_t width) {
  switch (width) {
    case 16: return "half";
    case 32: return "float";
    case 64: return "double";
    default: return fmt::format("float{}", width);
  }
}

class Namer {
 public:
  explicit Namer(const Module& module) : module_(module) {}

  std::unordered_map<Id, std::string> run() && {
    for (const Instruction& debug : module_.section(Section::debug)) {
      if (debug.opcode() == Op::OpName) offer(debug.id_operand(0), debug.string_operand(1));
    }
    for (const Instruction& global : module_.section(Section::globals)) offer(global.result(), suggest(global));
    return std::move(names_);
  }

 private:
  // The first name offered wins.
  void offer(Id id, std::string name) {
    if (id == Id::none || name.empty() || name.size() > longest_name || names_.contains(id)) return;
    std::ranges::replace_if(name, std::not_fn(is_id_letter), '_');
    if (name.front() >= '0' && name.front() <= '9') name.insert(0, "_");

    std::string unique = name;
    while (!next_suffixes_.try_emplace(unique, 0).second) unique = fmt::format("{}_{}", name, next_suffixes_[name]++);
    names_[id] = std::move(unique);
  }

  std::string name_of(Id id) const {
    const auto found = names_.find(id);
    return found != names_.end() ? found->second : std::to_string(number_of(id));
  }

  std::string suggest(const Instruction& global) const {
    if (const auto built_in = module_.decoration(global.result(), spv::Decoration::BuiltIn)) {
      return std::string(enumerant_name("BuiltIn", built_in->front()));
    }
    const auto part = [&](size_t operand) { return name_of(global.id_operand(operand)); };
    switch (global.opcode()) {
      case Op::OpTypeVoid: return "void";
      case Op::OpTypeBool: return "bool";
      case Op::OpTypeInt: return integer_name(width_of(global), is_signed_type(global));
      case Op::OpTypeFloat: return float_name(width_of(global));
      case Op::OpTypeVector: return fmt::format("v{}{}", global.operand(1), part(0));
      case Op::OpTypeMatrix: return fmt::format("mat{}{}", global.operand(1), part(0));
      case Op::OpTypeArray: return fmt::format("_arr_{}_{}", part(0), part(1));
      case Op::OpTypeRuntimeArray: return fmt::format("_runtimearr_{}", part(0));
      case Op::OpTypeStruct: return fmt::format("_struct_{}", number_of(global.result()));
      case Op::OpTypePointer:
        return fmt::format("_ptr_{}_{}", enumerant_name("StorageClass", global.operand(0)), part(1));
      case Op::OpConstantTrue: return "true";
      case Op::OpConstantFalse: return "false";
      case Op::OpConstant: return constant_name(global);
      default: return {};
    }
  }

  std::string constant_name(const Instruction& constant) const {
    std::string value = number_text(literal_bits(constant.operands()), *scalar_type(module_, constant.type()));
    std::ranges::replace(value, '-', 'n');
    return fmt::format("{}_{}", name_of(constant.type()), value);
  }

  const Module& module_;
  std::unordered_map<Id, std::string> names_;
  std::unordered_map<std::string, uint32_t> next_suffixes_;  // for every name in use
};

}  // namespace

std::unordered_map<Id, std::string> friendly_names(const Module& module) { return Namer(module).run(); }

}  // namespace lanewise::spirv
