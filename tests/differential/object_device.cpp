// The program maps the bound memory at the addresses that it has here, so that device addresses in it stay right.
#include "differential/object_device.h"

#include <set>

#include <fmt/format.h>

#include "back/cpu/object/object.h"
#include "base/error.h"
#include "base/files.h"

namespace lanewise::differential {
namespace {

namespace fs = std::filesystem;

// The ranges grow from one workgroup, so they start and end at many places in a tile.
constexpr std::string_view main_form = R"(#define _GNU_SOURCE
#include "kernel.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
static const struct {{ uintptr_t start; size_t bytes; }} pages[] = {{{pages}{{0, 0}}}}, blocks[] = {{{blocks}{{0, 0}}}};
uint64_t ticks(void) {{ static uint64_t now; return ++now; }}
int main(void) {{
  static kernel_arguments arguments;
  FILE* memory = fopen("memory", "r+b");
  char* scratch = malloc(KERNEL_SCRATCH_BYTES + 1);
  memset(scratch, 0xA5, KERNEL_SCRATCH_BYTES + 1);
  for (int i = 0; pages[i].bytes; ++i) {{
    void* wanted = (void*)pages[i].start;
    if (mmap(wanted, pages[i].bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != wanted) return 9;
  }}
  for (int i = 0; blocks[i].bytes; ++i) if (!fread((void*)blocks[i].start, blocks[i].bytes, 1, memory)) return 8;
{statements}
  for (uint64_t first = 0, step = 1, count = kernel_group_count(&arguments); first < count; step += step + 1) {{
    const uint64_t end = first + step < count ? first + step : count;
    const char* problem = kernel_run(&arguments, first, end, scratch + 1);
    if (problem) return puts(problem), 1;
    first = end;
  }}
  rewind(memory);
  for (int i = 0; blocks[i].bytes; ++i) fwrite((void*)blocks[i].start, blocks[i].bytes, 1, memory);
  return fclose(memory);
}}
)";

struct Tools {
  std::string compiler = "cc";
  std::string emulator;
};

Tools tools_for(const cpu::Target& target) {
  const bool is_foreign = target.architecture == cpu::Architecture::aarch64 && !target.lacking.empty();
  return is_foreign
             ? Tools{"aarch64-linux-gnu-gcc", "qemu-aarch64 -U LD_PRELOAD -cpu cortex-a53 -L /usr/aarch64-linux-gnu"}
             : Tools();
}

uintptr_t address_of(Buffer memory) { return reinterpret_cast<uintptr_t>(memory.data()); }

// The C that fills in the arguments, and the memory that it names.
class Caller {
 public:
  Caller(const cpu::Program& program, const cpu::Header& header, const Bindings& bindings, const Dispatch& dispatch) {
    const auto has_member = [&](std::string_view text) { return header.text.find(text) != std::string::npos; };
    for (size_t axis = 0; axis < 3; ++axis)
      assign(fmt::format("groups[{}]", axis), std::to_string(dispatch.groups[axis]));
    for (size_t index = 0; index < header.members.size(); ++index) {
      const spirv::Resource& resource = program.entry.resources[index];
      const std::string& member = header.members[index];
      std::span<const Descriptor> bound = bindings.at(resource.set, resource.binding);
      if (resource.count != 0) bound = bound.first(resource.count);
      for (size_t element = 0; !member.empty() && element < bound.size(); ++element) {
        const std::string name = resource.is_array ? fmt::format("{}[{}]", member, element) : member;
        if (resource.kind <= spirv::ResourceKind::uniform_buffer) {
          assign(name + ".data", share(bound[element].buffer));
          assign(name + ".bytes", std::to_string(bound[element].buffer.size()));
        } else {
          bind_image(name, *bound[element].image,
                     has_member("mipmapped_image " + member + (resource.is_array ? "[" : ";")));
        }
      }
    }
    if (has_member(" push_constants;")) {
      statements_ += fmt::format("memcpy(&arguments.push_constants, {0}, {1} < {2} ? {1} : {2});\n",
                                 share(bindings.push_constants), bindings.push_constants.size(),
                                 "sizeof arguments.push_constants");
    }
    if (has_member(" addressable;")) bind_addressable(bindings.addressable);
    if (has_member("arguments->clock")) assign("clock", "ticks");
  }

  std::string source() const {
    constexpr uintptr_t page = 1 << 16;
    std::set<uintptr_t> touched;
    std::string blocks;
    for (const Buffer block : blocks_) {
      blocks += fmt::format("{{{}u, {}}}, ", address_of(block), block.size());
      for (uintptr_t at = address_of(block) / page; at * page < address_of(block) + block.size(); ++at)
        touched.insert(at);
    }
    std::string pages;
    for (const uintptr_t at : touched) pages += fmt::format("{{{}u, {}}}, ", at * page, page);
    return fmt::format(fmt::runtime(main_form), fmt::arg("pages", pages), fmt::arg("blocks", blocks),
                       fmt::arg("statements", statements_));
  }

  std::vector<std::byte> memory() const {
    std::vector<std::byte> bytes;
    for (const Buffer block : blocks_) bytes.insert(bytes.end(), block.begin(), block.end());
    return bytes;
  }

