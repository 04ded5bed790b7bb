// Holds Clang to our limits, as it has none on tokens, includes or the depth of most code.
//
// Nothing stops Clang's preprocessor midway, so a Refusal is thrown through it. Clang has no clean-up code for that,
// and its memory is lost.
#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

#include "front/rs/clang/importer.h"

namespace lanewise::rs {

class Budget : public clang::PPCallbacks {
 public:
  // It must be made on the thread that parses.
  Budget(const clang::SourceManager& files, Places& places) : files_(files), places_(places) {}

  void count(const clang::Token& token);

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    count(name);
  }
  void FileChanged(clang::SourceLocation place, FileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override;

 private:
  const clang::SourceManager& files_;
  Places& places_;
  uintptr_t stack_top_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  uint64_t tokens_ = 0;
  uint32_t includes_ = 0;
};

}  // namespace lanewise::rs
