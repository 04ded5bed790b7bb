// The C that every object's header has. A program may include it many times.
#pragma once

#include <string>

namespace lanewise::cpu {

// The types that a caller fills in.
std::string c_support_types();
// Does for an object what SlotTable does for the device, and cuts a range of workgroups into tiles.
std::string c_support_functions();

// Headers that differ in this cannot share their support.
std::string c_support_version();

}  // namespace lanewise::cpu
