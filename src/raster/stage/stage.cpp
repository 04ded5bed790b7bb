#include "raster/stage/stage.h"

#include <algorithm>

#include <lanewise/passes.h>

#include "base/error.h"
#include "passes/one_entry.h"
#include "raster/stage/body.h"

namespace lanewise::raster {
namespace {

using spirv::Id;

// The entry point that fills the inputs from their planes, calls the shader and saves the outputs.
Result<> add_entry_point(Body& body, Stage& stage) {
  spirv::Builder build(body.module);
  const Id uint = build.uint_type();
  const Id planes = build.storage_buffer(stage.set, Stage::planes, {{"words", build.runtime_array_type(uint)}});
  const Id all_counts = build.array_type(build.vector_type(uint, 4), build.uint_constant(Stage::most_workers));
  const Id counts = build.uniform_buffer(stage.set, Stage::counts, {{"counts", all_counts}});
  const Id function = build.begin_function(build.void_type()).id();
  const Id id = build.load(build.built_in(spv::BuiltIn::GlobalInvocationId));
  const Id lane = build.extract(id, {0});
  const Id worker = build.extract(id, {1});
  const Id zero = build.uint_constant(0);
  build.if_(build.greater_equal(lane, build.load(build.access_chain(counts, {zero, worker, zero}))),
            [&] { build.return_(); });
  // Its factor is known once all the planes are.
  const Id own_planes = build.multiply(worker, zero);
  const Id start = build.add(lane, own_planes);

  const auto words_so_far = [&] {
    return build.uint_constant((stage.inputs.size() + stage.outputs.size()) * Stage::plane_words);
  };
  const auto new_plane = [&](std::vector<Port>& ports, const Leaf& leaf) {
    const Id offset = words_so_far();
    ports.push_back(leaf.port);
    return build.access_chain(planes, {zero, build.add(start, offset)});
  };
  body.read_inputs(build, [&](const Leaf& leaf) { return build.load(new_plane(stage.inputs, leaf)); });
  build.call(body.function);
  body.write_outputs(build, [&](const Leaf& leaf, Id word) { build.store(new_plane(stage.outputs, leaf), word); });
  body.module.set_operand(body.module.at(own_planes), 1, words_so_far());
  return body.finish(build, function, Stage::group_width);
}

}  // namespace

Result<Stage> Stage::of(const StageCode& code, spv::ExecutionModel model) {
  Stage stage = {.written = LW_TRY(passes::one_stage(*code.module, code.options.entry, model))};
  LW_TRY(passes::specialize(stage.written, code.options.specialization));
  stage.entry = spirv::entry_points(stage.written)[0];
  for (const spirv::Resource& resource : spirv::declared_resources(stage.written))
    stage.set = std::max(stage.set, resource.set + 1);

  Body body = LW_TRY(Body::of(stage.written.clone(), stage.entry));
  LW_TRY(add_entry_point(body, stage));
  stage.kernel = std::move(body.module);
  stage.is_discarded = body.fragment.is_discarded;
  stage.has_side_effects = body.has_side_effects;
  stage.tests_early = body.tests_early;
  stage.sees_subgroups = body.sees_subgroups;
  return stage;
}

}  // namespace lanewise::raster
