#include "back/cpu/object/header.h"

#include <algorithm>
#include <bit>
#include <filesystem>

#include <fmt/format.h>

#include "back/cpu/object/c_support.h"
#include "back/cpu/object/c_types.h"
#include "runtime/bindings.h"

namespace lanewise::cpu {
namespace {

using namespace fmt::literals;
using spirv::ResourceKind;

constexpr std::string_view header_form =
    R"(// The compute shader {origin}, compiled by Lanewise for {target}. Link with the object beside this file.
//
//   {name}_arguments arguments = {{0}};  // {{}} in C++
//   arguments.groups[0] = arguments.groups[1] = arguments.groups[2] = 1;  // and fill in the rest
//   void* scratch = malloc({NAME}_SCRATCH_BYTES);
//   const char* problem = {name}_run(&arguments, 0, {name}_group_count(&arguments), scratch);
#ifndef {guard}
#define {guard}

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {{
#endif

#ifndef LANEWISE_OBJECT_TYPES
#define LANEWISE_OBJECT_TYPES {version}
{support_types}
#elif LANEWISE_OBJECT_TYPES != {version}
#error "these headers come from different versions of Lanewise; compile their shaders again"
#endif

// Invocations in a workgroup.
#define {NAME}_WORKGROUP_SIZE_X {size_x}
#define {NAME}_WORKGROUP_SIZE_Y {size_y}
#define {NAME}_WORKGROUP_SIZE_Z {size_z}

// The working memory of one thread. It may have any alignment and any contents, and can be used again.
#define {NAME}_SCRATCH_BYTES {scratch_bytes}

// So many workgroups of a row run side by side. Much shorter ranges are slower.
#define {NAME}_GROUP_GRAIN {joined}

{structs}typedef struct {name}_arguments {{
  // Workgroups in x, y and z, as for vkCmdDispatch.
  uint32_t groups[3];
{members}  // May be null. Once it is not zero, the shader's loops end early.
  const volatile uint32_t* stop;
}} {name}_arguments;

// The product of `groups`.
static inline uint64_t {name}_group_count(const {name}_arguments* arguments);

// Runs the workgroups from `first` up to but not including `end`, numbered with x changing fastest, on this thread.
// Threads may run other ranges with the same arguments meanwhile, each with scratch of its own.{waiting}
// Returns null, or else a constant text that says what is wrong.
static inline const char* {name}_run(const {name}_arguments* arguments, uint64_t first, uint64_t end, void* scratch);

// ---- The rest is how that is done, and may change. ----

#ifndef LANEWISE_OBJECT_FUNCTIONS
#define LANEWISE_OBJECT_FUNCTIONS
{support_functions}
#endif

// The names tie this header to its object.
extern lanewise_detail_kernel {symbols};

static inline uint64_t {name}_group_count(const {name}_arguments* arguments) {{
  return lanewise_detail_count(arguments->groups);
}}

static inline const char* {name}_run(const {name}_arguments* arguments, uint64_t first, uint64_t end, void* scratch) {{
  const uint32_t* const groups = arguments->groups;
  lanewise_detail_call call;
  const void* slots[{slot_count}];
  struct {{
    uint32_t words[{word_count}];
    {table_type} addresses;
  }} parameters;
  uint32_t* const words = parameters.words;
  if (groups[0] && groups[1] && groups[2] && !lanewise_detail_count(groups)) return "{name}: there are too many workgroups";
  if (first > end || end > lanewise_detail_count(groups)) return "{name}: the range is not within 'groups'";
  if (first == end) return NULL;
  if (!scratch) return "{name}: 'scratch' is null";
  lanewise_detail_begin(&call, slots, sizeof slots / sizeof *slots, words, {word_count}, groups);
{binding}  if (arguments->stop) call.stop = arguments->stop;
  lanewise_detail_run(&call, groups, first, end, scratch, {tiles}, {single}, {joined});
  return *call.stop ? "{name}: it was stopped" : NULL;
}}

#ifdef __cplusplus
}}
#endif

#endif
)";

// That of the widest channel, if it divides the texel.
uint32_t texel_alignment(const Format& format) {
  const uint32_t widest = std::ranges::max(format.channels, {}, &Channel::bits).bits;
  return std::min(1U << std::countr_zero(format.bytes), std::bit_ceil((widest + 7) / 8));
}

class HeaderWriter {
 public:
  HeaderWriter(const Program& program, const Variant& variant, const ObjectFacts& facts)
      : program_(program),
        module_(program.module),
        resources_(program.entry.resources),
        variant_(variant),
        facts_(facts),
        plan_(program.entry, variant),
        globals_(facts.name),
        scope_(facts.name),
        types_(module_, facts.name, globals_) {
    globals_.claim(facts.name);
    for (const char* own : {"arguments", "run", "group_count"}) globals_.claim(facts.name + '_' + own);
    for (const char* own : {"buffer", "const_buffer", "image", "mipmapped_image"}) {
      globals_.claim(std::string("lanewise_") + own);
    }
    for (const char* own : {"groups", "push_constants", "stop", "clock", "addressable", "addressable_count"}) {
      scope_.claim(own);
    }
  }

