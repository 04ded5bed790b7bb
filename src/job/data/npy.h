// NumPy's .npy files, versions 1 to 3, of booleans, integers or floats.
#pragma once

#include "job/data/array.h"

namespace lanewise::job {

// Either byte order, and C or Fortran order. Booleans become 8-bit integers. Errors have no location.
Result<Array> decode_npy(std::vector<std::byte> file);

std::string encode_npy(const Array& array);

// As Python prints it: "(3,)" or "(2, 3)".
std::string shape_text(const Shape& shape);

}  // namespace lanewise::job
