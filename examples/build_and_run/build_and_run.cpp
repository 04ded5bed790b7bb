// Builds a compute shader that counts the steps of Collatz sequences, and runs it: build_and_run [DEVICE]
#include <iostream>
#include <vector>

#include <lanewise/run.h>
#include <lanewise/spirv.h>

namespace spirv = lanewise::spirv;
using spirv::Id;

constexpr uint32_t group_size = 64;

// Invocation i starts from first + i, and writes to steps[i] how long it takes to reach 1.
static lanewise::Result<spirv::Module> build_collatz() {
  spirv::Module module;
  spirv::Builder build(module);
  const Id u32 = build.uint_type();
  const Id zero = build.uint_constant(0);
  const Id one = build.uint_constant(1);
  const Id results = build.storage_buffer(0, 0, {{"steps", build.runtime_array_type(u32)}});
  const Id settings = build.push_constants({{"first", u32}});

  spirv::Function& function = build.begin_function(build.void_type());
  const Id i = build.extract(build.load(build.built_in(spv::BuiltIn::GlobalInvocationId)), {0});
  const Id n = build.local_variable(function, u32);
  const Id steps = build.local_variable(function, u32, zero);
  build.store(n, build.add(build.load(build.access_chain(settings, {zero})), i));

  const auto advance = [&] {
    const Id now = build.load(n);
    const auto halve = [&] { build.store(n, build.shift_right(now, one)); };
    const auto grow = [&] { build.store(n, build.add(build.multiply(now, build.uint_constant(3)), one)); };
    build.if_(build.equal(build.and_(now, one), zero), halve, grow);
    build.store(steps, build.add(build.load(steps), one));
  };
  build.loop({.condition = [&] { return build.greater(build.load(n), one); }, .body = advance});
  build.store(build.access_chain(results, {zero, i}), build.load(steps));
  build.return_();

  build.compute_entry_point(function.id(), "main", {group_size, 1, 1});
  if (const auto finished = build.finish(); !finished) return finished.error();
  return module;
}

static lanewise::Result<> run_collatz(const std::string& device) {
  const auto module = build_collatz();
  if (!module) return module.error();

  auto shader = lanewise::Shader::create(*module, {.device = device});
  if (!shader) return shader.error();
  std::vector<uint32_t> steps(100);
  if (auto bound = shader->bind("steps", steps); !bound) return bound;
  if (auto set = shader->set("first", 1); !set) return set;
  // Lanewise drops the stores past the end of a buffer, so the last workgroup needs no test.
  if (auto ran = shader->dispatch((steps.size() + group_size - 1) / group_size); !ran) return ran;

  for (size_t i = 0; i < steps.size(); ++i) std::cout << i + 1 << ' ' << steps[i] << '\n';
  return {};
}

int main(int argc, char** argv) {
  const lanewise::Result<> result = run_collatz(argc > 1 ? argv[1] : "cpu");
  if (!result) std::cerr << result.error().to_string();
  return result ? 0 : 1;
}