  Header write() {
    Header header;
    header.members.resize(resources_.size());
    for (size_t index = 0; index < resources_.size(); ++index) {
      if (resources_[index].kind == ResourceKind::sampler) continue;
      const std::vector<size_t> aliases = aliases_of(index);
      header.members[index] = aliases[0] == index ? declare_resource(aliases) : header.members[aliases[0]];
      bind_resource(index, header.members[index], has_levels(aliases));
    }
    add_push_constants();
    add_addresses();
    add_clock();
    header.text = text();
    return header;
  }

 private:
  // The variables that name the same memory, itself among them.
  std::vector<size_t> aliases_of(size_t index) const {
    const spirv::Resource& own = resources_[index];
    std::vector<size_t> aliases;
    for (size_t other = 0; other < resources_.size(); ++other) {
      const spirv::Resource& each = resources_[other];
      if (each.set == own.set && each.binding == own.binding && each.kind != ResourceKind::sampler &&
          is_buffer(each) == is_buffer(own) && each.is_array == own.is_array) {
        aliases.push_back(other);
      }
    }
    return aliases;
  }

  bool has_levels(std::span<const size_t> aliases) const {
    return std::ranges::any_of(aliases, [&](size_t index) {
      return std::ranges::any_of(variant_.resources[index], &Variant::Element::has_mips);
    });
  }

  spirv::Layout layout_of(spirv::Id type) const { return {module_, type, spirv::Packing::decorated}; }

  std::string contents_of(size_t index) {
    if (is_buffer(resources_[index])) return types_.describe_block(layout_of(resources_[index].type));
    std::vector<std::string> formats;
    for (const Variant::Element& element : variant_.resources[index]) formats.push_back(format_name(element.format));
    if (std::ranges::count(formats, formats[0]) == std::ssize(formats)) formats.resize(1);
    return fmt::format("texels of {}", fmt::join(formats, ", "));
  }

  std::string declare_resource(std::span<const size_t> aliases) {
    const spirv::Resource& first = resources_[aliases[0]];
    bool is_written = false;
    size_t count = 0;
    for (const size_t index : aliases) {
      const spirv::Resource& each = resources_[index];
      const std::string name = name_in_source(module_, each);
      members_ += fmt::format("  // The {}{} at {}.{}{}: {}.\n", kind_name(each.kind),
                              name.empty() ? "" : " " + quoted_in_comment(name), each.set, each.binding,
                              each.writable ? "" : ", read only", contents_of(index));
      is_written |= each.writable;
      count = std::max(count, variant_.resources[index].size());
    }
    std::string_view type = is_written ? "buffer" : "const_buffer";
    if (!is_buffer(first)) type = has_levels(aliases) ? "mipmapped_image" : "image";
    std::string member =
        scope_.claim_member(name_in_source(module_, first), fmt::format("set{}_binding{}", first.set, first.binding));
    members_ += fmt::format("  lanewise_{} {}{};\n", type, member, first.is_array ? fmt::format("[{}]", count) : "");
    return member;
  }

  void bind_resource(size_t index, const std::string& member, bool is_mipmapped) {
    const spirv::Resource& resource = resources_[index];
    const ResourceSlots& place = plan_.resources[index];
    for (uint32_t element = 0; element < place.count; ++element) {
      const std::string name = resource.is_array ? fmt::format("{}[{}]", member, element) : member;
      if (is_buffer(resource)) {
        const uint32_t alignment = std::max(layout_of(resource.type).alignment(), 1U);
        require(fmt::format("lanewise_detail_buffer(slots, words, {0}, arguments->{1}.data, arguments->{1}.bytes, {2})",
                            place.first + element, name, alignment),
                fmt::format("'{}' is null, or not aligned to {} bytes", name, alignment));
        continue;
      }
      const Variant::Element& bound = variant_.resources[index][element];
      std::string levels = fmt::format("&arguments->{}, 1", name);
      if (is_mipmapped) {
        levels = fmt::format("arguments->{}.levels, {}", name,
                             bound.has_mips ? fmt::format("arguments->{}.level_count", name) : "1");
      }
      require(fmt::format("lanewise_detail_image(slots, words, {}, words + {}, {}, {}, {})", place.first + element,
                          (place.first_record + element * place.record_bytes) / sizeof(uint32_t), levels,
                          bound.format.bytes, texel_alignment(bound.format)),
              fmt::format("'{}' is null or misaligned, or its texels of {} bytes do not fit its pitches and size", name,
                          bound.format.bytes));
    }
  }

