#include "job/script/run_script.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "api/host_device.h"
#include "base/error.h"
#include "job/script/cells.h"
#include "script/instance.h"
#include "script/parts.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

using script::Block;
using script::Routine;

template <typename T>
Result<T> about(const Transfer& transfer, Result<T> result) {
  return located(std::move(result), transfer.place());
}

// C's braces and suffixes are allowed.
Result<uint64_t> number_from(const script::Part& leaf, std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("{ "), text.size()));
  text = text.substr(0, text.find_last_not_of("} ") + 1);
  const char* suffixes = leaf.scalar.kind != spirv::ScalarKind::floating_point ? "uUlL"
                         : text.ends_with("inf")                               ? ""
                                                                               : "fF";
  return parse_scalar(leaf.scalar, text.substr(0, text.find_last_not_of(suffixes) + 1));
}

class ScriptRun {
 public:
  ScriptRun(script::Instance& instance, const ShaderRequest& request, std::span<const Invocation> calls)
      : instance_(instance), script_(instance.description()), request_(request), calls_(calls) {}

  // All that can be wrong with the request is found here, before any of it runs.
  Result<> prepare() {
    if (!request_.groups.empty()) return error({}, "a script has no workgroups; give --size");
    LW_TRY(choose_kernel());
    for (const Invocation& call : calls_) LW_TRY(note_allocations_of(call));
    for (const Transfer& input : request_.inputs) LW_TRY(about(input, read(input)));
    for (const Setting& setting : request_.settings) LW_TRY(set(setting));
    if (kernel_ != nullptr) LW_TRY(gather_inputs());
    for (const Transfer& output : request_.outputs) LW_TRY(about(output, make_room(output)));
    if (kernel_ != nullptr && !kernel_->result.empty()) {
      if (!named_.contains("return")) LW_TRY(make_room({.name = "return"}));
      launch_.output = named_.at("return").block;
    }
    for (const Invocation& call : calls_) arguments_.push_back(LW_TRY(arguments_of(call)));
    return {};
  }

  Result<> run(const Dispatch& how) {
    for (size_t index = 0; index < calls_.size(); ++index) {
      LW_TRY(instance_.invoke(*LW_TRY(instance_.routine(calls_[index].name, true)), arguments_[index], how));
    }
    return kernel_ != nullptr ? instance_.launch(*kernel_, launch_, how) : Result<>();
  }

  // A global may by now be bound to another allocation.
  Result<std::pair<CellForm, Buffer>> contents_of(const std::string& given) {
    const std::string name = canonical(given);
    const std::optional<uint32_t> handle = instance_.handle_named(name);
    if (handle && (kernel_ == nullptr || std::ranges::count(kernel_->inputs, name, &script::Part::name) == 0)) {
      const std::optional<Block> block = instance_.heap().holding(instance_.heap().handle(*handle));
      if (!block || block->record.cell_bytes == 0)
        return error({}, "no allocation is bound to '{}'; to make one, give its shape as FILE:WIDTHxHEIGHT", name);
      const auto same =
          std::ranges::find_if(named_, [&](const auto& each) { return each.second.block.offset == block->offset; });
      const script::Part type = same != named_.end() ? same->second.type : type_or_pixels(*cells_of(name));
      if (type.size != block->record.cell_bytes) return error({}, "the type of the cells of '{}' is not known", name);
      return std::pair(CellForm{type, block->record.dimensions}, block->bytes);
    }
    if (const auto found = named_.find(name); found != named_.end()) {
      const auto& [type, block] = found->second;
      const bool is_single = is_result_of_reduction(name);
      return std::pair(CellForm{type, is_single ? std::array<uint32_t, 3>() : block.record.dimensions}, block.bytes);
    }
    const script::Variable variable = LW_TRY(instance_.variable(name, HostAccess::read));
    return std::pair(CellForm{variable.part}, variable.bytes);
  }

