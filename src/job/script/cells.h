// A script's cells from and to data files. Errors have no location.
#pragma once

#include "job/data/compare.h"
#include "job/shader/request.h"
#include "spirv/script_abi.h"

namespace lanewise::job {

struct CellForm {
  script::Part type;
  std::array<uint32_t, 3> dimensions = {};  // x first; 0 for one that is lacking
};

struct Cells {
  CellForm form;
  std::vector<std::byte> bytes;
};

script::Part pixel_type();
// As written: the width first.
Result<std::array<uint32_t, 3>> dimensions_of(std::span<const uint64_t> lengths);

// Where the type is unknown, the file gives it.
Result<Cells> read_cells(const script::Part& type, const Transfer& input);
Result<> check_encodable(const CellForm& form, FileKind kind);
Result<std::string> encode_cells(const CellForm& form, std::span<const std::byte> bytes, FileKind kind);
Snapshot snapshot_of(const CellForm& form, std::span<const std::byte> bytes);

}  // namespace lanewise::job
