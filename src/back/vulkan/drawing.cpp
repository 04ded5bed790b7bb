#include "back/vulkan/drawing.h"

#include <algorithm>
#include <deque>

#include "back/vulkan/launch.h"
#include "back/vulkan/needs.h"
#include "base/limits.h"

namespace lanewise::vulkan {
namespace {

Result<> check_features(const Adapter& adapter, const DrawForm& form) {
  const DrawState& state = form.state;
  const auto uses_second = [](const BlendRule& rule) {
    return std::max(rule.source, rule.destination) >= BlendFactor::src1_color;
  };
  const std::pair<const char*, bool> features[] = {
      {"fillModeNonSolid", state.polygon_mode != PolygonMode::fill},
      {"depthClamp", state.depth.clamps},
      {"depthBiasClamp", state.depth.bias_clamp != 0},
      {"depthBounds", state.depth.has_bounds()},
      {"dualSrcBlend", state.blends && std::ranges::any_of(state.blend, uses_second)}};
  for (const auto& [name, is_needed] : features) {
    if (is_needed && !adapter.offers(name)) return unsupported({}, "{} lacks {}", adapter.properties.deviceName, name);
  }
  if (!adapter.can_draw) return unsupported({}, "{} cannot draw", adapter.properties.deviceName);
  const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  LW_TRY(check_limit("the framebuffer's width", state.size[0], "maxFramebufferWidth", limits.maxFramebufferWidth));
  LW_TRY(check_limit("the framebuffer's height", state.size[1], "maxFramebufferHeight", limits.maxFramebufferHeight));
  return check_limit("the number of targets", form.colors.empty() ? 0 : form.colors.rbegin()->first + 1,
                     "maxColorAttachments", limits.maxColorAttachments);
}

Result<VkFormat> format_for(const Adapter& adapter, const Format& format,
                            VkFormatFeatureFlags VkFormatProperties::* where, VkFormatFeatureFlags use,
                            std::string_view purpose) {
  const VkFormat found = LW_TRY(vulkan_format(format));
  VkFormatProperties uses;
  adapter.vk->GetPhysicalDeviceFormatProperties(adapter.handle, found, &uses);
  if (uses.*where & use) return found;
  return unsupported({}, "the Vulkan device cannot use the format {} for {}", format_name(format), purpose);
}

Result<Owned<VkRenderPass>> create_pass(const Context& context, const DrawForm& form) {
  std::vector<VkAttachmentDescription> attachments;
  const auto add = [&](const Format& format, VkFormatFeatureFlags use) -> Result<VkAttachmentReference> {
    attachments.push_back({.format = LW_TRY(format_for(context.adapter, format,
                                                       &VkFormatProperties::optimalTilingFeatures, use, "a target")),
                           .samples = VK_SAMPLE_COUNT_1_BIT,
                           .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                           .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
    return VkAttachmentReference{static_cast<uint32_t>(attachments.size() - 1), VK_IMAGE_LAYOUT_GENERAL};
  };
  std::vector<VkAttachmentReference> colors;
  for (const auto& [location, format] : form.colors) {
    colors.resize(location, {VK_ATTACHMENT_UNUSED});
    colors.push_back(LW_TRY(add(format, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)));
  }
  VkAttachmentReference depth = {VK_ATTACHMENT_UNUSED};
  if (form.depth_stencil) depth = LW_TRY(add(*form.depth_stencil, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT));
  const VkSubpassDescription only = {.colorAttachmentCount = static_cast<uint32_t>(colors.size()),
                                     .pColorAttachments = colors.data(),
                                     .pDepthStencilAttachment = &depth};
  return context.create(context.vk.CreateRenderPass, context.vk.DestroyRenderPass,
                        {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                         .attachmentCount = static_cast<uint32_t>(attachments.size()),
                         .pAttachments = attachments.data(),
                         .subpassCount = 1,
                         .pSubpasses = &only},
                        "a render pass");
}

VkPipelineRasterizationStateCreateInfo rasterization_of(const DrawState& state) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
          .depthClampEnable = state.depth.clamps,
          .polygonMode = static_cast<VkPolygonMode>(state.polygon_mode),
          .cullMode = static_cast<VkCullModeFlags>(state.cull_mode),
          .frontFace = state.front_is_clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
          .depthBiasEnable = state.depth.has_bias(),
          .depthBiasConstantFactor = state.depth.bias_constant,
          .depthBiasClamp = state.depth.bias_clamp,
          .depthBiasSlopeFactor = state.depth.bias_slope,
          .lineWidth = 1};
}

VkPipelineDepthStencilStateCreateInfo tests_of(const DrawState& state) {
  const auto face = [](const StencilFace& given) {
    return VkStencilOpState{static_cast<VkStencilOp>(given.on_fail),
                            static_cast<VkStencilOp>(given.on_pass),
                            static_cast<VkStencilOp>(given.on_depth_fail),
                            static_cast<VkCompareOp>(given.compare),
                            given.compare_mask,
                            given.write_mask,
                            given.reference};
  };
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
          .depthTestEnable = state.depth.tests,
          .depthWriteEnable = state.depth.writes,
          .depthCompareOp = static_cast<VkCompareOp>(state.depth.compare),
          .depthBoundsTestEnable = state.depth.has_bounds(),
          .stencilTestEnable = state.tests_stencil,
          .front = face(state.stencil[0]),
          .back = face(state.stencil[1]),
          .minDepthBounds = state.depth.bounds[0],
          .maxDepthBounds = state.depth.bounds[1]};
}

bool has_output_at(const spirv::Module& fragment, uint32_t location) {
  for (const spirv::Instruction& global : fragment.section(spirv::Section::globals)) {
    if (global.opcode() != spv::Op::OpVariable || spv::StorageClass{global.operand(0)} != spv::StorageClass::Output)
      continue;
    const auto first = fragment.decoration(global.result(), spv::Decoration::Location);
    if (!first || first->front() > location) continue;
    const spirv::Instruction& type = fragment.at(fragment.at(global.type()).id_operand(1));
    // A length that is left to specialisation may reach any target.
    const uint64_t count = type.opcode() == spv::Op::OpTypeArray
                               ? fragment.scalar_constant_bits(type.id_operand(1)).value_or(limits::color_targets)
                               : 1;
    if (location - first->front() < count) return true;
  }
  return false;
}

// As on the other devices, a target that the shader has no output for is left alone.
std::vector<VkPipelineColorBlendAttachmentState> blending_of(const DrawForm& form, std::span<const Program> stages) {
  std::vector<VkPipelineColorBlendAttachmentState> all;
  const auto& [color, alpha] = form.state.blend;
  for (const auto& [location, format] : form.colors) {
    all.resize(location);
    all.push_back({form.state.blends && !holds_integers(format), static_cast<VkBlendFactor>(color.source),
                   static_cast<VkBlendFactor>(color.destination), static_cast<VkBlendOp>(color.op),
                   static_cast<VkBlendFactor>(alpha.source), static_cast<VkBlendFactor>(alpha.destination),
                   static_cast<VkBlendOp>(alpha.op),
                   stages.size() > 1 && has_output_at(stages[1].module, location) ? 15U : 0U});
  }
  return all;
}

Result<Owned<VkPipeline>> compile_graphics(const Context& context, std::span<const Program> programs,
                                           const GraphicsPipeline& pipeline) {
  const DrawForm& form = pipeline.form;
  std::deque<ShaderStage> shaders;
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  for (const Program& program : programs) stages.push_back(LW_TRY(shaders.emplace_back().create(context, program)));

  std::vector<VkVertexInputBindingDescription> buffers;
  std::vector<VkVertexInputAttributeDescription> attributes;
  for (const auto& [location, attribute] : form.attributes) {
    LW_TRY(check_limit("the number of attributes", uint64_t{location} + 1, "maxVertexInputAttributes",
                       context.adapter.properties.limits.maxVertexInputAttributes));
    const VkFormat format = LW_TRY(format_for(context.adapter, attribute.format, &VkFormatProperties::bufferFeatures,
                                              VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT, "vertices"));
    const auto binding = static_cast<uint32_t>(buffers.size());
    buffers.push_back({binding, attribute.stride,
                       attribute.is_per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
    attributes.push_back({location, binding, format});
  }
  const auto count = static_cast<uint32_t>(buffers.size());
  const VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                      nullptr,
                                                      0,
                                                      count,
                                                      buffers.data(),
                                                      count,
                                                      attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = static_cast<VkPrimitiveTopology>(form.topology)};

  const auto viewport = std::bit_cast<VkViewport>(form.state.viewport_or_whole());
  const auto [x, y, width, height] =
      form.state.scissor.value_or(std::array{0U, 0U, form.state.size[0], form.state.size[1]});
  const VkRect2D scissor = {{static_cast<int32_t>(x), static_cast<int32_t>(y)}, {width, height}};
  const VkPipelineViewportStateCreateInfo view = {
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo rasterization = rasterization_of(form.state);
  const VkPipelineMultisampleStateCreateInfo samples = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo tests = tests_of(form.state);
  const std::vector<VkPipelineColorBlendAttachmentState> targets = blending_of(form, programs);
  const VkPipelineColorBlendStateCreateInfo blending = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = static_cast<uint32_t>(targets.size()),
      .pAttachments = targets.data()};
  const VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                             .stageCount = static_cast<uint32_t>(stages.size()),
                                             .pStages = stages.data(),
                                             .pVertexInputState = &input,
                                             .pInputAssemblyState = &assembly,
                                             .pViewportState = &view,
                                             .pRasterizationState = &rasterization,
                                             .pMultisampleState = &samples,
                                             .pDepthStencilState = &tests,
                                             .pColorBlendState = &blending,
                                             .layout = pipeline.layout.get(),
                                             .renderPass = pipeline.pass.get()};
  VkPipeline handle = VK_NULL_HANDLE;
  LW_TRY(check(context.vk.CreateGraphicsPipelines(context.device, VK_NULL_HANDLE, 1, &info, nullptr, &handle),
               "compiling the shaders"));
  return context.own(handle, context.vk.DestroyPipeline);
}

}  // namespace

