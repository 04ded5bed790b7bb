#include "symbols/source_files.h"

#include <filesystem>

#include "base/files.h"
#include "spirv/debug_record.h"
#include "spirv/lines.h"

namespace lanewise::symbols {
namespace {

namespace fs = std::filesystem;

std::string string_named(const spirv::Module& module, spirv::Id id) {
  const spirv::Instruction* string = module.find(id);
  return string != nullptr && string->opcode() == spv::Op::OpString ? string->string_operand(0) : "";
}

// glslang may put its options before the text, and then starts the count again.
std::string_view without_preamble(std::string_view text) {
  constexpr std::string_view restart = "#line 1\n";
  const size_t at = text.starts_with("// OpModuleProcessed") ? text.find(restart) : std::string_view::npos;
  return at != std::string_view::npos ? text.substr(at + restart.size()) : text;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

}  // namespace

SourceFiles::SourceFiles(const spirv::Module& module) : module_(module) {
  std::string* last = nullptr;
  for (const spirv::Instruction& each : module.section(spirv::Section::debug)) {
    if (each.opcode() == spv::Op::OpSource && each.operand_count() > 3) {
      last = &(carried_[string_named(module, each.id_operand(2))] = each.string_operand(3));
    } else if (each.opcode() == spv::Op::OpSourceContinued && last != nullptr) {
      *last += each.string_operand(0);
    }
  }
  for (const spirv::Instruction& each : module.section(spirv::Section::globals)) {
    const spirv::DebugRecord record(module, &each);
    if (record.is(NonSemanticShaderDebugInfo100DebugSource) && !record.text(1).empty()) {
      last = &(carried_[record.text(0)] = record.text(1));
    } else if (record.is(NonSemanticShaderDebugInfo100DebugSourceContinued) && last != nullptr) {
      *last += record.text(0);
    }
  }
}

std::shared_ptr<const Source> SourceFiles::named_by(spirv::Id file) {
  std::shared_ptr<const Source>& known = by_id_[file];
  if (known) return known;
  const std::string name = string_named(module_, file);
  std::shared_ptr<const Source>& source = by_name_[name];
  if (!source) source = module_.source(file);
  if (source) return known = source;

  const fs::path folder = fs::path(module_.origin().source ? module_.origin().source->name : "").parent_path();
  fs::path path = name;
  for (const fs::path& beside : {folder / name, folder / path.filename()}) {
    if (!is_file(path) && is_file(beside)) path = beside;
  }
  if (const auto text = carried_.find(name); text != carried_.end()) {
    source = make_source(path.string(), without_preamble(text->second));
  } else if (Result<std::shared_ptr<const Source>> read = is_file(path) ? read_source(path) : Error()) {
    source = *read;
  } else {
    source = make_source(name, "");
  }
  return known = source;
}

std::string_view line_text(const Source& source, uint32_t line) {
  const std::string_view text = spirv::lines_of(source.text, line, 1);
  return text.substr(0, text.find('\n'));
}

}  // namespace lanewise::symbols
