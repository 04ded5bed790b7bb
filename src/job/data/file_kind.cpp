#include "job/data/file_kind.h"

#include "base/error.h"
#include "base/files.h"

namespace lanewise::job {

Result<FileKind> kind_of_file(const std::filesystem::path& path) {
  if (path == "-") return FileKind::printed;
  const std::string ending = lower_case_ending(path);
  if (ending == ".npy") return FileKind::npy;
  if (ending == ".png") return FileKind::png;
  if (ending == ".jpg" || ending == ".jpeg") return FileKind::jpeg;
  if (ending == ".bin") return FileKind::raw;
  return error(in_file(path.string()), "a data file's name must end in .npy, .png, .jpg or .bin");
}

}  // namespace lanewise::job
