#include "support/modules.h"

#include <sstream>

#include "base/error.h"
#include "base/files.h"

namespace lanewise::test {

Result<spirv::Module> read_words(const Words& words) {
  return spirv::read_binary(std::as_bytes(std::span(words)), in_file("a.spv"));
}

Result<spirv::Module> read_assembly(std::string_view text) { return spirv::read_text(make_source("a.spvasm", text)); }

spirv::Module compute_module(std::string_view declarations, std::string_view body) {
  // Names and decorations go before the types, wherever the test has them.
  std::string annotations;
  std::string names;
  std::string globals;
  std::istringstream lines(unindented(declarations));
  for (std::string line; std::getline(lines, line);) {
    const bool is_annotation = line.find("Decorat") != std::string::npos;
    (line.starts_with("OpName") ? names : is_annotation ? annotations : globals) += line + "\n";
  }
  spirv::Module module = must(read_assembly(fmt::format(R"(; Version: 1.3
    OpCapability Shader  OpCapability Int8  OpCapability Int16  OpCapability Int64
    OpCapability Float16  OpCapability Float64
    OpMemoryModel Logical GLSL450  OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1
    {} {}
    %void = OpTypeVoid  %bool = OpTypeBool  %int = OpTypeInt 32 1  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
    %main_type = OpTypeFunction %void
    {}
    %main = OpFunction %void None %main_type  %entry = OpLabel
    {}
    OpReturn  OpFunctionEnd)",
                                                        names, annotations, globals, body)));
  must(spirv::validate(module));
  return module;
}

spirv::Module compile_glsl(std::string_view text, const glsl::Options& options) {
  spirv::Module module = must(glsl::compile(make_source("a.comp", text), options));
  must(spirv::validate(module));
  return module;
}

std::string listing(const spirv::Module& module, spirv::IdStyle style) {
  return unindented(spirv::write_text(module, style));
}

std::string unindented(std::string_view text) {
  std::string kept;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines >> std::ws, line);) {
    if (!line.starts_with(';')) kept += line + "\n";
  }
  return kept;
}

spirv::Id id_named(const spirv::Module& module, std::string_view name) {
  for (const spirv::Instruction& debug : module.section(spirv::Section::debug)) {
    if (debug.opcode() == spv::Op::OpName && debug.string_operand(1) == name) return debug.id_operand(0);
  }
  throw std::runtime_error(fmt::format("nothing is named '{}'", name));
}

}  // namespace lanewise::test