  // What a comparison looks at when no output is named.
  std::vector<std::string> changeable_names() const {
    std::vector<std::string> names;
    for (const auto& [name, allocation] : named_) {
      const bool is_only_input =
          kernel_ != nullptr && std::ranges::count(kernel_->inputs, name, &script::Part::name) > 0;
      if (!is_only_input || is_argument(name)) names.push_back(name);
    }
    for (const script::Part& variable : script_.variables) names.push_back(variable.name);
    return names;
  }

 private:
  struct Named {
    script::Part type;
    Block block;
  };

  static script::Part type_or_pixels(const script::Part& type) { return type.size > 0 ? type : pixel_type(); }

  bool concerns(const Routine& kernel) const {
    const auto is_named = [&](const Transfer& each) {
      const auto has = [&](const std::vector<script::Part>& parts) {
        return std::ranges::count(parts, each.name, &script::Part::name) > 0;
      };
      return each.name == "return" || ((has(kernel.inputs) || has(kernel.result)) &&
                                       !instance_.handle_named(each.name) && !is_argument(each.name));
    };
    const bool needs_only_size = kernel.inputs.empty() && kernel.result.empty() && !request_.size.empty();
    return needs_only_size || std::ranges::any_of(request_.inputs, is_named) ||
           std::ranges::any_of(request_.outputs, is_named);
  }

  bool is_argument(const std::string& name) const {
    return std::ranges::any_of(calls_,
                               [&](const Invocation& call) { return std::ranges::count(call.values, name) > 0; });
  }

  // After calls, a kernel runs only if it is named or given data, because an invokable may have launched it already.
  Result<> choose_kernel() {
    if (!request_.entry.empty()) {
      kernel_ = LW_TRY(instance_.routine(request_.entry, false));
      return {};
    }
    std::vector<std::string_view> names;
    for (const Routine& each : script_.routines) {
      if (each.kind == Routine::Kind::invokable || (!calls_.empty() && !concerns(each))) continue;
      kernel_ = &each;
      names.push_back(each.name);
    }
    if (names.size() > 1)
      return error({}, "the script has several kernels; choose one with --entry: {}", fmt::join(names, ", "));
    return {};
  }

  Result<> note_allocations_of(const Invocation& call) {
    const script::Part block = script::argument_block(*LW_TRY(instance_.routine(call.name, true)));
    size_t index = 0;
    script::for_each_leaf(block, [&](const script::Part& leaf, uint32_t) {
      if (leaf.kind == script::Part::Kind::handle && index < call.values.size()) {
        script::Part& type = argument_cells_[call.values[index]];
        if (type.size == 0 && !leaf.parts.empty()) type = leaf.parts[0];
      }
      ++index;
    });
    return {};
  }

  // An old-style kernel's output also goes by its parameter's name.
  std::string canonical(const std::string& name) const {
    return kernel_ != nullptr && !kernel_->result.empty() && kernel_->result[0].name == name ? "return" : name;
  }

  // Nothing if the name is not an allocation's.
  std::optional<script::Part> cells_of(const std::string& name) const {
    if (kernel_ != nullptr) {
      if (name == "return" && !kernel_->result.empty()) return kernel_->result[0];
      const auto input = std::ranges::find(kernel_->inputs, name, &script::Part::name);
      if (input != kernel_->inputs.end()) return *input;
    }
    const auto argument = argument_cells_.find(name);
    if (const std::optional<uint32_t> handle = instance_.handle_named(name)) {
      const script::Part& type = script_.handles[*handle].value.parts[0];
      if (type.size > 0 || argument == argument_cells_.end()) return type;
    }
    return argument != argument_cells_.end() ? std::optional(argument->second) : std::nullopt;
  }

  Result<Block> add(const std::string& name, const CellForm& form) {
    const Block block = LW_TRY(instance_.heap().allocate({form.type.size, form.dimensions}, script::Heap::Owner::host));
    if (!named_.emplace(name, Named{form.type, block}).second) return error({}, "'{}' is given twice", name);
    if (const std::optional<uint32_t> handle = instance_.handle_named(name))
      instance_.heap().set_handle(*handle, block.offset);
    return block;
  }

