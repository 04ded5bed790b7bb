#include "front/glsl/source_set.h"

#include "base/error.h"
#include "base/files.h"

namespace lanewise::glsl {

namespace fs = std::filesystem;

SourceSet::SourceSet(std::shared_ptr<const Source> main, const Options& options)
    : main_(std::move(main)), options_(options) {}

Result<std::shared_ptr<const Source>> SourceSet::include(std::string_view name, std::string_view includer) {
  std::vector<fs::path> folders = options_.include_folders;
  if (!includer.empty()) folders.insert(folders.begin(), fs::path(includer).parent_path());

  std::string searched;
  for (const fs::path& folder : folders) {
    const fs::path path = folder / name;
    if (const auto known = included_.find(path.string()); known != included_.end()) return known->second;
    std::error_code absent;
    if (fs::is_regular_file(path, absent)) {
      std::shared_ptr<const Source> source = LW_TRY(read_source(path));
      return included_[path.string()] = std::move(source);
    }
    searched += fmt::format("{}'{}'", searched.empty() ? "" : ", ", folder.empty() ? "." : folder.string());
  }
  if (folders.empty()) return error({}, "cannot find <{}>, as no include folder is given", name);
  return error({}, "cannot find '{}' in {}", name, searched);
}

std::shared_ptr<const Source> SourceSet::find(std::string_view name) const {
  if (name == main_->name) return main_;
  const auto found = included_.find(name);
  return found != included_.end() ? found->second : nullptr;
}

uint32_t SourceSet::line_in_whole(std::string_view name, uint32_t line) const {
  return name == main_->name && line > 0 ? line + options_.first_line - 1 : line;
}

}  // namespace lanewise::glsl
