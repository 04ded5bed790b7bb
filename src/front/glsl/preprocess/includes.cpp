#include "front/glsl/preprocess/includes.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"

namespace lanewise::glsl {

namespace fs = std::filesystem;

Result<std::shared_ptr<const Source>> Includes::read(std::string name, std::span<const Source* const> includers) {
  std::ranges::replace(name, '\\', '/');  // as it is written on Windows
  if (++count_ > limits::includes) return error({}, "there are more includes than the limit of {}", limits::includes);
  std::shared_ptr<const Source> source = LW_TRY(find(name, includers));
  bytes_ += source->text.size();
  if (bytes_ <= limits::source_bytes) return source;
  return error({}, "the included text is larger than the limit of {} MiB", limits::source_bytes >> 20);
}

Result<std::shared_ptr<const Source>> Includes::find(std::string_view name, std::span<const Source* const> includers) {
  std::vector<fs::path> folders;
  for (const Source* includer : includers) {
    const fs::path beside = fs::path(includer->name).parent_path();
    if (std::ranges::count(folders, beside) == 0) folders.push_back(beside);
  }
  folders.insert(folders.end(), folders_.begin(), folders_.end());

  std::string searched;
  for (const fs::path& folder : folders) {
    const fs::path path = folder / name;
    std::error_code absent;
    const fs::path identity = fs::canonical(path, absent);
    if (const auto known = known_.find(identity); known != known_.end()) return known->second;
    if (fs::is_regular_file(identity, absent)) {
      std::shared_ptr<const Source> source = LW_TRY(read_source(path));
      return known_[identity] = std::move(source);
    }
    searched += fmt::format("{}'{}'", searched.empty() ? "" : ", ", folder.empty() ? "." : folder.string());
  }
  if (folders.empty()) return error({}, "cannot find <{}>, as no include folder is given", name);
  return error({}, "cannot find '{}' in {}", name, searched);
}

}  // namespace lanewise::glsl
