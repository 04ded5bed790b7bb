#include "driver/tools/process_ledger.h"

#include <cstdio>
#include <cstdlib>
#include <list>

#include <unistd.h>

namespace lanewise::driver {
namespace {

struct ProcessAccount {
  explicit ProcessAccount(const exec::Settings& first) : settings(first), ledger(first.ledger_folder) {
    // Unlike atexit, it learns the status, and the linker leaves it alone.
    on_exit([](int status, void* self) { static_cast<const ProcessAccount*>(self)->sum_up(status); }, this);
  }

  void sum_up(int status) const {
    if (getpid() != owner) return;
    const std::optional<exec::Summary> summary = ledger.unreported();
    if (!summary) return;
    std::fputs(summary->text(settings).c_str(), stderr);
    // The GNU C library goes on with the remaining handlers, and ends with the later status.
    if (status == 0 && summary->findings != 0) std::exit(1);
  }

  exec::Settings settings;
  exec::Ledger ledger;
  pid_t owner = getpid();
};

}  // namespace

exec::Ledger& process_ledger(const exec::Settings& settings) {
  static std::mutex mutex;
  // A forked process has an account of its own. Its parent's stays, for the pipelines that it has inherited.
  static auto* const accounts = new std::list<ProcessAccount>;
  const std::lock_guard lock(mutex);
  if (accounts->empty() || accounts->back().owner != getpid()) accounts->emplace_back(settings);
  return accounts->back().ledger;
}

}  // namespace lanewise::driver
