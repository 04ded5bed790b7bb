#include "exec/ledger.h"

#include <algorithm>
#include <cstdio>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "runtime/fingerprint.h"

namespace lanewise::exec {
namespace {

constexpr std::string_view tally_ending = ".tally";

std::string_view ending_of(Remark kind) {
  constexpr std::string_view endings[] = {".finding", ".suppressed", ".warning"};
  return endings[static_cast<size_t>(kind)];
}

void add_tallies(int file, Summary& summary) {
  Tally tally;
  for (off_t offset = 0; pread(file, &tally, sizeof tally, offset) == sizeof tally; offset += sizeof tally) {
    if (tally.pipelines != 0) summary.tallies.try_emplace(tally.name(), Tally{tally.letters}).first->second.add(tally);
  }
}

std::string counted(uint64_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

}  // namespace

Summary Summary::of_folder(const std::filesystem::path& folder) {
  Summary summary;
  std::set<std::pair<std::filesystem::file_time_type, std::string>> texts;
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string ending = entry.path().extension().string();
    summary.findings += ending == ending_of(Remark::finding) ? 1 : 0;
    summary.suppressed += ending == ending_of(Remark::suppressed_finding) ? 1 : 0;
    if (ending == tally_ending) {
      const int file = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC);
      add_tallies(file, summary);
      close(file);
    } else if (ending == ending_of(Remark::finding) || ending == ending_of(Remark::warning)) {
      if (const auto source = read_source(entry.path())) texts.emplace(entry.last_write_time(ignored), (*source)->text);
    }
  }
  for (const auto& [time, text] : texts) summary.remarks += text;
  return summary;
}

std::string Summary::text(const Settings& settings) const {
  std::vector<Tally> rows;
  Tally total;
  for (const auto& [name, tally] : tallies) total.add(rows.emplace_back(tally));

  std::string said = remarks;
  if (rows.empty() && findings == 0) return said + "lanewise: warning: the program made no pipeline on this driver\n";
  if (settings.profiles) said += profile_table(rows);
  const auto is_chosen = [&](const Tally& each) {
    return each.checked + each.dumped != 0 || settings.chooses(each.name());
  };
  if (!rows.empty() && std::ranges::none_of(rows, is_chosen)) {
    said += fmt::format(
        "lanewise: warning: no pipeline has a name that was asked for; one is '{}', and --profile lists all\n",
        printable(rows[0].name()));
  }
  const std::string all = counted(total.dispatches, "dispatch", "dispatches");
  if (!settings.dump_folder.empty())
    said += fmt::format("lanewise: saved {} of {} in {}\n", total.dumped, all, settings.dump_folder.string());
  if (settings.checks) {
    said += fmt::format("lanewise: checked {} of {}: {}{}\n", total.checked, all,
                        findings != 0 ? counted(findings, "finding", "findings") : "no findings",
                        suppressed != 0 ? fmt::format(", and {} suppressed", suppressed) : "");
  }
  return said;
}

Ledger::Ledger(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::string name = (folder_ / "XXXXXX").string().append(tally_ending);
  if (!folder_.empty()) tally_file_ = mkostemps(name.data(), tally_ending.size(), O_CLOEXEC);
  if (tally_file_ >= 0) return;
  folder_.clear();
  tally_file_ = memfd_create("lanewise-tallies", MFD_CLOEXEC);
}

Ledger::~Ledger() { close(tally_file_); }

void Ledger::remark(Remark kind, std::string_view key, const std::string& text) {
  const std::string name = Fingerprint::of(key).digits().append(ending_of(kind));
  const std::lock_guard lock(mutex_);
  if (!remarked_.insert(name).second) return;
  std::error_code ignored;
  if (!folder_.empty() && (std::filesystem::exists(folder_ / name, ignored) || write_file(folder_ / name, text)))
    return;
  printed_.findings += kind == Remark::finding ? 1 : 0;
  printed_.suppressed += kind == Remark::suppressed_finding ? 1 : 0;
  std::fputs(text.c_str(), stderr);
}

uint64_t Ledger::new_slot() {
  const std::lock_guard lock(mutex_);
  if (free_slots_.empty()) return slots_++;
  const uint64_t slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

void Ledger::retire(uint64_t slot, const Tally& tally, const std::string& group) {
  const std::lock_guard lock(mutex_);
  const auto [known, is_first] = retired_.try_emplace(group, slot, tally);
  if (is_first) return;
  auto& [group_slot, sum] = known->second;
  sum.add(tally);
  store(group_slot, sum);
  store(slot, {});
  free_slots_.push_back(slot);
}

void Ledger::store(uint64_t slot, const Tally& tally) const {
  // A full disk costs a count, which is no reason to stop the program.
  std::ignore = pwrite(tally_file_, &tally, sizeof tally, static_cast<off_t>(slot * sizeof tally));
}

std::optional<Summary> Ledger::unreported() const {
  const std::lock_guard lock(mutex_);
  if (!folder_.empty() && printed_.findings == 0) return std::nullopt;
  Summary summary = printed_;
  add_tallies(tally_file_, summary);
  return summary;
}

}  // namespace lanewise::exec
