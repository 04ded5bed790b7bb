// Drawing, as every device offers it.
#pragma once

#include "base/draw_state.h"
#include "runtime/device.h"

namespace lanewise {

struct StageCode {
  const spirv::Module* module = nullptr;  // valid
  KernelOptions options = {};
};

// TGSI may count rows from the bottom, and then has a specialisation constant for the height.
void give_framebuffer_height(StageCode& fragment, uint32_t height);

struct VertexAttribute {
  Buffer data;
  uint32_t offset = 0;
  uint32_t stride = 0;
  Format format;
  bool is_per_instance = false;
};

// Each target is at least as large as the framebuffer.
struct Draw {
  DrawState state;
  std::map<uint32_t, Image> colors;  // by location
  std::optional<Image> depth_stencil;

  Topology topology = Topology::triangle_list;
  std::map<uint32_t, VertexAttribute> attributes;  // by location
  Buffer indices;
  uint32_t index_bytes = 0;  // 0 for a draw that is not indexed
  uint32_t first = 0;
  uint32_t count = 0;
  uint32_t first_instance = 0;
  uint32_t instances = 1;
};

// As specialised.
struct StageView {
  const spirv::Module& module;
  const spirv::EntryPoint& entry;
};

using Pixel = std::array<uint32_t, 2>;

// For a tool that watches a draw on the CPU, where a stage runs as a compute kernel: whom its invocations stand for.
struct StageLanes {
  struct Lane {
    std::array<uint32_t, 2> id = {};  // a pixel, or a vertex's index and instance
    bool is_helper = false;
  };

  StageView written;
  uint32_t own_set = 0;                    // of the buffers that carry its inputs and outputs
  spirv::Id is_demoted = spirv::Id::none;  // a private boolean, if the shader can discard
  std::vector<Lane> lanes = {};            // of the batch at hand, by global index
};

// A vertex shader, and perhaps a fragment shader.
class Renderer {
 public:
  virtual ~Renderer() = default;

  virtual std::vector<StageView> stages() const = 0;
  // The workgroups of `how` are ignored.
  virtual Result<> draw(const Bindings& bindings, const Draw& draw, const Dispatch& how) = 0;
};

// What every device refuses.
Result<> check_draw(const Renderer& renderer, const Bindings& bindings, const Draw& draw);

}  // namespace lanewise
