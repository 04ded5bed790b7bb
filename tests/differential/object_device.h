// A device that runs each dispatch as a user of object files would: in a C program built against the header.
// Code for another architecture runs under qemu-user.
#pragma once

#include "back/cpu/cpu_device.h"

namespace lanewise::differential {

// Whether the compiler, and the emulator if it needs one, are installed.
bool can_run_objects(const std::string& target);

Result<std::unique_ptr<Device>> create_object_device(const DeviceOptions& options, const cpu::CodeOptions& code);

}  // namespace lanewise::differential
