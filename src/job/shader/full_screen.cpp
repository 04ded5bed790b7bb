#include "job/shader/full_screen.h"

#include <algorithm>
#include <set>

#include <lanewise/passes.h>

#include "api/shadertoy.h"
#include "base/error.h"
#include "base/files.h"
#include "job/data/pixels.h"
#include "job/shader/image_data.h"
#include "job/shader/shader_data.h"
#include "job/shader/specialization.h"
#include "runtime/draw.h"
#include "spirv/bits.h"
#include "spirv/interfaces.h"

namespace lanewise::job {
namespace {

using spirv::ScalarKind;

struct Varying {
  std::string name;
  uint32_t location = 0;
  std::optional<spirv::ScalarType> scalar;  // none unless it is a scalar or a vector
  uint32_t components = 1;
};

std::vector<Varying> varyings_of(const spirv::Module& module, spirv::Id entry, spv::StorageClass storage) {
  // Those that only other entry points list are theirs.
  std::set<uint32_t> own;
  std::set<uint32_t> others;
  for (const spirv::Instruction& each : module.section(spirv::Section::entry_points)) {
    const std::span<const uint32_t> listed = each.operands().subspan(spirv::interface_start(each));
    (each.id_operand(1) == entry ? own : others).insert(listed.begin(), listed.end());
  }
  std::vector<Varying> all;
  for (const spirv::Instruction& global : module.section(spirv::Section::globals)) {
    if (others.contains(spirv::number_of(global.result())) && !own.contains(spirv::number_of(global.result())))
      continue;
    if (global.opcode() != spv::Op::OpVariable || spv::StorageClass{global.operand(0)} != storage) continue;
    const auto location = module.decoration(global.result(), spv::Decoration::Location);
    if (!location) continue;
    const spirv::Instruction& type = module.at(module.at(global.type()).id_operand(1));
    const bool is_vector = type.opcode() == spv::Op::OpTypeVector;
    all.push_back({module.name(global.result()), location->front(),
                   spirv::scalar_type(module, is_vector ? type.id_operand(0) : type.result()),
                   is_vector ? type.operand(1) : 1});
  }
  return all;
}

// One triangle covers the picture. Each input gets the position in it, from 0 to 1.
Result<spirv::Module> vertex_shader_for(const spirv::Module& fragment, spirv::Id entry) {
  std::string declarations;
  std::string stores;
  for (const Varying& input : varyings_of(fragment, entry, spv::StorageClass::Input)) {
    if (input.scalar != spirv::ScalarType{ScalarKind::floating_point, 32}) {
      return unsupported(
          fragment.origin(),
          "the input '{}' is not one float or a vector of them, so it needs a vertex shader; write a job", input.name);
    }
    const std::string type = input.components == 1 ? "float" : fmt::format("vec{}", input.components);
    declarations += fmt::format("layout(location = {0}) out {1} at{0};\n", input.location, type);
    stores += fmt::format("at{} = {}(vec4(uv, 0, 1));\n", input.location, type);
  }
  const std::string text = fmt::format(
      "#version 450\n{}void main() {{ vec2 uv = vec2(gl_VertexIndex & 2, gl_VertexIndex << 1 & 2); gl_Position = "
      "vec4(2 * uv - 1, 0, 1);\n{}}}",
      declarations, stores);
  return glsl::compile(make_source("the full-screen pass", text),
                       {.stage = spv::ExecutionModel::Vertex, .env = {1, 3}});
}

void flip(const Image& image) {
  for (const ImageLevel& level : std::span(image.levels).first(image.level_count)) {
    for (size_t row = 0; row < level.height / 2; ++row) {
      std::swap_ranges(level.data + row * level.row_pitch, level.data + (row + 1) * level.row_pitch,
                       level.data + (level.height - 1 - row) * level.row_pitch);
    }
  }
}

class FullScreen {
 public:
  FullScreen(const spirv::Module& module, const ShaderRequest& request)
      : module_(module), request_(request), rest_(request) {}

