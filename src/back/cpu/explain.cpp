// It reports what code generation did, and works nothing out a second time.
#include "back/cpu/explain.h"

#include <set>

#include <fmt/ranges.h>

#include "back/cpu/jit/compile.h"
#include "base/error.h"
#include "runtime/bindings.h"
#include "spirv/lines.h"

namespace lanewise::cpu {
namespace {

using codegen::Form;
using codegen::Remark;
using lane::Node;
using lane::Op;

std::string count_of(uint32_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

class Explainer {
 public:
  Explainer(const Program& program, const Variant& variant, const lane::Kernel& kernel)
      : program_(program), slots_(program.entry, variant), kernel_(kernel) {}

  void add(const Node& node, Remark remark) {
    Line& line = lines_[node.line];
    if (node.is_access()) {
      const std::string place = place_of(node);
      if (!place.empty()) line.accesses.emplace(remark.form, on_access(node, remark, place));
    } else if (node.op == Op::loop || node.op == Op::branch) {
      line.control = std::max(line.control.value_or(std::pair(remark.form, node.op)), std::pair(remark.form, node.op));
    } else {
      line.arithmetic = std::max(line.arithmetic.value_or(remark.form), remark.form);
    }
  }

  std::string text() const {
    std::string text;
    for (const auto& [line, said] : lines_) {
      std::vector<std::string> remarks;
      if (said.control) {
        const auto [form, op] = *said.control;
        remarks.push_back(fmt::format("{} {}", form == Form::divergent ? "divergent" : "uniform", name_of(op)));
      }
      for (const auto& [form, remark] : said.accesses) remarks.push_back(remark);
      if (said.arithmetic && line.number != 0) {
        constexpr std::array words = {"uniform arithmetic", "scalar arithmetic, with an offset for each lane",
                                      "vector arithmetic"};
        remarks.emplace_back(words[static_cast<size_t>(*said.arithmetic)]);
      }
      if (remarks.empty()) continue;
      const std::shared_ptr<const Source> source = source_of(line);
      text += fmt::format("{}{}: {}\n", source->name, line.number == 0 ? "" : fmt::format(":{}", line.number),
                          fmt::join(remarks, "; "));
      std::string_view quoted = line.number == 0 ? "" : spirv::lines_of(source->text, line.number, 1);
      quoted.remove_prefix(std::min(quoted.size(), quoted.find_first_not_of(" \t\n")));
      if (!quoted.empty()) text += fmt::format("    {}\n", quoted.substr(0, quoted.find('\n')));
    }
    return text;
  }

 private:
  struct Line {
    std::optional<std::pair<Form, Op>> control;                       // a loop speaks for its own test
    std::set<std::pair<Form, std::string>, std::greater<>> accesses;  // the slowest first
    std::optional<Form> arithmetic;
  };

  std::shared_ptr<const Source> source_of(lane::SourceLine line) const {
    const spirv::Id file{line.file};
    if (auto source = program_.module.source(file)) return source;
    const spirv::Instruction* name = line.number != 0 ? program_.module.find(file) : nullptr;
    return name != nullptr ? in_file(name->string_operand(0)).source : program_.module.origin().source;
  }

  // As `run` names it. Empty for the sizes and counts that the dispatch passes.
  std::string place_of(const Node& access) const {
    switch (kernel_.space_of(access)) {
      case lane::Space::shared: return "shared memory";
      case lane::Space::local: return "a private array";
      case lane::Space::table: return "a constant array";
      default: break;
    }
    const Node* slot = access.operands[lane::Access::slot];
    if (!slot->is_constant()) return "a buffer or image chosen at run time";
    if (slot->immediate == push_constant_slot) return "the push constants";
    for (size_t index = 0; index < slots_.resources.size(); ++index) {
      if (slot->immediate - slots_.resources[index].first >= slots_.resources[index].count) continue;
      const spirv::Resource& resource = program_.entry.resources[index];
      const std::string name = name_in_source(program_.module, resource);
      return name.empty() ? fmt::format("binding {}.{}", resource.set, resource.binding) : "'" + name + "'";
    }
    return "";
  }

  static std::string on_access(const Node& access, Remark remark, std::string_view place) {
    const bool loads = access.op == Op::load;
    const std::string plain = fmt::format("{} {}", loads ? "load from" : "store to", place);
    const std::string scattered = fmt::format("{} {}", loads ? "gather from" : "scatter to", place);
    const std::string_view proviso = remark.is_guessed ? ", if a test finds the lanes in order" : "";
    switch (remark.form) {
      case Form::uniform: return fmt::format("uniform {}", plain);
      case Form::vector: return fmt::format("vector {}{}", plain, proviso);
      case Form::shuffled: return fmt::format("vector {}, with shuffles{}", plain, proviso);
      case Form::table: return fmt::format("vector {}, with a permute", plain);
      case Form::selected: return fmt::format("{}, as a select for each element", scattered);
      case Form::nearby: return fmt::format("{}, or a permute if the lanes lie close together", scattered);
      case Form::records: return fmt::format("{}, a record for each lane", scattered);
      case Form::combined: return fmt::format("atomic on {}, once for the batch", place);
      case Form::tallied: return fmt::format("atomic on {}, tallied in each thread if that has at most 64 KiB", place);
      case Form::in_turn: return fmt::format("atomic on {}, lane by lane", place);
      default: return scattered;
    }
  }

  const Program& program_;
  SlotPlan slots_;
  const lane::Kernel& kernel_;
  std::map<lane::SourceLine, Line> lines_;
};

std::string heading_of(const Program& program, const lane::Kernel& kernel) {
  const lane::Placement& placement = (kernel.interior != nullptr ? kernel.interior->code : kernel).placement;
  std::string text = fmt::format(
      "On {}, {} of {} {} as {} of {}, with {} for each value.\n", program.code.target.cpu,
      count_of(placement.joined_groups, "workgroup", "workgroups"), fmt::join(kernel.workgroup_size, "x"),
      placement.joined_groups == 1 ? "runs" : "run", count_of(placement.batch_count, "batch", "batches"),
      count_of(placement.width, "lane", "lanes"), count_of(placement.slice_count(), "register", "registers"));
  if (kernel.interior != nullptr) {
    text += "This is the code for workgroups away from the edges of the data. The rest have more checks.\n";
  }
  return text;
}

}  // namespace

Result<std::string> explain(const Program& program, const Variant& variant) {
  const lane::Kernel kernel = LW_TRY(program.optimized(variant));
  const lane::Kernel& usual = kernel.interior != nullptr ? kernel.interior->code : kernel;
  Explainer explainer(program, variant, usual);
  for (const auto& [node, remark] : remarks_on(usual, program.code.target)) explainer.add(*node, remark);
  return fmt::format("{}\n{}", heading_of(program, kernel), explainer.text());
}

}  // namespace lanewise::cpu
