#include "front/glsl/amd.h"

#include <lanewise/spirv/builder.h>

namespace lanewise::glsl {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::Decoration;

// Whether it holds an integer or a double, which Vulkan wants to be flat in a fragment shader's input.
bool needs_flat(const spirv::Module& module, Id type_id) {
  const Instruction& type = module.at(type_id);
  switch (type.opcode()) {
    case spv::Op::OpTypeInt: return true;
    case spv::Op::OpTypeFloat: return type.operand(0) == 64;
    case spv::Op::OpTypePointer:
      return spv::StorageClass{type.operand(0)} == spv::StorageClass::Input && needs_flat(module, type.id_operand(1));
    case spv::Op::OpTypeVector:
    case spv::Op::OpTypeMatrix:
    case spv::Op::OpTypeArray: return needs_flat(module, type.id_operand(0));
    default: return false;
  }
}

void make_explicit_integers_flat(spirv::Builder& build) {
  const spirv::Module& module = build.module();
  for (const Instruction& variable : module.section(Section::globals)) {
    const Id id = variable.result();
    if (variable.opcode() != spv::Op::OpVariable || !module.decoration(id, Decoration::ExplicitInterpAMD)) continue;
    if (needs_flat(module, variable.type()) && !module.decoration(id, Decoration::Flat)) {
      build.decorate(id, Decoration::Flat);
    }
  }
}

}  // namespace

std::string_view amd_preamble(std::string_view text) {
  const auto mentions = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  if (!mentions("GL_AMD_gcn_shader") || !mentions("ballotAMD")) return "";
  return "#extension GL_ARB_shader_ballot : enable\n#define ballotAMD ballotARB\n";
}

void complete_amd_declarations(spirv::Module& module) {
  std::vector<std::string> extensions;
  if (module.has_capability(spv::Capability::Groups)) extensions.emplace_back("SPV_AMD_shader_ballot");
  for (const Instruction& declaration : module.section(Section::imports)) {
    if (declaration.string_operand(0).starts_with("SPV_AMD_")) extensions.push_back(declaration.string_operand(0));
  }
  for (const Instruction& declaration : module.section(Section::extensions)) {
    if (declaration.string_operand(0).starts_with("SPV_AMD_")) extensions.push_back(declaration.string_operand(0));
  }
  if (extensions.empty()) return;

  spirv::Builder build(module);
  for (const std::string& extension : extensions) {
    build.require_extension(extension);
    if (extension == "SPV_AMD_shader_explicit_vertex_parameter") build.require(spv::Capability::InterpolationFunction);
  }
  make_explicit_integers_flat(build);
}

}  // namespace lanewise::glsl
