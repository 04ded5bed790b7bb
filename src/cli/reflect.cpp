// lanewise reflect: what a shader asks for. The facts are gathered once, as JSON, and the text is made from that.
#include <fmt/format.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/json_text.h"
#include "cli/reflect_script.h"
#include "cli/terminal.h"
#include "script/metadata.h"
#include "spirv/grammar.h"
#include "spirv/scalar_text.h"
#include "spirv/type_name.h"

namespace lanewise::cli {
namespace {

using spirv::Id;
using spirv::Layout;
using spirv::Module;

Json members_of(const Module& module, const Layout& structure);

void add_layout(Json& json, const Module& module, Layout layout) {
  const auto opcode = [&] { return module.at(layout.type()).opcode(); };
  const auto is_array = [&] { return opcode() == spv::Op::OpTypeArray || layout.is_runtime_array(); };
  json["size"] = layout.size();
  if (is_array()) json["array_stride"] = layout.stride();
  while (is_array()) layout = layout.part(0);

  if (opcode() == spv::Op::OpTypeMatrix) {
    const uint64_t row_stride = layout.part(0).stride();
    json["matrix_stride"] = std::max(layout.stride(), row_stride);
    json["row_major"] = row_stride > layout.stride();
  }
  if (opcode() == spv::Op::OpTypeStruct) json["members"] = members_of(module, layout);
}

Json members_of(const Module& module, const Layout& structure) {
  Json members = Json::array();
  for (uint32_t index = 0; index < structure.part_count(); ++index) {
    Json member = {{"name", module.member_name(structure.type(), index)},
                   {"type", spirv::type_name(module, structure.part(index))},
                   {"offset", structure.offset_of(index)}};
    add_layout(member, module, structure.part(index));
    members.push_back(std::move(member));
  }
  return members;
}

Json binding_of(const Module& module, const spirv::Resource& resource) {
  const Layout layout(module, resource.type, spirv::Packing::decorated);
  Json json = {{"set", resource.set},
               {"binding", resource.binding},
               {"name", resource.name.empty() ? resource.block_name : resource.name},
               {"kind", kind_name(resource.kind)},
               {"type", spirv::type_name(module, layout)},
               {"readable", resource.readable},
               {"writable", resource.writable}};
  if (resource.is_array) json["count"] = resource.count;
  const spirv::Instruction& type = module.at(resource.type);
  if (type.opcode() == spv::Op::OpTypeStruct) add_layout(json, module, layout);
  if (type.opcode() == spv::Op::OpTypeImage) {
    if (const auto format = format_of(spv::ImageFormat{type.operand(6)})) json["format"] = format_name(*format);
  }
  return json;
}

Json push_constants_of(const Module& module, Id variable) {
  if (variable == Id::none) return nullptr;
  const Layout layout(module, module.at(module.at(variable).type()).id_operand(1), spirv::Packing::decorated);
  Json json = {{"name", module.name(variable)}, {"type", spirv::type_name(module, layout)}};
  add_layout(json, module, layout);
  return json;
}

std::string stage_name(spv::ExecutionModel stage) {
  if (stage == spv::ExecutionModel::GLCompute) return "compute";
  if (stage == spv::ExecutionModel::Vertex) return "vertex";
  if (stage == spv::ExecutionModel::Fragment) return "fragment";
  return std::string(spirv::enumerant_name("ExecutionModel", static_cast<uint32_t>(stage)));
}

Json entry_point_of(const Module& module, const spirv::EntryPoint& entry) {
  Json json = {{"name", entry.name}, {"stage", stage_name(entry.stage)}};
  if (entry.stage == spv::ExecutionModel::GLCompute) json["workgroup_size"] = entry.workgroup_size;
  json["bindings"] = Json::array();
  for (const spirv::Resource& resource : entry.resources) json["bindings"].push_back(binding_of(module, resource));
  json["push_constants"] = push_constants_of(module, entry.push_constants);
  return json;
}

Json constant_of(const spirv::SpecConstant& constant) {
  return {{"id", constant.spec_id},
          {"name", constant.name},
          {"type", spirv::scalar_type_name(constant.type)},
          {"default", scalar_json(spirv::format_scalar(constant.type, constant.default_bits))}};
}

// A string with no quotes, or a number.
std::string plain(const Json& json) { return json.is_string() ? json.get<std::string>() : json.dump(); }

// After a space, unless it was stripped from the module.
std::string spaced_name(const Json& named) { return plain(named["name"]).empty() ? "" : " " + plain(named["name"]); }

std::string members_text(const Json& parent, size_t indent) {
  std::string text;
  if (!parent.contains("members")) return text;
  for (const Json& member : parent["members"]) {
    const std::string declaration = fmt::format("{:{}}{}{}", "", indent, plain(member["type"]), spaced_name(member));
    text += fmt::format("{:<35} offset {}", declaration, plain(member["offset"]));
    if (member["size"] != 0) text += ", size " + plain(member["size"]);
    if (member.contains("array_stride")) text += ", stride " + plain(member["array_stride"]);
    if (member.contains("matrix_stride")) {
      text += fmt::format(", {} stride {}", member["row_major"] ? "row" : "column", plain(member["matrix_stride"]));
    }
    text += "\n" + members_text(member, indent + 2);
  }
  return text;
}

std::string binding_text(const Json& binding) {
  std::string text = fmt::format("  {}.{} {}{}", plain(binding["set"]), plain(binding["binding"]),
                                 plain(binding["kind"]), spaced_name(binding));
  if (binding.contains("count")) text += fmt::format("[{}]", binding["count"] == 0 ? "" : plain(binding["count"]));
  if (!binding.contains("members")) text += ", " + plain(binding["type"]);
  if (binding.contains("format")) text += ", " + plain(binding["format"]);
  if (binding["readable"] != binding["writable"]) text += binding["readable"] ? ", read only" : ", write only";
  return text + "\n" + members_text(binding, 4);
}

std::string text_of(const Json& module) {
  std::string text;
  for (const Json& entry : module["entry_points"]) {
    text += fmt::format("entry point {}: {}", plain(entry["name"]), plain(entry["stage"]));
    if (entry.contains("workgroup_size")) {
      text += fmt::format(", workgroup size {}", fmt::join(entry["workgroup_size"].get<std::vector<uint32_t>>(), "x"));
    }
    text += "\n";
    for (const Json& binding : entry["bindings"]) text += binding_text(binding);
    if (const Json& block = entry["push_constants"]; !block.is_null()) {
      text += fmt::format("  push constants {}\n{}", plain(block[plain(block["name"]).empty() ? "type" : "name"]),
                          members_text(block, 4));
    }
  }
  for (const Json& constant : module["specialization_constants"]) {
    text += fmt::format("specialisation constant {}: {}{} = {}\n", plain(constant["id"]), plain(constant["type"]),
                        spaced_name(constant), plain(constant["default"]));
  }
  return text;
}

}  // namespace

Result<Status> reflect(const ReflectArguments& arguments) {
  const Module module = LW_TRY(load_shader(arguments.shader, arguments.source, /*will_run=*/false));
  std::vector<spirv::EntryPoint> entries = spirv::entry_points(module);
  if (!arguments.shader.entry.empty()) entries = {LW_TRY(spirv::find_entry_point(module, arguments.shader.entry))};

  Json json = {{"entry_points", Json::array()}, {"specialization_constants", Json::array()}};
  for (const spirv::EntryPoint& entry : entries) json["entry_points"].push_back(entry_point_of(module, entry));
  std::vector<spirv::SpecConstant> constants = spirv::spec_constants(module);
  std::ranges::sort(constants, {}, [](const spirv::SpecConstant& each) { return std::tie(each.spec_id, each.name); });
  for (const spirv::SpecConstant& constant : constants)
    json["specialization_constants"].push_back(constant_of(constant));
  std::string text = text_of(json);
  if (script::is_script(module)) {
    const script::Description description = LW_TRY(script::description_of(module));
    json["script"] = script_json(description);
    if (arguments.shader.entry.empty()) text = script_text(description);
  }
  print(arguments.json ? json_text(json, 2) : text);
  return Status::success;
}

}  // namespace lanewise::cli
