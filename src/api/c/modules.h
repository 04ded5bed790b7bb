#pragma once

#include <mutex>

#include <lanewise/spirv/module.h>

struct lanewise_module {
  explicit lanewise_module(lanewise::spirv::Module valid);

  lanewise::spirv::Module module;
  std::vector<uint32_t> words;
  mutable std::mutex mutex;  // a module makes its indexes as it is read
};