  Result<script::Variable> variable(const std::string& name, HostAccess access) {
    if (kernel_ != nullptr && !kernel_->user_data.empty() && kernel_->user_data[0].size > 0) {
      const script::Part& data = kernel_->user_data[0];
      if (name.substr(0, name.find_first_of(".[")) == data.name) {
        launch_.user_data.resize(data.size);
        const script::Part part = LW_TRY(script::part_at(data, std::string_view(name).substr(data.name.size())));
        return script::Variable{part, Buffer(launch_.user_data).subspan(part.offset, part.size)};
      }
    }
    if (name == "return") return error({}, "no kernel that gives a result is run");
    Result<script::Variable> found = instance_.variable(name, access);
    if (found || kernel_ == nullptr) return found;
    Error problem = std::move(found).error();
    for (const script::Part& input : kernel_->inputs) {
      problem.diagnostics.push_back(
          {Severity::note, {}, fmt::format("'{}' takes --in {}=FILE", kernel_->name, input.name)});
    }
    return problem;
  }

  Result<> read(const Transfer& input) {
    const std::string name = canonical(input.name);
    if (const std::optional<script::Part> type = cells_of(name)) {
      const Cells cells = LW_TRY(read_cells(*type, input));
      std::ranges::copy(cells.bytes, LW_TRY(add(name, cells.form)).bytes.begin());
      if (std::ranges::count(input_sizes_, cells.form.dimensions) == 0) input_sizes_.push_back(cells.form.dimensions);
      return {};
    }
    const script::Variable target = LW_TRY(variable(name, HostAccess::write));
    const Cells cells = LW_TRY(read_cells(target.part, input));
    if (cells.bytes.size() != target.bytes.size())
      return error({}, "it holds more than '{}', which is a {}", name, target.part.type);
    std::ranges::copy(cells.bytes, target.bytes.begin());
    return {};
  }

  Result<> fill(const script::Part& part, const std::vector<std::string>& values, Buffer bytes) {
    return script::fill(part, values.size(), bytes, [&](const script::Part& leaf, size_t index) -> Result<uint64_t> {
      if (leaf.kind == script::Part::Kind::number) return number_from(leaf, values[index]);
      if (values[index] == "null") return uint64_t{0};
      if (named_.contains(values[index])) return script::Heap::stored(named_.at(values[index]).block.offset);
      return error({}, "there is no allocation '{0}'; give --in {0}=FILE or --out {0}=FILE", values[index]);
    });
  }

  Result<> set(const Setting& setting) {
    const script::Variable target = LW_TRY(variable(setting.name, HostAccess::write));
    const Result<> filled = fill(target.part, setting.values, target.bytes);
    return filled ? filled : located(filled.error(), in_file("--set " + setting.name));
  }

  Result<std::vector<std::byte>> arguments_of(const Invocation& call) {
    const script::Part block = script::argument_block(*LW_TRY(instance_.routine(call.name, true)));
    std::vector<std::byte> bytes(block.size);
    if (Result<> filled = fill(block, call.values, bytes); !filled)
      return located(filled.error(), in_file("--invoke " + call.name));
    return bytes;
  }

  Result<> gather_inputs() {
    for (const script::Part& input : kernel_->inputs) {
      if (!named_.contains(input.name))
        return error({}, "'{}' needs its input, of {}: give --in {}=FILE", kernel_->name, input.type, input.name);
      launch_.inputs.push_back(named_.at(input.name).block);
    }
    std::ranges::copy(request_.size, launch_.size.begin());
    if (!launch_.inputs.empty()) launch_.end = launch_.size;
    if (request_.size.empty() && input_sizes_.size() == 1) launch_.size = input_sizes_[0];
    return {};
  }

  bool is_result_of_reduction(std::string_view name) const {
    return name == "return" && kernel_ != nullptr && kernel_->kind == Routine::Kind::reduction;
  }

