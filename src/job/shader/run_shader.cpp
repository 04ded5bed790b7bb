#include "job/shader/run_shader.h"

#include <algorithm>

#include "base/error.h"
#include "job/shader/full_screen.h"
#include "job/shader/shader_data.h"
#include "job/shader/specialization.h"
#include "spirv/grammar.h"

namespace lanewise::job {
namespace {

Result<std::array<uint32_t, 3>> groups_to_run(const Kernel& kernel, const ShaderRequest& request, const Shape& data) {
  const std::array<uint32_t, 3>& local = kernel.entry_point().workgroup_size;
  std::array<uint32_t, 3> groups = {1, 1, 1};
  std::ranges::copy(request.groups, groups.begin());
  for (size_t axis = 0; axis < request.size.size(); ++axis) groups[axis] = (request.size[axis] - 1) / local[axis] + 1;

  // One workgroup is a safe guess only where it has an invocation for every element.
  const bool is_given = !request.size.empty() || !request.groups.empty();
  if (is_given || count_of(data) <= count_of({local[0], local[1], local[2]})) return groups;
  const bool has_rows = data.size() == 2 && local[1] > 1;
  return error(kernel.module().origin(), "give --size or --groups to say how much to run")
      .note({}, "--size {} runs an invocation for each element of the data",
            has_rows ? fmt::format("{},{}", data[1], data[0]) : std::to_string(count_of(data)));
}

Result<std::vector<Transfer>> writable_inputs(const Interface& interface, const ShaderRequest& request) {
  std::vector<Transfer> outputs;
  for (const Transfer& input : request.inputs) {
    const Slot& slot = *LW_TRY(interface.find(input.name)).slot;
    if (slot.resource ? slot.resource->writable : slot.referrer.has_value())
      outputs.push_back({.name = input.name, .kind = FileKind::printed});
  }
  return outputs;
}

}  // namespace

Result<std::vector<OutputBytes>> run_shader(const spirv::Module& module, Device& device, const ShaderRequest& request,
                                            const RunOptions& options) {
  const spirv::EntryPoint entry = LW_TRY(spirv::find_entry_point(module, request.entry));
  if (entry.stage == spv::ExecutionModel::Fragment) return run_full_screen(module, device, request, options);
  if (entry.stage != spv::ExecutionModel::GLCompute) {
    return unsupported(module.origin(), "'{}' is a {} shader, and only a compute or a fragment shader can run alone",
                       entry.name, spirv::enumerant_name("ExecutionModel", static_cast<uint32_t>(entry.stage)))
        .note({}, "a job can draw with a vertex shader; see docs/drawing.md");
  }

  // Specialisation comes first, because it can change the lengths of arrays and the size of a workgroup.
  ShaderRequest rest = request;
  const KernelOptions kernel_options = {.entry = request.entry,
                                        .specialization = LW_TRY(take_specialization(module, rest.settings)),
                                        .subgroup_size = options.subgroup_size};
  const std::unique_ptr<Kernel> kernel = LW_TRY(device.create_kernel(module, kernel_options));
  const Interface interface = LW_TRY(Interface::of(kernel->module(), kernel->entry_point(), names_in(rest)));
  const bool watches_inputs = options.results != nullptr && rest.outputs.empty();
  if (watches_inputs) rest.outputs = LW_TRY(writable_inputs(interface, rest));
  const ShaderData data = LW_TRY(ShaderData::prepare(interface, rest, device));

  const Bindings bindings = data.bindings();
  LW_TRY(check_bindings(kernel->module(), kernel->entry_point(), bindings));
  const Dispatch dispatch = {LW_TRY(groups_to_run(*kernel, request, data.largest_shape())), options.control,
                             options.print};
  if (options.progress) options.progress->begin(kernel->entry_point().name, dispatch.groups);
  LW_TRY(kernel->dispatch(bindings, dispatch));
  if (options.results != nullptr) *options.results = data.snapshots();
  return watches_inputs ? std::vector<OutputBytes>() : data.encode_outputs();
}

}  // namespace lanewise::job
