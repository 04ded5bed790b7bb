#include "runtime/build_id.h"

#include <algorithm>
#include <span>

#include <link.h>

namespace lanewise {
namespace {

std::string_view id_among_notes(uintptr_t start, const ElfW(Phdr) & segment) {
  const size_t alignment = std::max<size_t>(segment.p_align, 4);
  const auto padded = [&](size_t size) { return (size + alignment - 1) / alignment * alignment; };
  for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
    const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(start + offset);
    const size_t contents = offset + padded(sizeof *note + note->n_namesz);
    if (note->n_type == NT_GNU_BUILD_ID) return {reinterpret_cast<const char*>(start + contents), note->n_descsz};
    offset = contents + padded(note->n_descsz);
  }
  return {};
}

int take_id_if_ours(dl_phdr_info* object, size_t /*size*/, void* result) {
  const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
  const auto holds_this_code = [&](const ElfW(Phdr) & segment) {
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    return segment.p_type == PT_LOAD && reinterpret_cast<uintptr_t>(&take_id_if_ours) - start < segment.p_memsz;
  };
  if (std::ranges::none_of(segments, holds_this_code)) return 0;
  auto& id = *static_cast<std::string_view*>(result);
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type == PT_NOTE && id.empty()) id = id_among_notes(object->dlpi_addr + segment.p_vaddr, segment);
  }
  return 1;
}

}  // namespace

std::string_view build_id() {
  std::string_view id;
  dl_iterate_phdr(take_id_if_ours, &id);
  return id;
}

}  // namespace lanewise
