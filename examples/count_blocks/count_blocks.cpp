// A pass that makes a shader count how often each of its blocks runs: count_blocks IN.spv OUT.spv
#include <algorithm>
#include <fstream>
#include <iostream>

#include <lanewise/spirv.h>

namespace spirv = lanewise::spirv;

// The counts go to a buffer in a new, last set: one for each block, in the module's order.
static lanewise::Result<spirv::Changed> count_blocks(spirv::Module& module) {
  uint32_t set = 0;
  for (const spirv::Resource& resource : spirv::declared_resources(module)) set = std::max(set, resource.set + 1);

  spirv::Id counts = spirv::Id::none;
  uint32_t index = 0;
  spirv::Transformer edit(module);
  edit.on_other([&](spirv::Instruction& instruction) {
    if (!spirv::is_terminator(instruction.opcode())) return;
    spirv::Builder& build = edit.before();
    if (index == 0) counts = build.storage_buffer(set, 0, {{"counts", build.runtime_array_type(build.uint_type())}});
    const spirv::Id count = build.access_chain(counts, {build.uint_constant(0), build.uint_constant(index++)});
    const spirv::Id scope = build.uint_constant(static_cast<uint32_t>(spv::Scope::Device));
    const spirv::Id relaxed = build.uint_constant(0);
    build.emit(spv::Op::OpAtomicIIncrement, build.uint_type(), {count, scope, relaxed});
  });
  return edit.run();
}

static int fail(const std::string& message) {
  std::cerr << message;
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 3) return fail("usage: count_blocks IN.spv OUT.spv\n");
  std::ifstream in(argv[1], std::ios::binary);
  if (!in) return fail("cannot read the input\n");
  const std::string bytes(std::istreambuf_iterator<char>(in), {});

  lanewise::Result<spirv::Module> module = spirv::read_binary(std::as_bytes(std::span(bytes)));
  if (!module) return fail(module.error().to_string());

  spirv::PassQueue queue;
  queue.add("count-blocks", count_blocks).add("compact-ids", lanewise::passes::compact_ids).validate_each();
  if (const auto changed = queue.run(*module); !changed) return fail(changed.error().to_string());
  const std::vector<uint32_t> words = spirv::write_binary(*module);

  std::ofstream out(argv[2], std::ios::binary);
  out.write(reinterpret_cast<const char*>(words.data()), static_cast<std::streamsize>(std::span(words).size_bytes()));
  return out.flush() ? 0 : fail("cannot write the output\n");
}
