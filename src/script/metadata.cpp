#include "script/metadata.h"

#include <algorithm>
#include <bit>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/limits.h"

namespace lanewise::spirv {
NLOHMANN_JSON_SERIALIZE_ENUM(ScalarKind, {{ScalarKind::pointer, nullptr},
                                          {ScalarKind::boolean, "bool"},
                                          {ScalarKind::signed_integer, "int"},
                                          {ScalarKind::unsigned_integer, "uint"},
                                          {ScalarKind::floating_point, "float"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScalarType, kind, bits)
}  // namespace lanewise::spirv

namespace lanewise::script {

// The names of these members are part of the stored format.
NLOHMANN_JSON_SERIALIZE_ENUM(Part::Kind, {{Part::Kind::unknown, "unknown"},
                                          {Part::Kind::number, "number"},
                                          {Part::Kind::list, "list"},
                                          {Part::Kind::record, "record"},
                                          {Part::Kind::handle, "handle"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Routine::Kind, {{Routine::Kind::kernel, "kernel"},
                                             {Routine::Kind::reduction, "reduction"},
                                             {Routine::Kind::invokable, "invokable"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, name, type, kind, offset, size, scalar, count, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Handle, value, is_pointer, is_exported)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Routine, name, kind, inputs, result, user_data, accumulator_bytes, handles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Description, global_bytes, variables, constants, handles, routines, image)

namespace {

constexpr std::string_view description_prefix = ".lanewise.Script:";
constexpr uint32_t format_version = 1;
constexpr size_t piece_bytes = 200'000;  // an instruction holds a little more

bool fits(const Part& part, uint64_t room) {
  const auto all_fit = [&](uint64_t within) {
    return std::ranges::all_of(part.parts, [&](const Part& inner) { return fits(inner, within); });
  };
  if (uint64_t{part.offset} + part.size > room) return false;
  const bool has_one = part.parts.size() == 1 && part.parts[0].offset == 0;
  switch (part.kind) {
    case Part::Kind::number: {
      const uint32_t least = part.scalar.kind == spirv::ScalarKind::floating_point ? 2 : 1;
      return part.scalar.kind != spirv::ScalarKind::pointer && part.scalar.bits == 8 * part.size &&
             std::has_single_bit(part.size) && part.size >= least && part.size <= 8;
    }
    case Part::Kind::list:
      return has_one && uint64_t{part.count} * part.parts[0].size <= part.size && all_fit(limits::script_bytes);
    case Part::Kind::record: return all_fit(part.size);
    case Part::Kind::handle:
      return part.size == heap::handle_bytes && (has_one || part.parts.empty()) && all_fit(limits::script_bytes);
    default: return part.size == 0;
  }
}

bool is_sound(const Description& script) {
  const auto all_fit = [](const std::vector<Part>& parts, uint64_t room = limits::script_bytes) {
    return std::ranges::all_of(parts, [&](const Part& part) { return fits(part, room); });
  };
  const auto is_handle = [](const Handle& each) {
    return each.value.kind == Part::Kind::handle && each.value.parts.size() == 1 &&
           fits(each.value, heap::handle_bytes);
  };
  const auto is_routine = [&](const Routine& each) {
    const bool can_reduce = each.accumulator_bytes > 0 && each.accumulator_bytes <= limits::private_bytes &&
                            !each.result.empty() && !each.inputs.empty();
    return all_fit(each.inputs) && all_fit(each.result) && all_fit(each.user_data) &&
           (each.kind != Routine::Kind::reduction || can_reduce) &&
           std::ranges::all_of(each.handles, [&](uint32_t index) { return index < script.handles.size(); });
  };
  return script.global_bytes < limits::script_bytes && all_fit(script.variables, script.global_bytes) &&
         all_fit(script.constants) && std::ranges::all_of(script.handles, is_handle) &&
         std::ranges::all_of(script.routines, is_routine);
}

}  // namespace

void attach(spirv::Module& module, const Description& description) {
  nlohmann::json json = description;
  json["format"] = format_version;
  const std::string text = json.dump(-1, ' ', /*ensure_ascii=*/true);
  for (size_t start = 0; start < text.size(); start += piece_bytes)
    module.add_string(std::string(description_prefix) + text.substr(start, piece_bytes));
}

bool is_script(const spirv::Module& module) { return module.find_string(description_prefix).has_value(); }

Result<Description> description_of(const spirv::Module& module) {
  if (!is_script(module))
    return error(module.origin(), "the module was not made from RenderScript, or has lost its strings");
  std::string text;
  for (const spirv::Instruction& each : module.section(spirv::Section::debug)) {
    const std::string piece = each.opcode() == spv::Op::OpString ? each.string_operand(0) : "";
    if (piece.starts_with(description_prefix)) text += piece.substr(description_prefix.size());
  }
  const auto is_in_bounds = [](int depth, nlohmann::json::parse_event_t, nlohmann::json& value) {
    // The library would convert any other number unchecked, but it refuses a null.
    if (value.is_number() && (!value.is_number_unsigned() || value > UINT32_MAX)) value = nullptr;
    return depth < static_cast<int>(4 * limits::script_type_depth);
  };
  try {
    const auto json = nlohmann::json::parse(text, is_in_bounds);
    if (json.at("format") != format_version) {
      return unsupported(module.origin(), "the script is in format {}, and this release reads format {}",
                         json["format"].dump(), format_version);
    }
    if (Description script = json; is_sound(script)) return script;
    return error(module.origin(), "the script's description is damaged: a value lies outside what holds it");
  } catch (const nlohmann::json::exception& problem) {
    return error(module.origin(), "the script's description is damaged: {}", problem.what());
  }
}

}  // namespace lanewise::script
