#include "back/cpu/jit/loader.h"

#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ExecutorProcessControl.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#if __has_include(<llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>)
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif

#include "back/cpu/jit/compile.h"
#include "base/error.h"

namespace lanewise::cpu {
namespace {

namespace orc = llvm::orc;

// A kernel imports nothing, so each has a session of its own and shares no state with another.
struct Session {
  explicit Session(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session(std::move(process)), linker(session) {}
  Session(const Session&) = delete;
  ~Session() { llvm::consumeError(session.endSession()); }

  orc::ExecutionSession session;
  orc::ObjectLinkingLayer linker;
};

Error cannot_load(llvm::Error cause) {
  return unsupported({}, "the compiled code cannot be loaded: {}", llvm::toString(std::move(cause)));
}

}  // namespace

Result<LoadedCode> LoadedCode::load(std::span<const std::string> objects) {
  auto process = orc::SelfExecutorProcessControl::Create(nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process) return cannot_load(process.takeError());
  const auto owner = std::make_shared<Session>(std::move(*process));

  orc::JITDylib& library = owner->session.createBareJITDylib("kernel");
  for (const std::string& object : objects) {
    if (llvm::Error failed = owner->linker.add(library, llvm::MemoryBuffer::getMemBufferCopy(object))) {
      return cannot_load(std::move(failed));
    }
  }
  auto symbol = owner->session.lookup({&library}, kernel_symbol);
  if (!symbol) return cannot_load(symbol.takeError());

  LoadedCode code;
  code.memory_ = owner;
  code.function_ = symbol->getAddress().toPtr<KernelFunction>();
  return code;
}

}  // namespace lanewise::cpu
