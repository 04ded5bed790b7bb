// Fuzzes the parsers that are too small for a target each. The first byte of an input says which gets the rest.
#include <algorithm>

#include "amber/parse.h"
#include "base/files.h"
#include "check/suppressions.h"
#include "debug/texts.h"
#include "driver/cache_data.h"
#include "exec/settings.h"
#include "fuzz/small_texts/readers.h"
#include "fuzz/text_changes.h"
#include "job/data/compare.h"
#include "job/script/invocation.h"
#include "runtime/print_format.h"
#include "script/metadata.h"
#include "script/parts.h"
#include "spirv/scalar_text.h"

namespace lanewise::test {
namespace {

using enum spirv::ScalarKind;

constexpr spirv::ScalarType scalar_types[] = {{boolean, 32},          {signed_integer, 8},    {signed_integer, 64},
                                              {unsigned_integer, 16}, {unsigned_integer, 64}, {floating_point, 16},
                                              {floating_point, 32},   {floating_point, 64}};

void read_suppressions(std::string_view text) {
  const auto source = make_source("a.supp", text);
  const Result<check::Suppressions> rules = check::Suppressions::parse(source);
  LW_ASSERT(rules.ok() || rules.error().to_string().starts_with("a.supp:"));
  if (rules) rules->matches({.site = {.location = {source, 1}}, .variable = "tile[3].color"});
}

void read_word(std::string_view text) {
  succeeds(job::parse_invocation(text));
  succeeds(job::Allowance::parse(text));
  succeeds(debug::parse_coordinates(text));
  if (const auto list = exec::NumberList::parse(text, "--dispatch"); succeeds(list)) LW_ASSERT(!list->contains(0));
  if (const auto env = spirv::parse_target_env(text)) LW_ASSERT(env->spirv_minor <= 6);
  if (const auto format = format_named(text)) LW_ASSERT(format_named(format_name(*format)) == format);
  for (const spirv::ScalarType type : scalar_types) {
    const Result<uint64_t> bits = spirv::parse_scalar(type, text);
    if (!succeeds(bits)) continue;
    const Result<uint64_t> again = spirv::parse_scalar(type, spirv::format_scalar(type, *bits));
    LW_ASSERT(again.ok() && spirv::format_scalar(type, *again) == spirv::format_scalar(type, *bits));
  }
}

void read_job_numbers(std::string_view text) {
  const auto source = make_source("a.txt", text);
  succeeds(amber::parse_numbers(source));
  succeeds(amber::parse_hex_bytes(source, {source->text, 1}));
}

void read_print_format(std::string_view text) {
  std::vector<PrintValue> values;
  for (const spirv::ScalarType type : scalar_types)
    values.push_back({type, std::vector(1 + values.size() % 3, 0xFFEFFFFFFF7FFBFF >> (64 - type.bits))});
  std::ranges::rotate(values, values.begin() + text.size() % values.size());
  LW_ASSERT(format_print(text, values) == text || text.find('%') != std::string_view::npos);
}

// A path into its values, and on the next line the description.
void read_script_description(std::string_view text) {
  const std::string_view path = text.substr(0, text.find('\n'));
  const std::string_view json = text.substr(path.size());
  spirv::Module module;
  module.add_string(".lanewise.Script:" + std::string(json.substr(0, json.find('\0'))));
  const Result<script::Description> description = script::description_of(module);
  if (!succeeds(description)) return;
  std::vector<script::Part> values = description->variables;
  for (const script::Routine& routine : description->routines) values.push_back(script::argument_block(routine));
  for (script::Part& value : values) {
    value.offset = 0;
    if (const Result<script::Part> part = script::part_at(value, path); succeeds(part))
      LW_ASSERT(uint64_t{part->offset} + part->size <= value.size);
    if (script::leaf_count(value) > 4096) continue;
    script::for_each_leaf(value, [&](const script::Part& leaf, uint32_t offset) {
      LW_ASSERT(uint64_t{offset} + leaf.size <= value.size);
    });
  }
}

// No fuzzer finds a fingerprint, so the text follows an entry that is whole.
void read_pipeline_cache(std::string_view text) {
  const std::string key = Fingerprint::of(text).digits();
  const std::string code(text);
  LW_ASSERT(driver::read_entries(driver::written_entry(key, code) + code).at(key).get() == code);
}

struct Reader {
  char letter;
  void (*read)(std::string_view);
};

constexpr Reader readers[] = {
    {'s', read_suppressions},       {'w', read_word},           {'n', read_job_numbers}, {'f', read_print_format},
    {'m', read_script_description}, {'c', read_pipeline_cache}, {'o', read_run_options}, {'p', read_pass_list},
    {'d', read_debugger_commands},  {'h', read_dap_frames},     {'r', read_dap_requests}};

}  // namespace
}  // namespace lanewise::test

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  if (size < 2 || most < 2) return LLVMFuzzerMutate(data, size, most);
  return 1 + lanewise::test::change_text(data + 1, size - 1, most - 1, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lanewise::test;
  const std::string_view input = text_of(data, size);
  for (const Reader& reader : readers) {
    if (!input.starts_with(reader.letter)) continue;
    reader.read(input.substr(1));
    return 0;
  }
  return discard_input;
}