  void restore(std::span<const std::byte> bytes) const {
    for (const Buffer block : blocks_) {
      std::copy_n(bytes.begin(), block.size(), block.begin());
      bytes = bytes.subspan(block.size());
    }
  }

 private:
  void assign(std::string_view member, std::string_view value) {
    statements_ += fmt::format("arguments.{} = {};\n", member, value);
  }

  std::string share(Buffer memory) {
    if (!memory.empty()) blocks_.push_back(memory);
    return fmt::format("(void*){}u", address_of(memory));
  }

  void bind_image(const std::string& name, const Image& image, bool is_mipmapped) {
    if (is_mipmapped) assign(name + ".level_count", std::to_string(image.level_count));
    for (uint32_t index = 0; index < (is_mipmapped ? image.level_count : 1); ++index) {
      const auto& [data, width, height, depth, row_pitch, slice_pitch] = image.levels[index];
      const size_t bytes = (depth - 1) * slice_pitch + (height - 1) * row_pitch + width * image.format.bytes;
      assign(is_mipmapped ? fmt::format("{}.levels[{}]", name, index) : name,
             fmt::format("(lanewise_image){{{}, {}, {}, {}, {}, {}, {}}}", share({data, bytes}), bytes, width, height,
                         depth, row_pitch, slice_pitch));
    }
  }

  void bind_addressable(std::span<const Buffer> buffers) {
    std::string list;
    for (const Buffer buffer : buffers) list += fmt::format("{{{}, {}}}, ", share(buffer), buffer.size());
    assign("addressable", fmt::format("(lanewise_buffer[]){{{}{{0, 0}}}}", list));
    assign("addressable_count", std::to_string(buffers.size()));
  }

  std::string statements_;
  std::vector<Buffer> blocks_;
};

class ObjectKernel : public Kernel {
 public:
  explicit ObjectKernel(cpu::Program program) : program_(std::move(program)) {}

  const spirv::Module& module() const override { return program_.module; }
  const spirv::EntryPoint& entry_point() const override { return program_.entry; }

  Result<> dispatch(const Bindings& bindings, const Dispatch& dispatch) override {
    std::string folder = fs::temp_directory_path() / "lanewise-object-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) return error(in_file(folder), "cannot make it");
    const Result<> done = dispatch_in(folder, bindings, dispatch);
    fs::remove_all(folder);
    return done;
  }

 private:
  Result<> dispatch_in(const fs::path& folder, const Bindings& bindings, const Dispatch& dispatch) {
    const cpu::Variant variant = cpu::variant_for(entry_point(), bindings);
    if (!objects_.contains(variant)) objects_[variant] = LW_TRY(cpu::compile_object(program_, variant, "kernel"));
    const cpu::Object& object = objects_[variant];
    const Caller caller(program_, object.header, bindings, dispatch);
    LW_TRY(write_file(folder / "kernel.o", object.bytes));
    LW_TRY(write_file(folder / "kernel.h", object.header.text));
    LW_TRY(write_file(folder / "main.c", caller.source()));
    LW_TRY(write_file(folder / "memory", caller.memory()));

    // The first link fails if the object imports anything at all.
    const Tools tools = tools_for(program_.code.target);
    const std::string command = fmt::format(
        "cd '{0}' && ({1} -shared -nostdlib -Wl,-z,defs,-z,text kernel.o -o alone.so && "
        "{1} -std=c99 -pedantic -Wall -Wextra -Werror main.c kernel.o -o main && {2} ./main || echo status $?) >log "
        "2>&1",
        folder.string(), tools.compiler, tools.emulator);
    const int status = std::system(command.c_str());
    const std::string log = LW_TRY(read_source(folder / "log"))->text;
    if (status != 0 || !log.empty()) return error(module().origin(), "the object's program failed: {}", log);
    caller.restore(LW_TRY(read_file(folder / "memory")));
    return {};
  }

  cpu::Program program_;
  std::map<cpu::Variant, cpu::Object> objects_;
};

class ObjectDevice : public Device {
 public:
  ObjectDevice(uint32_t subgroup_size, cpu::CodeChoice code) : subgroup_size_(subgroup_size), code_(std::move(code)) {}

  std::string name() const override { return "object"; }
  std::string description() const override { return "object files for " + code_.target.cpu; }

  Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) override {
    return std::make_unique<ObjectKernel>(LW_TRY(cpu::Program::prepare(module, options, code_, subgroup_size_)));
  }

 private:
  uint32_t subgroup_size_;
  cpu::CodeChoice code_;
};

}  // namespace

bool can_run_objects(const std::string& target) {
  const Result<cpu::Target> found = cpu::find_target(target);
  if (!found) return false;
  const Tools tools = tools_for(*found);
  if (tools.emulator.empty()) return found->lacking.empty();
  return std::system(
             fmt::format("({} --version && {} --version) >/dev/null 2>&1", tools.compiler, tools.emulator).c_str()) ==
         0;
}

Result<std::unique_ptr<Device>> create_object_device(const DeviceOptions& options, const cpu::CodeOptions& code) {
  return std::make_unique<ObjectDevice>(options.subgroup_size, LW_TRY(cpu::CodeChoice::of(code)));
}

}  // namespace lanewise::differential
