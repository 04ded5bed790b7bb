#include "differential/trial.h"

#include <fmt/ranges.h>

#include "api/devices.h"
#include "base/error.h"
#include "base/files.h"
#include "differential/expressions.h"
#include "differential/object_device.h"
#include "differential/shrink.h"
#include "front/glsl/compile.h"
#include "support/scratch_folder.h"

namespace lanewise::differential {
namespace {

constexpr uint32_t runs_per_seed = 2;

struct Setting {
  uint32_t subgroup_size = 0;
  cpu::CodeOptions code;
};

using Contents = std::vector<std::vector<uint32_t>>;  // as Shader::buffers

Setting any_setting(Dice& dice) {
  Setting setting = {
      dice.among({4U, 8U, 16U, 32U, 32U, 64U}),
      {dice.among({"", "", "x86-64-v2", "x86-64-v3"}), dice.among({0U, 0U, 0U, 1U, 2U, 4U, 8U, 16U, 32U})}};
  setting.code.uses_cache = false;
  if (!cpu::create_device({.threads = 1}, setting.code)) setting.code.target.clear();
  return setting;
}

Result<spirv::Module> module_of(const Shader& shader) {
  return glsl::compile(make_source("generated.comp", shader.glsl), {.env = {2, 5}});
}

Result<Contents> run_on(Device& device, const spirv::Module& module, const Program& program, const Shader& shader) {
  Contents contents;
  contents.reserve(shader.buffers.size());
  Bindings bindings;
  for (const BufferUse& buffer : shader.buffers) {
    std::vector<uint32_t>& words = contents.emplace_back(buffer.words);
    for (uint32_t index = 0; buffer.is_input && index < words.size(); ++index)
      words[index] = (index + 1) * program.input_step;
    bindings.bind(0, buffer.binding, {.buffer = std::as_writable_bytes(std::span(words))});
  }
  std::array parameters = program.parameters;
  bindings.push_constants = std::as_writable_bytes(std::span(parameters));
  LW_TRY(LW_TRY(device.create_kernel(module, {}))->dispatch(bindings, {.groups = program.groups}));
  return contents;
}

struct Verdict {
  Contents expected;
  bool agrees = false;
};

Result<Verdict> judge(const Program& program, const Shader& shader, const spirv::Module& module, const Setting& setting,
                      const Tampering& tamper) {
  const DeviceOptions options = {.subgroup_size = setting.subgroup_size, .threads = 1};
  Verdict verdict = {LW_TRY(run_on(*LW_TRY(open_device("reference", options)), module, program, shader))};
  spirv::Module copy = module.clone();
  if (tamper) tamper(copy);
  const auto create = setting.code.target == "aarch64" ? create_object_device : cpu::create_device;
  verdict.agrees = LW_TRY(run_on(*LW_TRY(create(options, setting.code)), copy, program, shader)) == verdict.expected;
  return verdict;
}

std::string job_text(uint64_t seed, const Program& program, const Setting& setting, const Contents& expected) {
  const Shader shader = print(program);
  std::string flags = fmt::format("--subgroup-size {}", setting.subgroup_size);
  if (!setting.code.target.empty()) flags += " --target " + setting.code.target;
  if (setting.code.width != 0) flags += fmt::format(" --width {}", setting.code.width);

  std::string buffers =
      fmt::format("BUFFER parameters DATA_TYPE uint32 DATA {} END\n", fmt::join(program.parameters, " "));
  std::string bindings = "  BIND BUFFER parameters AS push_constant\n";
  std::string expectations;
  for (const BufferUse& buffer : shader.buffers) {
    const std::string start =
        buffer.is_input ? fmt::format("SERIES_FROM {0} INC_BY {0}", program.input_step) : "FILL 0";
    buffers += fmt::format("BUFFER {} DATA_TYPE uint32 SIZE {} {}\n", buffer.name, buffer.words, start);
    bindings += fmt::format("  BIND BUFFER {} AS storage DESCRIPTOR_SET 0 BINDING {}\n", buffer.name, buffer.binding);
    if (!buffer.is_input)
      expectations += fmt::format("EXPECT {} IDX 0 EQ {}\n", buffer.name, fmt::join(expected[buffer.binding], " "));
  }
  return fmt::format(
      "#!amber\n# From seed {}; run it with {}\nSHADER compute generated GLSL\n{}END\n\n{}\n"
      "PIPELINE compute main\n  ATTACH generated\n{}END\n\nRUN main {}\n{}",
      seed, flags, shader.glsl, buffers, bindings, fmt::join(program.groups, " "), expectations);
}

Result<std::string> shrunk_job(uint64_t seed, const Program& program, const Setting& setting, const Tampering& tamper) {
  const auto verdict_on = [&](const Program& candidate) -> Result<Verdict> {
    const Shader shader = print(candidate);
    return judge(candidate, shader, LW_TRY(module_of(shader)), setting, tamper);
  };
  const Program small = shrink(program, [&](const Program& candidate) {
    const Result<Verdict> verdict = verdict_on(candidate);
    return verdict.ok() && !verdict.value().agrees;
  });
  return job_text(seed, small, setting, LW_TRY(verdict_on(small)).expected);
}

}  // namespace

Result<Findings> try_seed(uint64_t seed, const Tampering& tamper, const std::string& target) {
  const Program program = generate(seed);
  const Shader shader = print(program);
  const spirv::Module module = LW_TRY(module_of(shader));
  Dice dice(~seed);
  Findings findings;
  for (; findings.runs < runs_per_seed && findings.jobs.empty(); ++findings.runs) {
    Setting setting = any_setting(dice);
    if (!target.empty()) setting.code.target = target;
    if (LW_TRY(judge(program, shader, module, setting, tamper)).agrees) continue;
    findings.jobs.push_back(LW_TRY(shrunk_job(seed, program, setting, tamper)));
  }
  return findings;
}

Result<bool> agrees_with_glslang(uint64_t seed) {
  const Program program = generate(seed);
  const Shader shader = print(program);
  const test::ScratchFolder folder;
  folder.write("a.comp", shader.glsl);
  const std::string command =
      fmt::format("cd '{}' && glslangValidator --quiet --target-env vulkan1.2 a.comp", folder.path().string());
  if (std::system(command.c_str()) != 0) return error({}, "glslangValidator fails on seed {}", seed);
  const spirv::Module theirs = LW_TRY(spirv::read_binary(LW_TRY(read_file(folder.path() / "comp.spv"))));
  const spirv::Module ours = LW_TRY(module_of(shader));
  LW_TRY(spirv::validate(ours));
  const std::unique_ptr<Device> device = LW_TRY(open_device("reference", {.threads = 1}));
  const Contents expected = LW_TRY(run_on(*device, theirs, program, shader));
  return LW_TRY(run_on(*device, ours, program, shader)) == expected;
}

}  // namespace lanewise::differential
