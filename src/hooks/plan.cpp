#include "hooks/plan.h"

#include "back/cpu/lower/lower.h"
#include "back/cpu/opt/passes.h"
#include "base/error.h"
#include "raster/stage/body.h"

namespace lanewise::codegen {
namespace {

namespace lane = cpu::lane;

// The entry point that asks the hooks for a stage's inputs, runs it, and gives them its outputs.
class HookedStage {
 public:
  HookedStage(raster::Body& body, Sites& sites) : body_(body), sites_(sites), build_(body.module) {}

  Result<> build(uint32_t width) {
    const Id function = build_.begin_function(build_.void_type()).id();
    const Id is_live = sites_.call(build_, {Site::Kind::is_live}, build_.bool_type(), {});
    body_.read_inputs(build_, [&](const raster::Leaf& leaf) { return input(leaf, is_live); });
    build_.if_(is_live, [&] { build_.call(body_.function); });

    Id is_kept = is_live;
    body_.write_outputs(build_, [&](const raster::Leaf& leaf, Id word) {
      if (!leaf.port.is(spv::BuiltIn::HelperInvocation)) return output(leaf, word);
      is_kept = build_.and_(is_live, build_.equal(word, build_.uint_constant(0)));
    });
    for (const auto& [key, each] : outputs_) {
      std::vector<Id> words;
      for (const Id word : each.words) {
        if (word != Id::none) words.push_back(as(build_.float_type(), word));
      }
      sites_.call(build_, {.kind = Site::Kind::output, .port = each.port}, Id::none, words, is_kept);
    }
    return body_.finish(build_, function, width);
  }

 private:
  using Key = std::tuple<spv::BuiltIn, uint32_t, uint32_t, raster::Port::Mode>;
  struct Input {
    Site* site = nullptr;
    Id channels = Id::none;
  };
  struct Output {
    Port port;
    std::array<Id, 4> words = {};
  };

  static uint32_t index_of(const raster::Port& port) {
    return port.is(spv::BuiltIn::Max) ? port.location + port.word / 4 : port.word / 4;
  }
  static Key key_of(const raster::Port& port) { return {port.built_in, index_of(port), port.source, port.mode}; }

  Port port_of(const raster::Leaf& leaf) const {
    const raster::Port& port = leaf.port;
    return {.name = std::string(body_.module.name(leaf.variable)),
            .built_in = port.is(spv::BuiltIn::Max) ? std::nullopt : std::optional(port.built_in),
            .index = index_of(port),
            .interpolation = static_cast<Port::Interpolation>(port.mode),
            .blend_source = port.source};
  }

  Id as(Id type, Id value) { return build_.emit(spv::Op::OpBitcast, type, {value}); }

  Id input(const raster::Leaf& leaf, Id is_live) {
    Input& known = inputs_[key_of(leaf.port)];
    if (known.site == nullptr) {
      known.channels = sites_.call(build_, {.kind = Site::Kind::input, .port = port_of(leaf)},
                                   build_.vector_type(build_.float_type(), 4), {}, is_live);
      known.site = &sites_.last();
    }
    known.site->port.channels |= 1U << leaf.port.word % 4;
    return as(build_.uint_type(), build_.extract(known.channels, {leaf.port.word % 4}));
  }

  void output(const raster::Leaf& leaf, Id word) {
    Output& known = outputs_.try_emplace(key_of(leaf.port), Output{port_of(leaf)}).first->second;
    known.port.channels |= 1U << leaf.port.word % 4;
    known.words[leaf.port.word % 4] = word;
  }

  raster::Body& body_;
  Sites& sites_;
  spirv::Builder build_;
  std::map<Key, Input> inputs_;
  std::map<Key, Output> outputs_;
};

Result<> check_quads(const spirv::Module& module, uint32_t width) {
  std::optional<Error> fault;
  module.for_each_instruction([&](const spirv::Instruction& each) {
    const bool is_derivative = each.opcode() >= spv::Op::OpDPdx && each.opcode() <= spv::Op::OpFwidthCoarse;
    if (!is_derivative || width >= 4 || fault) return;
    fault = unsupported(module.location_of(each), "a derivative needs a width of 4 or more, or else an action");
  });
  if (fault) return *fault;
  return {};
}

void find_needs(const lane::Kernel& kernel, const cpu::SlotPlan& slots, Interface& interface) {
  interface.needs_resource.resize(slots.resources.size());
  const auto note = [&](const lane::Node* node) {
    if (!node->is_access() || kernel.space_of(*node) > lane::Space::uniform) return;
    const lane::Range reach = node->operands[lane::Access::slot]->range;
    interface.needs_push_constants |= node->operands[lane::Access::slot]->is_constant(cpu::push_constant_slot);
    for (size_t index = 0; index < slots.resources.size(); ++index) {
      const cpu::ResourceSlots& own = slots.resources[index];
      if (reach.low < own.first + own.count && reach.high >= own.first) interface.needs_resource[index] = true;
    }
  };
  for_each_node(kernel.prologue, note);
  for_each_node(kernel.body, note);
}

}  // namespace

Result<Plan> Plan::of(spirv::Module module, Sites sites, const Settings& settings) {
  const spirv::EntryPoint written = spirv::entry_points(module).front();
  for (const spirv::Resource& resource : written.resources) {
    if (resource.count == 0)
      return unsupported(module.origin(), "{} is an array of no stated size", describe(resource));
  }
  LW_TRY(make_sites(module, settings.replaced, sites));
  bool has_helpers = false;
  if (written.stage != spv::ExecutionModel::GLCompute) {
    LW_TRY(check_quads(module, settings.width));
    raster::Body body = LW_TRY(raster::Body::of(std::move(module), written));
    if (!body.fragment.twins.empty())
      return unsupported(body.module.origin(), "hooks cannot interpolate an input at an offset");
    LW_TRY(HookedStage(body, sites).build(settings.width));
    has_helpers = body.fragment.is_helper != Id::none;
    module = std::move(body.module);
  }

  const spirv::EntryPoint entry = spirv::entry_points(module).front();
  const cpu::Variant variant = cpu::default_variant(module, entry);
  const cpu::Embedding embedding = {.has_calls = true, .fetches_constants = settings.fetches_constants};
  lane::Kernel kernel = LW_TRY(cpu::lower(module, entry, settings.width, variant, settings.machine, embedding));
  // A hook sees the lanes, as a subgroup operation does.
  kernel.subgroup_size = settings.width;
  kernel = optimize(std::move(kernel), settings.machine, settings.width, lane::Versions::one);

  Plan plan = {{std::move(module), entry, written.stage}, std::move(sites), std::move(kernel), has_helpers};
  find_needs(plan.kernel, cpu::SlotPlan(entry, variant), plan.interface);
  return plan;
}

}  // namespace lanewise::codegen