  Result<std::vector<OutputBytes>> run(Device& device, const RunOptions& options) {
    const spirv::Id function = LW_TRY(spirv::find_entry_point(module_, request_.entry)).function;
    LW_TRY(take_colors(function));
    const std::array<uint32_t, 2> size = draw_.state.size = LW_TRY(picture_size());
    LW_TRY(make_targets());
    if (is_shadertoy(module_)) add_shadertoy_settings();
    StageCode fragment = {
        &module_, {request_.entry, LW_TRY(take_specialization(module_, rest_.settings)), options.subgroup_size}};
    give_framebuffer_height(fragment, size[1]);
    const spirv::Module vertex = LW_TRY(vertex_shader_for(module_, function));
    const std::unique_ptr<Renderer> renderer = LW_TRY(device.create_renderer({&vertex}, fragment));
    // The renderer's copy has lost its dead code, and with that some names that the user sees in the source.
    spirv::Module specialized = module_.clone();
    LW_TRY(passes::specialize(specialized, fragment.options.specialization));
    const spirv::EntryPoint entry = LW_TRY(spirv::find_entry_point(specialized, request_.entry));
    const Interface interface = LW_TRY(Interface::of(specialized, entry, names_in(rest_)));
    LW_TRY(check_other_outputs(interface));
    const ShaderData data = LW_TRY(ShaderData::prepare(interface, rest_, device));
    const Bindings bindings = data.bindings();

    const auto turn_over = [&] {
      for (const spirv::Resource& each : entry.resources) {
        for (const Descriptor& descriptor : bindings.at(each.set, each.binding)) {
          if (descriptor.image != nullptr) flip(*descriptor.image);
        }
      }
      for (const auto& [location, target] : draw_.colors) flip(target);
    };
    if (is_shadertoy(module_)) turn_over();
    draw_.count = 3;
    LW_TRY(renderer->draw(bindings, draw_, {.control = options.control, .print = options.print}));
    if (is_shadertoy(module_)) turn_over();
    return encode(data, options);
  }

 private:
  // "color" is also a name for the first.
  Result<> take_colors(spirv::Id entry) {
    if (!request_.groups.empty()) return error(module_.origin(), "a fragment shader has no workgroups; give --size");
    colors_ = varyings_of(module_, entry, spv::StorageClass::Output);
    rest_.outputs.clear();
    for (const Transfer& output : request_.outputs) {
      auto color = std::ranges::find(colors_, output.name, &Varying::name);
      if (color == colors_.end() && output.name == "color")
        color = std::ranges::min_element(colors_, {}, &Varying::location);
      color_outputs_.push_back(color != colors_.end() && color->scalar ? std::optional(*color) : std::nullopt);
      if (!color_outputs_.back()) rest_.outputs.push_back(output);
    }
    return {};
  }

  // The interface knows no colours, and a misspelt one is the likeliest mistake.
  Result<> check_other_outputs(const Interface& interface) const {
    for (const Transfer& output : rest_.outputs) {
      Result<Field> found = interface.find(output.name);
      if (found) continue;
      Error unknown = std::move(found).error();
      auto place = unknown.diagnostics.begin() + 1;
      for (const Varying& color : colors_) {
        const std::string name = is_shadertoy(module_) || color.name.empty() ? "color" : color.name;
        place = unknown.diagnostics.insert(place, {Severity::note, {}, fmt::format("it draws '{}'", name)}) + 1;
      }
      return unknown;
    }
    return {};
  }

  Result<std::array<uint32_t, 2>> picture_size() const {
    Shape size(request_.size.begin(), request_.size.end());
    for (size_t index = 0; index < color_outputs_.size(); ++index) {
      const Transfer& output = request_.outputs[index];
      if (!color_outputs_[index] || output.shape.empty()) continue;
      if (!size.empty() && size != output.shape)
        return error(output.place(), "its shape is not the size of the picture");
      size = output.shape;
    }
    if (size.size() != 2) return error(module_.origin(), "give --size WIDTH,HEIGHT to say how much to draw");
    return std::array{static_cast<uint32_t>(size[0]), static_cast<uint32_t>(size[1])};
  }

