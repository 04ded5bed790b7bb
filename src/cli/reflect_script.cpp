#include "cli/reflect_script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace lanewise::cli {
namespace {

using script::Part;

Json part_json(const Part& part) {
  Json json = {{"name", part.name}, {"type", part.type}, {"offset", part.offset}, {"size", part.size}};
  if (part.kind == Part::Kind::handle && !part.parts.empty() && part.parts[0].size > 0)
    json["cells"] = part.parts[0].type;
  for (size_t index = 0; part.kind == Part::Kind::record && index < part.parts.size(); ++index)
    json["members"].push_back(part_json(part.parts[index]));
  return json;
}

Json parts_json(std::span<const Part> parts) {
  Json json = Json::array();
  for (const Part& part : parts) json.push_back(part_json(part));
  return json;
}

std::string_view kind_of(const script::Routine& routine) {
  using enum script::Routine::Kind;
  return routine.kind == kernel ? "kernel" : routine.kind == reduction ? "reduction" : "invokable";
}

}  // namespace

Json script_json(const script::Description& script) {
  Json json = {{"global_size", script.global_bytes},
               {"globals", parts_json(script.variables)},
               {"constants", parts_json(script.constants)},
               {"allocations", Json::array()},
               {"functions", Json::array()}};
  for (const script::Handle& handle : script.handles) {
    if (handle.is_exported) json["allocations"].push_back(part_json(handle.value));
  }
  for (const script::Routine& each : script.routines) {
    json["functions"].push_back({{"name", each.name},
                                 {"kind", kind_of(each)},
                                 {"inputs", parts_json(each.inputs)},
                                 {"result", each.result.empty() ? Json() : part_json(each.result[0])}});
  }
  return json;
}

std::string script_text(const script::Description& script) {
  const auto declared = [](const Part& part) { return part.type + " " + part.name; };
  std::string text;
  for (const script::Routine& each : script.routines) {
    std::vector<std::string> inputs;
    for (const Part& input : each.inputs) inputs.push_back(declared(input));
    text += fmt::format("{} {}({}){}\n", kind_of(each), each.name, fmt::join(inputs, ", "),
                        each.result.empty() ? "" : " -> " + each.result[0].type);
  }
  if (script.global_bytes > 0) text += fmt::format("globals, {} bytes\n", script.global_bytes);
  for (const Part& each : script.variables)
    text += fmt::format("    {:<31} offset {}, size {}\n", declared(each), each.offset, each.size);
  for (const Part& each : script.constants) text += fmt::format("constant {}\n", declared(each));
  for (const script::Handle& handle : script.handles) {
    const Part& cells = handle.value.parts[0];
    if (handle.is_exported)
      text += fmt::format("{} {}{}\n", handle.is_pointer ? "bound pointer" : "allocation", handle.value.name,
                          cells.size > 0 ? ", of " + cells.type : "");
  }
  return text;
}

}  // namespace lanewise::cli
