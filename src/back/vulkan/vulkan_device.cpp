#include "back/vulkan/vulkan_device.h"

#include <algorithm>

#include "back/vulkan/drawing.h"
#include "back/vulkan/launch.h"
#include "back/vulkan/needs.h"
#include "passes/one_entry.h"

namespace lanewise::vulkan {
namespace {

// Features are fixed when a logical device is made, so that waits for the first dispatch. A kernel that needs more
// after that has it made again.
class VulkanDevice : public Device {
 public:
  VulkanDevice(Adapter adapter, size_t number, uint32_t preferred_subgroup_size)
      : adapter_(std::move(adapter)), number_(number), sizes_(adapter_.subgroup_sizes) {
    if (preferred_subgroup_size >= sizes_.smallest && preferred_subgroup_size <= sizes_.largest)
      sizes_.usual = preferred_subgroup_size;
  }

  std::string name() const override { return fmt::format("vulkan:{}", number_); }
  std::string description() const override {
    return fmt::format("{}, by {}", adapter_.properties.deviceName, adapter_.driver);
  }
  SubgroupSizes subgroup_sizes() const override { return sizes_; }

  Result<std::unique_ptr<Kernel>> create_kernel(const spirv::Module& module, const KernelOptions& options) override;
  Result<std::unique_ptr<Renderer>> create_renderer(const StageCode& vertex, const StageCode& fragment) override;

  Result<> require(std::string_view name) override {
    if (!adapter_.offers(name)) return unsupported({}, "{} lacks {}", adapter_.properties.deviceName, name);
    return enable({std::string(name)});
  }

  void keep(Buffer memory) override { mirrors_.keep(memory); }
  void forget(Buffer memory) override { mirrors_.forget(memory); }
  Result<> reclaim(Buffer memory, HostAccess access) override {
    return mirrors_.reclaim(context_.get(), memory, access);
  }

  Result<uint64_t> address_of(Buffer memory) override {
    LW_TRY(require("bufferDeviceAddress"));
    return mirrors_.address_of(*LW_TRY(context()), memory);
  }

  // `pipeline` is the one that the program last ran with, if any.
  Result<> dispatch(const Program& program, std::weak_ptr<Pipeline>& pipeline, const Bindings& bindings,
                    const Dispatch& request) {
    Context& open = *LW_TRY(context());
    std::vector<Slot> slots = slots_of({&program, 1}, bindings);
    if (pipeline.expired() || pipeline.lock()->slots != slots)
      replace(pipeline, LW_TRY(Pipeline::create(open, program, std::move(slots))));
    const std::array<uint32_t, 3>& groups = request.groups;
    for (size_t axis = 0; axis < 3; ++axis) {
      LW_TRY(check_limit("a count of workgroups", groups[axis], "maxComputeWorkGroupCount",
                         adapter_.properties.limits.maxComputeWorkGroupCount[axis]));
    }
    Launch launch(open, mirrors_, *pipeline.lock());
    LW_TRY(launch.bind(bindings));
    LW_TRY(launch.run(
        request, [&](VkCommandBuffer commands) { open.vk.CmdDispatch(commands, groups[0], groups[1], groups[2]); }));
    if (request.control != nullptr) request.control->groups_done += uint64_t{groups[0]} * groups[1] * groups[2];
    return {};
  }

  Result<> draw(std::span<const Program> stages, std::weak_ptr<GraphicsPipeline>& pipeline, const Bindings& bindings,
                const Draw& what, const Dispatch& how) {
    if (what.index_bytes == 1) LW_TRY(require("indexTypeUint8"));
    Context& open = *LW_TRY(context());
    std::vector<Slot> slots = slots_of(stages, bindings);
    DrawForm form(what);
    if (pipeline.expired() || pipeline.lock()->slots != slots || pipeline.lock()->form != form) {
      replace(pipeline, LW_TRY(GraphicsPipeline::create(open, stages, std::move(slots), std::move(form))));
    }
    return vulkan::draw(open, mirrors_, *pipeline.lock(), bindings, what, how);
  }

  void release(const std::weak_ptr<Pipeline>& pipeline) { pipelines_.erase(pipeline.lock()); }

 private:
  template <typename Kind>
  void replace(std::weak_ptr<Kind>& pipeline, Kind fresh) {
    release(pipeline);
    const auto kept = std::make_shared<Kind>(std::move(fresh));
    pipelines_.insert(kept);
    pipeline = kept;
  }

  Result<> enable(const Names& needs) {
    if (std::ranges::includes(wanted_, needs)) return {};
    if (context_) LW_TRY(mirrors_.vacate(*context_));
    pipelines_.clear();
    context_.reset();
    wanted_.insert(needs.begin(), needs.end());
    return {};
  }