DrawForm::DrawForm(const Draw& draw) : state(draw.state), topology(draw.topology) {
  for (const auto& [location, each] : draw.attributes)
    attributes[location] = {each.format, each.stride, each.is_per_instance};
  for (const auto& [location, image] : draw.colors) colors[location] = image.format;
  if (draw.depth_stencil) depth_stencil = draw.depth_stencil->format;
}

Result<GraphicsPipeline> GraphicsPipeline::create(const Context& context, std::span<const Program> stages,
                                                  std::vector<Slot> slots, DrawForm form) {
  LW_TRY(check_features(context.adapter, form));
  GraphicsPipeline pipeline = {LW_TRY(Pipeline::lay_out(context, stages, std::move(slots))), std::move(form)};
  pipeline.pass = LW_TRY(create_pass(context, pipeline.form));
  pipeline.handle = LW_TRY(compile_graphics(context, stages, pipeline));
  return pipeline;
}

Result<> draw(Context& context, Mirrors& mirrors, const GraphicsPipeline& pipeline, const Bindings& bindings,
              const Draw& draw, const Dispatch& how) {
  if (draw.count == 0) return {};
  const Instance& vk = context.vk;
  Launch launch(context, mirrors, pipeline);
  std::vector<const Image*> targets;
  for (const auto& [location, image] : draw.colors) targets.push_back(&image);
  if (draw.depth_stencil) targets.push_back(&*draw.depth_stencil);
  std::vector<Buffer> inputs = {draw.indices};
  for (const auto& [location, attribute] : draw.attributes) {
    if (attribute.offset >= attribute.data.size()) return error({}, "there is no data at location {}", location);
    inputs.push_back(attribute.data);
  }
  LW_TRY(launch.bind(bindings, inputs, targets));

  const auto [width, height] = draw.state.size;
  const Owned<VkFramebuffer> framebuffer =
      LW_TRY(context.create(vk.CreateFramebuffer, vk.DestroyFramebuffer,
                            {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pipeline.pass.get(),
                             static_cast<uint32_t>(targets.size()), launch.target_views().data(), width, height, 1},
                            "a framebuffer"));
  return launch.run(how, [&](VkCommandBuffer commands) {
    const VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                         nullptr,
                                         pipeline.pass.get(),
                                         framebuffer.get(),
                                         {{}, {width, height}}};
    vk.CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    for (uint32_t binding = 0; const auto& [location, attribute] : draw.attributes) {
      const Mirror& mirror = mirrors.holding(attribute.data);
      const VkBuffer buffer = mirror.copy.buffer.get();
      const VkDeviceSize offset = mirror.offset_of(attribute.data.data()) + attribute.offset;
      vk.CmdBindVertexBuffers(commands, binding++, 1, &buffer, &offset);
    }
    if (draw.index_bytes == 0) {
      vk.CmdDraw(commands, draw.count, draw.instances, draw.first, draw.first_instance);
    } else {
      const Mirror& mirror = mirrors.holding(draw.indices);
      const VkIndexType type = draw.index_bytes == 4   ? VK_INDEX_TYPE_UINT32
                               : draw.index_bytes == 2 ? VK_INDEX_TYPE_UINT16
                                                       : VK_INDEX_TYPE_UINT8_EXT;
      vk.CmdBindIndexBuffer(commands, mirror.copy.buffer.get(), mirror.offset_of(draw.indices.data()), type);
      vk.CmdDrawIndexed(commands, draw.count, draw.instances, draw.first, 0, draw.first_instance);
    }
    vk.CmdEndRenderPass(commands);
  });
}

}  // namespace lanewise::vulkan
