// The texts that name the parts of a shader.
#include <algorithm>
#include <ranges>

#include <lanewise/passes.h>

#include "back/reference/reference_device.h"
#include "base/files.h"
#include "front/glsl/compile.h"
#include "fuzz/fuzzer.h"
#include "fuzz/small_texts/readers.h"
#include "job/shader/fixed_bindings.h"
#include "job/shader/run_shader.h"
#include "runtime/watchdog.h"

namespace lanewise::test {
namespace {

constexpr std::string_view shader_of_named_things = R"(#version 450
layout(local_size_x = 2) in;
layout(constant_id = 0) const int turns = 2;
layout(constant_id = 1) const float gain = 0.5;
struct Pair { vec2 at; int count[2]; };
layout(binding = 0) buffer Data { mat2 turn; Pair pairs[2]; uint data[]; };
layout(binding = 1, rgba8) uniform writeonly image2D pictures[2];
layout(push_constant) uniform Settings { bool doubles; ivec2 bias; } settings;
shared uint tile[2];
uint calls;
uint square(uint x) {
  calls += 1u;
  return x * x;
}
void main() {
  uint id = gl_LocalInvocationIndex;
  Pair pair = pairs[id];
  for (int k = 0; k < turns; ++k) tile[id] = square(id + settings.bias.x);
  barrier();
  data[id] = tile[1u - id];
  imageStore(pictures[1], ivec2(id), vec4(turn * pair.at, gain, 1));
})";

// The files are not there to be read, and a large output would only be slow.
bool can_run(const job::ShaderRequest& request) {
  constexpr uint64_t most_elements = 1 << 12;
  const auto is_small = [](const job::Shape& shape) { return job::count_of(shape) <= most_elements; };
  return request.inputs.empty() && is_small({request.size.begin(), request.size.end()}) &&
         is_small({request.groups.begin(), request.groups.end()}) &&
         std::ranges::all_of(request.outputs, is_small, &job::Transfer::shape);
}

Result<job::ShaderRequest> request_in(std::string_view text) {
  job::ShaderRequest request;
  for (const std::string& line : lines_of(text)) {
    if (line.empty()) continue;
    const std::string_view value = std::string_view(line).substr(1);
    if (line[0] == 's') request.settings.push_back(LW_TRY(job::parse_setting(value)));
    if (line[0] == 'o') request.outputs.push_back(LW_TRY(job::parse_output(value)));
    if (line[0] == 'i') request.inputs.push_back(LW_TRY(job::parse_input(value)));
    if (line[0] == 'z' && request.groups.empty()) request.size = LW_TRY(job::parse_counts("--size", value));
    if (line[0] == 'g' && request.size.empty()) request.groups = LW_TRY(job::parse_counts("--groups", value));
  }
  return request;
}

}  // namespace

spirv::Module named_things(bool has_debug_info) {
  return glsl::compile(make_source("a.comp", shader_of_named_things), {.has_debug_info = has_debug_info}).value();
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(line.begin(), line.end());
  return lines;
}

void read_run_options(std::string_view text) {
  static const spirv::Module module = named_things();
  static const spirv::EntryPoint entry = spirv::entry_points(module).front();
  const Result<job::ShaderRequest> request = request_in(text);
  if (!succeeds(request)) return;
  succeeds(job::fix_bindings(module, entry, request->settings));
  if (!can_run(*request)) return;
  DispatchControl control;
  const Watchdog watchdog(control, std::chrono::milliseconds(5));
  succeeds(job::run_shader(module, **reference::create_device({.threads = 1}), *request, {.control = &control}));
}

void read_pass_list(std::string_view text) {
  static const spirv::Module original = named_things();
  spirv::Module module = original.clone();
  for (const std::string& line : lines_of(text)) {
    const Result<spirv::Pass> pass = passes::find_pass(line);
    if (!succeeds(pass) || !succeeds((*pass)(module))) return;
    LW_ASSERT(spirv::validate(module).ok());
  }
}

}  // namespace lanewise::test
