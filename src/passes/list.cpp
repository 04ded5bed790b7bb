// The passes by name. A new pass is one line of the table.
#include <algorithm>

#include <lanewise/passes.h>
#include <lanewise/spirv/reflect.h>

#include "base/error.h"
#include "spirv/scalar_text.h"

namespace lanewise::passes {
namespace {

using PassArguments = std::vector<std::string>;

struct ListedPass {
  PassInfo info;
  Result<Changed> (*run)(spirv::Module&, const PassArguments&);
};

template <Result<Changed> (*pass)(spirv::Module&)>
Result<Changed> plain(spirv::Module& module, const PassArguments&) {
  return pass(module);
}

// Each setting is "NAME:VALUE" or "ID:VALUE".
Result<Changed> specialize_by_text(spirv::Module& module, const PassArguments& settings) {
  const std::vector<spirv::SpecConstant> constants = spirv::spec_constants(module);
  std::map<uint32_t, uint64_t> values;
  for (const std::string& setting : settings) {
    const size_t colon = setting.rfind(':');
    if (colon == 0 || colon == std::string::npos) return error({}, "'{}' is not ID:VALUE or NAME:VALUE", setting);
    const std::string name = setting.substr(0, colon);
    const auto constant = std::ranges::find_if(constants, [&](const spirv::SpecConstant& each) {
      return name == each.name || name == std::to_string(each.spec_id);
    });
    if (constant == constants.end()) {
      return error(module.origin(), "the shader has no specialisation constant '{}'", name);
    }
    const Result<uint64_t> bits = spirv::parse_scalar(constant->type, setting.substr(colon + 1));
    if (!bits) return located(bits.error(), in_file("specialize=" + setting));
    if (!values.emplace(constant->spec_id, *bits).second) return error({}, "'{}' is given twice", name);
  }
  return specialize(module, values);
}

// clang-format off
constexpr ListedPass listed_passes[] = {
    {{"generate-initializers", "", "gives a null initialiser to variables that have none"}, plain<generate_initializers>},
    {{"decompose-initializers", "", "turns initialisers into stores"}, plain<decompose_initializers>},
    {{"zero-workgroup-memory", "", "clears shared variables at entry, with a barrier"}, plain<zero_workgroup_memory>},
    {{"lower-amd", "", "rewrites AMD's ballot, trinary, GCN and explicit vertex instructions as core and KHR ones"}, plain<lower_amd>},
    {{"logical-access-chains", "", "makes pointer chains logical, and drops Addresses"}, plain<logical_access_chains>},
    {{"merge-globals", "A+B", "moves these private globals into one shared storage buffer"}, merge_globals},
    {{"specialize", "ID:VALUE+...", "fixes every specialisation constant; ID may be a name"}, specialize_by_text},
    {{"inline", "", "replaces each call with the body of its function"}, plain<inline_calls>},
    {{"promote-variables", "", "turns Function variables into values and phis"}, plain<promote_variables>},
    {{"remove-dead-code", "", "removes what no result depends on"}, plain<remove_dead_code>},
    {{"strip-debug", "", "removes names, source text, lines and debug information"}, plain<strip_debug>},
    {{"compact-ids", "", "numbers the ids from 1, with no gaps"}, plain<compact_ids>},
};
// clang-format on

Result<PassArguments> split_pass_arguments(const PassInfo& pass, std::string_view text) {
  if (pass.arguments.empty()) return error({}, "the pass '{}' takes no arguments", pass.name);
  PassArguments arguments(1);
  for (size_t at = 0; at < text.size(); ++at) {
    // A value may have a sign of its own, as in "0:+1e+3".
    const std::string_view rest = text.substr(at + 1);
    const bool next_has_value = rest.substr(0, rest.find('+')).find(':') != std::string_view::npos;
    const bool in_value = arguments.back().find(':') != std::string::npos && !next_has_value &&
                          std::string_view(":eE").find(arguments.back().back()) != std::string_view::npos;
    if (text[at] == '+' && !in_value) {
      arguments.emplace_back();
    } else {
      arguments.back() += text[at];
    }
  }
  if (std::ranges::count(arguments, "") == 0) return arguments;
  return error({}, "the pass '{}' takes {}, not '{}'", pass.name, pass.arguments, text);
}

}  // namespace

Result<spirv::Pass> find_pass(std::string_view request) {
  const size_t equals = request.find('=');
  const std::string_view name = request.substr(0, equals);
  std::string known;
  for (const ListedPass& pass : listed_passes) {
    known += fmt::format("{}{}", known.empty() ? "" : ", ", pass.info.name);
    if (pass.info.name != name) continue;
    PassArguments arguments;
    if (equals != std::string_view::npos)
      arguments = LW_TRY(split_pass_arguments(pass.info, request.substr(equals + 1)));
    return spirv::Pass([run = pass.run, arguments](spirv::Module& module) { return run(module, arguments); });
  }
  return error({}, "unknown pass '{}'", name).note({}, "the passes are {}", known);
}

std::vector<PassInfo> list_passes() {
  std::vector<PassInfo> infos;
  for (const ListedPass& pass : listed_passes) infos.push_back(pass.info);
  return infos;
}

}  // namespace lanewise::passes