  Result<Context*> context() {
    if (!context_) context_ = LW_TRY(Context::open(adapter_, wanted_));
    return context_.get();
  }

  Adapter adapter_;
  size_t number_;
  SubgroupSizes sizes_;
  Names wanted_ = always_wanted();
  std::unique_ptr<Context> context_;
  Mirrors mirrors_;
  std::set<std::shared_ptr<Pipeline>> pipelines_;
};

class VulkanKernel : public Kernel {
 public:
  VulkanKernel(VulkanDevice& device, Program program) : device_(device), program_(std::move(program)) {}
  ~VulkanKernel() override { device_.release(pipeline_); }

  const spirv::Module& module() const override { return program_.module; }
  const spirv::EntryPoint& entry_point() const override { return program_.entry; }

  Result<> dispatch(const Bindings& bindings, const Dispatch& request) override {
    LW_TRY(check_bindings(module(), entry_point(), bindings));
    return device_.dispatch(program_, pipeline_, bindings, request);
  }

 private:
  VulkanDevice& device_;
  Program program_;
  std::weak_ptr<Pipeline> pipeline_;
};

Result<std::unique_ptr<Kernel>> VulkanDevice::create_kernel(const spirv::Module& module, const KernelOptions& options) {
  if (LW_TRY(spirv::find_entry_point(module, options.entry)).stage != spv::ExecutionModel::GLCompute) {
    return unsupported(module.origin(), "only a compute shader can be dispatched");
  }
  Program program = LW_TRY(Program::prepare(module, options, sizes_.usual, adapter_));
  LW_TRY(enable(program.needs));
  return std::make_unique<VulkanKernel>(*this, std::move(program));
}

class VulkanRenderer : public Renderer {
 public:
  VulkanRenderer(VulkanDevice& device, std::vector<Program> stages) : device_(device), stages_(std::move(stages)) {}
  ~VulkanRenderer() override { device_.release(pipeline_); }

  std::vector<StageView> stages() const override {
    std::vector<StageView> views;
    for (const Program& each : stages_) views.push_back({each.module, each.entry});
    return views;
  }

  Result<> draw(const Bindings& bindings, const Draw& what, const Dispatch& how) override {
    LW_TRY(check_draw(*this, bindings, what));
    return device_.draw(stages_, pipeline_, bindings, what, how);
  }

 private:
  VulkanDevice& device_;
  std::vector<Program> stages_;
  std::weak_ptr<GraphicsPipeline> pipeline_;
};

Result<std::unique_ptr<Renderer>> VulkanDevice::create_renderer(const StageCode& vertex, const StageCode& fragment) {
  std::vector<Program> stages;
  for (const auto& [code, model] :
       {std::pair(vertex, spv::ExecutionModel::Vertex), {fragment, spv::ExecutionModel::Fragment}}) {
    if (code.module == nullptr) continue;
    const spirv::Module alone = LW_TRY(passes::one_stage(*code.module, code.options.entry, model));
    stages.push_back(LW_TRY(Program::prepare(alone, code.options, sizes_.usual, adapter_)));
    LW_TRY(enable(stages.back().needs));
  }
  return std::make_unique<VulkanRenderer>(*this, std::move(stages));
}

Result<std::vector<std::unique_ptr<Device>>> open_all(const DeviceOptions& options) {
  std::vector<std::unique_ptr<Device>> devices;
  for (Adapter& adapter : LW_TRY(Adapter::all())) {
    devices.push_back(std::make_unique<VulkanDevice>(std::move(adapter), devices.size(), options.subgroup_size));
  }
  return devices;
}

bool goes_by(const Device& device, std::string_view wanted) {
  if (wanted.find_first_not_of("0123456789") == std::string_view::npos) {
    return wanted.empty() || device.name() == fmt::format("vulkan:{}", wanted);
  }
  const std::string description = device.description();
  const auto folded = [](unsigned char letter) { return std::tolower(letter); };
  return !std::ranges::search(description, wanted, {}, folded, folded).empty();
}

}  // namespace

std::vector<std::unique_ptr<Device>> all_devices() {
  auto devices = open_all({});
  return devices ? std::move(devices).value() : std::vector<std::unique_ptr<Device>>();
}

Result<std::unique_ptr<Device>> create_device(std::string_view wanted, const DeviceOptions& options) {
  Error problem = error({}, "no Vulkan device goes by '{}'", wanted);
  for (std::unique_ptr<Device>& device : LW_TRY(open_all(options))) {
    if (goes_by(*device, wanted)) return std::move(device);
    problem.diagnostics.push_back({Severity::note, {}, fmt::format("{} is {}", device->name(), device->description())});
  }
  return problem;
}

}  // namespace lanewise::vulkan