  bool goes_only_to_pictures(uint32_t location) const {
    for (size_t index = 0; index < color_outputs_.size(); ++index) {
      const std::optional<Varying>& color = color_outputs_[index];
      if (color && color->location == location && !is_picture(request_.outputs[index].kind)) return false;
    }
    return true;
  }

  // A picture is drawn in 8 bits, and anything else in the shader's own numbers.
  Result<> make_targets() {
    for (const std::optional<Varying>& color : color_outputs_) {
      if (!color || targets_.contains(color->location)) continue;
      const bool is_in_bytes =
          goes_only_to_pictures(color->location) && color->scalar->kind == ScalarKind::floating_point;
      const Format format = is_in_bytes ? *format_named(color->components == 1 ? "R8_UNORM" : "R8G8B8A8_UNORM")
                                        : plain_format({color->scalar->kind, 32}, std::bit_ceil(color->components));
      const OwnedImage& made = targets_[color->location] =
          LW_TRY(OwnedImage::allocate(format, {draw_.state.size[0], draw_.state.size[1]}));
      draw_.colors[color->location] = made.image();
    }
    return {};
  }

  void add_shadertoy_settings() {
    for (Setting& setting : rest_.settings) {
      if (setting.name == "time") setting.name = "iTime";
    }
    const std::vector<std::string> zeros(4, "0");
    const Setting defaults[] = {
        {"iResolution", {std::to_string(draw_.state.size[0]), std::to_string(draw_.state.size[1]), "1"}},
        {"iTime", {"0"}},
        {"iMouse", zeros},
        {"iDate", zeros},
        {"iTimeDelta", {"0"}},
        {"iFrame", {"0"}}};
    const bool reads_any = spirv::entry_points(module_)[0].push_constants != spirv::Id::none;
    for (const Setting& each : defaults) {
      const auto is_given = [&](const Setting& setting) { return setting.name == each.name; };
      if (!reads_any) {
        std::erase_if(rest_.settings, is_given);
      } else if (std::ranges::none_of(rest_.settings, is_given)) {
        rest_.settings.push_back(each);
      }
    }
  }

  Result<std::vector<OutputBytes>> encode(const ShaderData& data, const RunOptions& options) const {
    const Shape grid = {draw_.state.size[1], draw_.state.size[0]};
    const std::vector<OutputBytes> others = LW_TRY(data.encode_outputs());
    if (options.results != nullptr) *options.results = data.snapshots();
    std::vector<OutputBytes> encoded;
    for (size_t index = 0, other = 0; index < color_outputs_.size(); ++index) {
      if (!color_outputs_[index]) {
        encoded.push_back(others[other++]);
        continue;
      }
      const OwnedImage& target = targets_.at(color_outputs_[index]->location);
      encoded.push_back(LW_TRY(encode_image(target, grid, request_.outputs[index].kind)));
      if (options.results != nullptr)
        options.results->emplace_back(snapshot_of(stored_values(target, grid))).name = request_.outputs[index].name;
    }
    return encoded;
  }

  const spirv::Module& module_;
  const ShaderRequest& request_;
  std::vector<Varying> colors_;
  ShaderRequest rest_;                                 // without the colours
  std::vector<std::optional<Varying>> color_outputs_;  // for each of the request's outputs
  std::map<uint32_t, OwnedImage> targets_;
  Draw draw_;
};

}  // namespace

Result<std::vector<OutputBytes>> run_full_screen(const spirv::Module& module, Device& device,
                                                 const ShaderRequest& request, const RunOptions& options) {
  return FullScreen(module, request).run(device, options);
}

}  // namespace lanewise::job