  void add_push_constants() {
    if (program_.entry.push_constants == spirv::Id::none) return;
    const spirv::Layout block = layout_of(module_.at(module_.at(program_.entry.push_constants).type()).id_operand(1));
    if (block.size() == 0) return;
    members_ += fmt::format("  {} push_constants;\n", types_.declare_block(block));
    binding_ += fmt::format("  slots[{}] = &arguments->push_constants;\n", push_constant_slot);
  }

  bool has_addresses() const { return module_.has_capability(spv::Capability::PhysicalStorageBufferAddresses); }

  void add_addresses() {
    if (!has_addresses()) return;
    members_ +=
        "  // All the memory that device addresses may point into. A device address is an ordinary address.\n"
        "  const lanewise_buffer* addressable;\n"
        "  size_t addressable_count;\n";
    require(fmt::format("lanewise_detail_addresses(slots + {}, &parameters.addresses, arguments->addressable, "
                        "arguments->addressable_count)",
                        plan_.slot_count),
            "'addressable' has too many buffers, or ones that are null, overlap or are too large");
  }

  void add_clock() {
    if (!facts_.reads_clock) return;
    members_ += "  // Gives the shader's clock its readings.\n  uint64_t (*clock)(void);\n";
    require("arguments->clock", "'clock' is null");
    binding_ += "  call.clock = arguments->clock;\n";
  }

  void require(std::string_view condition, std::string_view problem) {
    binding_ += fmt::format("  if (!{})\n    return \"{}: {}\";\n", condition, facts_.name, problem);
  }

  std::string text() const {
    const Location origin = module_.origin();
    const std::string file = origin.source ? std::filesystem::path(origin.source->name).filename().string() : "";
    const Target& target = program_.code.target;
    const auto [size_x, size_y, size_z] = program_.entry.workgroup_size;
    const bool is_joined = facts_.single_symbol != facts_.tiles_symbol;
    return fmt::format(
        fmt::runtime(header_form), "origin"_a = quoted_in_comment(file.empty() ? program_.entry.name : file),
        "target"_a = target.cpu == "generic" ? "aarch64" : target.cpu, "name"_a = facts_.name,
        "NAME"_a = in_capitals(facts_.name), "guard"_a = in_capitals(facts_.tiles_symbol) + "_H",
        "version"_a = c_support_version(), "support_types"_a = c_support_types(),
        "support_functions"_a = c_support_functions(), "size_x"_a = size_x, "size_y"_a = size_y, "size_z"_a = size_z,
        "scratch_bytes"_a = facts_.scratch_bytes + scratch_alignment, "joined"_a = facts_.joined_groups,
        "structs"_a = types_.definitions(), "members"_a = members_, "binding"_a = binding_,
        "waiting"_a = facts_.waits_for_others
                          ? "\n// A workgroup may wait for an earlier one, so start ranges in rising order."
                          : "",
        "symbols"_a = is_joined ? facts_.tiles_symbol + ", " + facts_.single_symbol : facts_.tiles_symbol,
        "tiles"_a = facts_.tiles_symbol, "single"_a = facts_.single_symbol,
        "slot_count"_a =
            fmt::format("{}{}", plan_.slot_count, has_addresses() ? " + LANEWISE_MAX_ADDRESSABLE + 1" : ""),
        "word_count"_a = plan_.address_table() / sizeof(uint32_t),
        "table_type"_a = has_addresses() ? "lanewise_detail_ranges" : "uint64_t");
  }

  const Program& program_;
  const spirv::Module& module_;
  const std::vector<spirv::Resource>& resources_;
  const Variant& variant_;
  const ObjectFacts& facts_;
  SlotPlan plan_;
  CScope globals_;
  CScope scope_;  // of the arguments
  CTypes types_;
  std::string members_;
  std::string binding_;  // the statements that fill the slots
};

}  // namespace

Header write_header(const Program& program, const Variant& variant, const ObjectFacts& facts) {
  return HeaderWriter(program, variant, facts).write();
}

bool is_written_header(std::string_view text) { return text.find("#define LANEWISE_OBJECT_TYPES") != text.npos; }

}  // namespace lanewise::cpu
