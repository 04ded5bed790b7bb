#include "raster/fragments.h"

#include "raster/coverage.h"

namespace lanewise::raster {
namespace {

using spv::BuiltIn;

Floats columns_of(int32_t x) { return static_cast<float>(x) + Floats{0, 1, 0, 1}; }
Floats rows_of(int32_t y) { return static_cast<float>(y) + Floats{0, 0, 1, 1}; }

Floats value_at(const Slope& slope, const Triangle& triangle, const Quad& quad) {
  return slope.at_origin + slope.per_x * columns_of(quad.x - triangle.bounds.left) +
         slope.per_y * rows_of(quad.y - triangle.bounds.top);
}

// At the first vertex, and from there to each of the others. So a value that is the same at all three comes out
// exactly.
[[gnu::always_inline]] inline std::array<float, 3> differences(const Triangle& triangle, size_t word) {
  const auto at = [&](size_t vertex) { return std::bit_cast<float>(triangle.vertices[vertex][word]); };
  const auto to = [&](size_t vertex) { return at(vertex) == at(0) ? 0 : at(vertex) - at(0); };
  return {at(0), to(1), to(2)};
}

std::vector<StageLanes::Lane> lanes_of(std::span<const Quad> quads) {
  std::vector<StageLanes::Lane> lanes;
  for (const Quad& quad : quads) {
    for (uint32_t pixel = 0; pixel < 4; ++pixel) {
      lanes.push_back({{quad.x + pixel % 2, quad.y + pixel / 2}, (quad.mask >> pixel & 1) == 0});
    }
  }
  return lanes;
}

}  // namespace

Fragments::Fragments(const Draw& draw, const Stage& vertex_stage, const Setup& setup, Planes* planes, uint32_t worker)
    : depth_stencil_(draw), planes_(planes), worker_(worker), w_word_(setup.w_word()) {
  const std::vector<Port>& varyings = vertex_stage.outputs;
  for (size_t word = 0; word < varyings.size(); ++word) {
    if (varyings[word].is(BuiltIn::ClipDistance)) clip_distances_.push_back(word);
  }
  if (planes == nullptr) return;
  const Stage& stage = planes->stage;
  for (const Port& port : stage.inputs) {
    const size_t word = find_port(varyings, port.built_in, port.word, port.location).value_or(varyings.size());
    inputs_.push_back({port, word, planes->input(worker, inputs_.size())});
    needs_weights_ |= !(port.is(BuiltIn::FragCoord) && port.word < 3) && !port.is(BuiltIn::HelperInvocation);
  }
  const auto output = [&](BuiltIn built_in, uint32_t word = 0, uint32_t location = 0, uint32_t source = 0) {
    const std::optional<size_t> port = find_port(stage.outputs, built_in, word, location, source);
    return port ? planes->output(worker, *port) : nullptr;
  };
  depth_output_ = output(BuiltIn::FragDepth);
  discarded_ = output(BuiltIn::HelperInvocation);
  sample_mask_ = output(BuiltIn::SampleMask);
  tests_early_ = stage.tests_early || !depth_stencil_.is_active() ||
                 (!depth_output_ && !discarded_ && !sample_mask_ && !stage.has_side_effects);
  for (const auto& [location, image] : draw.colors) {
    ColorTarget::Sources sources;
    for (uint32_t index = 0; index < sources.size(); ++index)
      sources[index] = output(BuiltIn::Max, index % 4, location, index / 4);
    if (sources != ColorTarget::Sources()) targets_.emplace_back(ColorTarget(image, draw.state), sources);
  }
}

uint32_t Fragments::unclipped(const Triangle& triangle, const Quad& quad) const {
  uint32_t mask = quad.mask;
  for (const size_t word : clip_distances_) {
    const auto [first, to_second, to_third] = differences(triangle, word);
    const Floats over_w = first * value_at(triangle.inverse_w, triangle, quad) +
                          to_second * value_at(triangle.weights[0], triangle, quad) +
                          to_third * value_at(triangle.weights[1], triangle, quad);
    mask &= mask_of(over_w >= 0);
  }
  return mask;
}

void Fragments::add(const Triangle& triangle, const Bounds& tile) {
  const bool tests_now = tests_early_ && depth_stencil_.is_active();
  const bool is_clipped = !clip_distances_.empty();
  size_t first = count_;
  size_t count = count_;  // a member would be stored for each quad
  const auto keep = [&](Quad quad) {
    quads_[count++] = quad;
    if (count < most_quads) return;
    count_ = std::exchange(count, 0);
    fill_inputs(triangle, std::exchange(first, 0));
    flush();
  };
  if (!is_clipped && !tests_now && planes_ != nullptr) {
    for_each_quad(triangle, tile, keep);
  } else {
    for_each_quad(triangle, tile, [&](Quad quad) {
      if (is_clipped) quad.mask = unclipped(triangle, quad);
      if (tests_now) quad.mask = depth_stencil_.test(quad, value_at(triangle.depth, triangle, quad));
      if (quad.mask != 0 && planes_ != nullptr) keep(quad);
    });
  }
  count_ = count;
  if (first < count_) fill_inputs(triangle, first);
}

void Fragments::fill_inputs(const Triangle& triangle, size_t first) {
  for (size_t index = first; !tests_early_ && index < count_; ++index)
    depths_[index] = value_at(triangle.depth, triangle, quads_[index]);
  const Triangle own = triangle;  // which no store here can change
  for (size_t index = first, end = needs_weights_ ? count_ : 0; index < end; ++index) {
    const Quad quad = quads_[index];
    const Floats inverse_w = value_at(own.inverse_w, own, quad);
    const Floats w = 1 / inverse_w;
    weights_[index] = {inverse_w, value_at(own.weights[0], own, quad) * w, value_at(own.weights[1], own, quad) * w};
  }
  for (const Input& input : inputs_) {
    const bool is_varying =
        input.port.is(BuiltIn::Max) || input.port.is(BuiltIn::ClipDistance) || input.port.is(BuiltIn::CullDistance);
    is_varying ? fill_varying(input, triangle, first) : fill_built_in(input, triangle, first);
  }
}

void Fragments::fill_varying(const Input& input, const Triangle& triangle, size_t first) {
  const auto fill = [&, plane = input.plane, end = count_](const auto& value_of) {
    for (size_t index = first; index < end; ++index) store_quad(plane + 4 * index, value_of(weights_[index]));
  };
  const Port::Mode mode = input.port.mode;
  const Port::Part part = input.port.part;
  if (mode >= Port::Mode::flat) {
    const size_t vertex = static_cast<size_t>(mode) - static_cast<size_t>(Port::Mode::vertex0);
    const uint32_t word = part != Port::Part::value
                              ? 0
                              : (mode == Port::Mode::flat ? triangle.provoking : triangle.vertices[vertex])[input.word];
    return fill([&](const Weights&) { return all_bits(word); });
  }
  const std::array<float, 3> of = differences(triangle, input.word);
  if (mode == Port::Mode::smooth && part == Port::Part::value)
    return fill([of](const Weights& at) { return of[0] + of[1] * at.second + of[2] * at.third; });

  // On the screen, a vertex's weight is its weight over w, times its own w.
  const bool is_linear = mode == Port::Mode::linear;
  const float second = of[1] * (is_linear ? std::bit_cast<float>(triangle.vertices[1][w_word_]) : 1);
  const float third = of[2] * (is_linear ? std::bit_cast<float>(triangle.vertices[2][w_word_]) : 1);
  if (part == Port::Part::value)
    return fill([&](const Weights& at) { return of[0] + (second * at.second + third * at.third) * at.inverse_w; });
  const auto per = [&](const Slope& slope) {
    return part == Port::Part::slope_x || part == Port::Part::weight_x ? slope.per_x : slope.per_y;
  };
  const float of_weight = is_linear ? 0 : per(triangle.inverse_w);
  const float change = part >= Port::Part::weight_x
                           ? of_weight
                           : of[0] * of_weight + second * per(triangle.weights[0]) + third * per(triangle.weights[1]);
  fill([&](const Weights& at) { return is_linear ? all(change) : change / at.inverse_w; });
}

void Fragments::fill_built_in(const Input& input, const Triangle& triangle, size_t first) {
  const auto fill = [&, plane = input.plane, end = count_](const auto& value_of) {
    for (size_t index = first; index < end; ++index)
      store_quad(plane + 4 * index, value_of(quads_[index], weights_[index]));
  };
  const auto fill_with = [&](uint32_t word) { fill([=](const Quad&, const Weights&) { return all_bits(word); }); };
  const uint32_t word = input.port.word;
  switch (input.port.built_in) {
    case BuiltIn::FragCoord:
      if (word == 0) return fill([](const Quad& quad, const Weights&) { return columns_of(quad.x) + 0.5F; });
      if (word == 1) return fill([](const Quad& quad, const Weights&) { return rows_of(quad.y) + 0.5F; });
      if (word == 2)
        return fill([&](const Quad& quad, const Weights&) { return value_at(triangle.depth, triangle, quad); });
      return fill([](const Quad&, const Weights& at) { return at.inverse_w; });
    case BuiltIn::PointCoord:
      return fill([&](const Quad&, const Weights& at) { return word == 0 ? at.second : at.third; });
    case BuiltIn::BaryCoordKHR:
    case BuiltIn::BaryCoordNoPerspKHR:
      return fill([&](const Quad&, const Weights& at) {
        const auto scale = [&](size_t vertex) {
          return input.port.is(BuiltIn::BaryCoordKHR)
                     ? all(1)
                     : at.inverse_w * std::bit_cast<float>(triangle.vertices[vertex][w_word_]);
        };
        const bool is_point = triangle.vertices[0] == triangle.vertices[1];
        const Floats second = is_point ? all(0) : at.second * scale(1);
        const Floats third = is_point ? all(0) : at.third * scale(2);
        return word == 0 ? 1 - second - third : word == 1 ? second : third;
      });
    case BuiltIn::HelperInvocation:
      return fill([](const Quad& quad, const Weights&) { return std::bit_cast<Floats>(~truths_of(quad.mask) & 1); });
    case BuiltIn::SampleMask:
      return fill([](const Quad& quad, const Weights&) { return std::bit_cast<Floats>(truths_of(quad.mask) & 1); });
    case BuiltIn::FrontFacing: return fill_with(!triangle.is_back);
    case BuiltIn::PrimitiveId: return fill_with(triangle.primitive);
    case BuiltIn::SamplePosition: return fill_with(std::bit_cast<uint32_t>(0.5F));
    default: return fill_with(0);  // the one sample, layer, viewport, view and device
  }
}

void Fragments::flush() {
  const std::span quads = std::span(quads_).first(std::exchange(count_, 0));
  if (quads.empty()) return;
  for (const auto& [target, sources] : targets_) target.prefetch(quads);
  if (auto* watched = planes_->watched_lanes()) *watched = lanes_of(quads);
  planes_->run(worker_, 4 * quads.size());
  for (size_t index = 0; (discarded_ || sample_mask_ || !tests_early_) && index < quads.size(); ++index) {
    Quad& quad = quads[index];
    if (discarded_ != nullptr) quad.mask &= mask_of(std::bit_cast<Ints>(load_quad(discarded_ + 4 * index)) == 0);
    if (sample_mask_ != nullptr)
      quad.mask &= mask_of((std::bit_cast<Ints>(load_quad(sample_mask_ + 4 * index)) & 1) != 0);
    if (!tests_early_)
      quad.mask =
          depth_stencil_.test(quad, depth_output_ != nullptr ? load_quad(depth_output_ + 4 * index) : depths_[index]);
  }
  for (const auto& [target, sources] : targets_) target.write(quads, sources);
}

}  // namespace lanewise::raster
