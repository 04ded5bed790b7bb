// Graphics pipelines and draws.
#pragma once

#include "back/vulkan/mirrors.h"
#include "back/vulkan/pipeline.h"

namespace lanewise::vulkan {

// All that a graphics pipeline fixes of a draw.
struct DrawForm {
  struct Attribute {
    Format format;
    uint32_t stride = 0;
    bool is_per_instance = false;

    bool operator==(const Attribute&) const = default;
  };

  DrawForm() = default;
  explicit DrawForm(const Draw& draw);
  bool operator==(const DrawForm&) const = default;

  DrawState state;
  Topology topology = Topology::triangle_list;
  std::map<uint32_t, Attribute> attributes;
  std::map<uint32_t, Format> colors;
  std::optional<Format> depth_stencil;
};

struct GraphicsPipeline : Pipeline {
  static Result<GraphicsPipeline> create(const Context& context, std::span<const Program> stages,
                                         std::vector<Slot> slots, DrawForm form);

  DrawForm form;
  Owned<VkRenderPass> pass;
};

Result<> draw(Context& context, Mirrors& mirrors, const GraphicsPipeline& pipeline, const Bindings& bindings,
              const Draw& draw, const Dispatch& how);

}  // namespace lanewise::vulkan
