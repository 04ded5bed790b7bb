#include "spirv/debug_writer.h"

#include <algorithm>

namespace lanewise::spirv {

DebugWriter::DebugWriter(Builder& build)
    : builder_(build),
      set_(build.import("NonSemantic.Shader.DebugInfo.100")),
      no_expression_(global(DEBUG_INFO(DebugExpression), {})) {}

Id DebugWriter::global(uint32_t instruction, const Ids& operands) {
  Module& module = builder_.module();
  const Id type = builder_.void_type();
  return module
      .add_to_section(
          module.create(spv::Op::OpExtInst, type, module.new_id(), Operands{set_, instruction}.add_all(operands)))
      .result();
}

void DebugWriter::local(uint32_t instruction, const Ids& operands) {
  builder_.emit(spv::Op::OpExtInst, builder_.void_type(), Operands{set_, instruction}.add_all(operands));
}

Id DebugWriter::number(uint64_t value) { return builder_.uint_constant(std::min<uint64_t>(value, UINT32_MAX)); }

Id DebugWriter::text(std::string_view value) {
  const auto known = texts_.find(value);
  return known != texts_.end() ? known->second : texts_[std::string(value)] = builder_.add_string(value);
}

Id DebugWriter::source(Id file, const Source* contents) {
  constexpr size_t longest_text = 260'000;  // that one instruction has room for
  Id& described = sources_[file];
  if (described != Id::none) return described;
  if (contents == nullptr) return described = global(DEBUG_INFO(DebugSource), {file});

  std::string_view rest = contents->text;
  rest = rest.substr(0, rest.find('\0'));
  Ids pieces;
  do {
    size_t size = std::min(rest.size(), longest_text);
    for (int tries = 0; tries < 3 && size < rest.size() && (rest[size] & 0xC0) == 0x80; ++tries) --size;
    pieces.push_back(builder_.add_string(rest.substr(0, size)));
    rest.remove_prefix(size);
  } while (!rest.empty());
  described = global(DEBUG_INFO(DebugSource), {file, pieces[0]});
  for (const Id piece : std::span(pieces).subspan(1)) global(DEBUG_INFO(DebugSourceContinued), {piece});
  return described;
}

Id DebugWriter::compilation_unit(Id main_source, spv::SourceLanguage language) {
  constexpr uint32_t dwarf_version = 4;
  return global(DEBUG_INFO(DebugCompilationUnit), {number(DEBUG_INFO(Version)), number(dwarf_version), main_source,
                                                   number(static_cast<uint32_t>(language))});
}

}  // namespace lanewise::spirv