  std::optional<std::array<uint32_t, 3>> implied_size(const std::string& name) const {
    if (is_result_of_reduction(name)) return {{1, 0, 0}};
    if (!launch_.inputs.empty()) return launch_.inputs[0].record.dimensions;
    if (!request_.size.empty()) return dimensions_of(Shape(request_.size.begin(), request_.size.end())).value();
    return input_sizes_.size() == 1 ? std::optional(input_sizes_[0]) : std::nullopt;
  }

  Result<> make_room(const Transfer& output) {
    const std::string name = canonical(output.name);
    const std::optional<script::Part> type = cells_of(name);
    const std::optional<uint32_t> handle = instance_.handle_named(name);
    if (!type) return check_encodable({LW_TRY(variable(name, HostAccess::read)).part}, output.kind);
    if (!named_.contains(name)) {
      const std::optional<std::array<uint32_t, 3>> size =
          output.shape.empty() ? implied_size(name) : LW_TRY(dimensions_of(output.shape));
      // The script may bind it itself.
      if (handle && (!size || (output.shape.empty() && instance_.heap().handle(*handle) != 0))) return {};
      if (!size)
        return error({}, "the shape of '{}' is not known; give it as FILE:WIDTHxHEIGHT, or give --size", output.name);
      LW_TRY(add(name, {type_or_pixels(*type), *size}));
    }
    const auto& [cells, block] = named_.at(name);
    if (!output.shape.empty() && LW_TRY(dimensions_of(output.shape)) != block.record.dimensions)
      return error({}, "'{}' already has another shape", output.name);
    return check_encodable({cells, block.record.dimensions}, output.kind);
  }

  script::Instance& instance_;
  const script::Description& script_;
  const ShaderRequest& request_;
  std::span<const Invocation> calls_;
  const Routine* kernel_ = nullptr;
  script::Launch launch_;
  std::map<std::string, script::Part> argument_cells_;  // of the allocations that calls name
  std::map<std::string, Named> named_;
  std::vector<std::array<uint32_t, 3>> input_sizes_;
  std::vector<std::vector<std::byte>> arguments_;
};

Result<std::vector<OutputBytes>> run_and_encode(const spirv::Module& module, Device& device,
                                                const ShaderRequest& request, std::span<const Invocation> calls,
                                                const RunOptions& options) {
  const std::unique_ptr<Device> host = LW_TRY(open_host_device(device));
  const Dispatch how = {.control = options.control, .print = options.print};
  const std::unique_ptr<script::Instance> instance = LW_TRY(script::Instance::create(module, device, *host, how));
  ScriptRun run(*instance, request, calls);
  LW_TRY(run.prepare());
  LW_TRY(run.run(how));

  const bool prints_several = std::ranges::count_if(request.outputs, &Transfer::is_printed) > 1;
  std::vector<OutputBytes> encoded;
  std::vector<std::string> compared;
  for (const Transfer& output : request.outputs) {
    const auto [form, bytes] = LW_TRY(about(output, run.contents_of(output.name)));
    const std::string heading = output.is_printed() && prints_several ? output.name + ":\n" : "";
    encoded.push_back(heading + LW_TRY(about(output, encode_cells(form, bytes, output.kind))));
    compared.push_back(output.name);
  }
  if (options.results == nullptr) return encoded;
  for (const std::string& name : compared.empty() ? run.changeable_names() : compared) {
    const auto [form, bytes] = LW_TRY(run.contents_of(name));
    options.results->emplace_back(snapshot_of(form, bytes)).name = name;
  }
  return encoded;
}

}  // namespace

Result<std::vector<OutputBytes>> run_script(const spirv::Module& module, Device& device, const ShaderRequest& request,
                                            std::span<const Invocation> calls, const RunOptions& options) {
  Result<std::vector<OutputBytes>> outputs = run_and_encode(module, device, request, calls, options);
  return outputs ? std::move(outputs) : located(std::move(outputs).error(), module.origin());
}

}  // namespace lanewise::job
