#include "check/bounds.h"

#include <fmt/format.h>

#include "back/reference/numbers.h"
#include "check/access_path.h"

namespace lanewise::check {
namespace {

std::string_view verb_of(const reference::Operation& operation) {
  const spv::Op opcode = operation.instruction->opcode();
  if (operation.role == Role::updates || opcode == spv::Op::OpImageTexelPointer) return "updated";
  return operation.role == Role::stores || opcode == spv::Op::OpImageWrite ? "written" : "read";
}

bool holds(const Event& event, Cell pointer) {
  const reference::Transfer& transfer = *event.operation.transfer;
  if (!transfer.is_own) return event.memory.find(pointer, transfer.size) != nullptr;
  return event.memory.region(reference::region_number(pointer)).holds_scalars(pointer, transfer.size);
}

std::string stray_text(const AccessPath::Stray& stray) {
  return fmt::format("index {} is outside '{}', which has {} element{}", stray.index, stray.array, stray.length,
                     stray.length == 1 ? "" : "s");
}

std::string cause_of(const Event& event, uint32_t lane, const AccessPath& path) {
  if (path.stray) return stray_text(*path.stray);
  const Cell given = event.row(event.operation.operands[0])[lane];
  if (event.operation.transfer->is_physical) {
    return given == 0 ? "its address is null"
                      : fmt::format("no buffer holds the {} bytes at its address", event.operation.transfer->size);
  }
  const size_t bytes = event.memory.region(reference::region_number(given)).bytes.size();
  return bytes == 0 ? "it lies outside its variable"
                    : fmt::format("it lies outside its buffer, which has {} bytes", bytes);
}

}  // namespace

Bounds::Bounds(Reporter& reporter) : reporter_(reporter) {
  for (const reference::Operation& operation : reporter.symbols.program->operations) {
    if (operation.transfer != nullptr && operation.transfer->is_physical) {
      physical_levels_[&operation] = levels_of(pointer_of(operation));
    }
  }
}

std::vector<Bounds::Level> Bounds::levels_of(spirv::Id pointer) const {
  const reference::Program& program = *reporter_.symbols.program;
  const spirv::Module& module = program.module;
  std::vector<Level> levels;
  for (const spirv::Instruction* chain = &module.at(pointer); is_chain(*chain);
       chain = &module.at(chain->id_operand(0))) {
    spirv::Layout layout(module, module.at(module.at(chain->id_operand(0)).type()).id_operand(1),
                         spirv::Packing::decorated);
    for (const uint32_t operand : indices_of(*chain)) {
      const bool is_struct = module.at(layout.type()).opcode() == spv::Op::OpTypeStruct;
      const auto rows = program.values.find(spirv::Id{operand});
      if (!is_struct && layout.part_count() != 0 && rows != program.values.end())
        levels.push_back({rows->second, layout.part_count()});
      layout = layout.part(is_struct ? module.scalar_constant_bits(spirv::Id{operand}).value_or(0) : 0);
    }
  }
  return levels;
}

Mask Bounds::check_access(const Event& event, Mask lanes) {
  const reference::Transfer& transfer = *event.operation.transfer;
  const Cell* pointers = event.row(event.operation.operands[0]);
  if (!transfer.is_physical && lanes != 0) {
    // Nearly always all lanes are in one region, and then the highest decides.
    Cell lowest = UINT64_MAX;
    Cell highest = 0;
    reference::for_each_lane(lanes, [&](size_t lane) {
      lowest = std::min(lowest, pointers[lane]), highest = std::max(highest, pointers[lane]);
    });
    if (reference::region_number(lowest ^ highest) == 0 && holds(event, highest)) return lanes;
  }
  Mask outside = 0;
  if (!transfer.is_physical) {
    for (const uint32_t lane : Lanes(lanes)) outside |= Mask{!holds(event, pointers[lane])} << lane;
  } else {
    for (const uint32_t lane : Lanes(lanes)) outside |= Mask{event.pointer(lane) == 0} << lane;
    for (const Level& level : physical_levels_.at(&event.operation)) {
      for (const uint32_t lane : Lanes(lanes)) outside |= Mask{event.row(level.index)[lane] >= level.length} << lane;
    }
  }
  // A texel's coordinates were checked when the pointer to it was made.
  if (outside != 0 && event.program.module.at(pointer_of(event.operation)).opcode() != spv::Op::OpImageTexelPointer) {
    report_access(event, outside);
  }
  return lanes & ~outside;
}

void Bounds::check_descriptors(const Event& event, Mask lanes) {
  const Cell* pointers = event.row(event.operation.operands[0]);
  Mask outside = 0;
  for (const uint32_t lane : Lanes(lanes)) outside |= Mask{reference::region_number(pointers[lane]) == 0} << lane;
  report_access(event, outside);
}

void Bounds::report_access(const Event& event, Mask lanes) {
  reporter_.report(event, lanes, Kind::out_of_bounds, 0, [&](uint32_t lane) {
    const AccessPath path = access_path(reporter_, event, lane, pointer_of(event.operation));
    const std::string cause = event.operation.transfer != nullptr ? cause_of(event, lane, path)
                              : path.stray                        ? stray_text(*path.stray)
                                                                  : "it is not bound";
    const std::string_view verb = event.operation.role == Role::loads_descriptors ? "used" : verb_of(event.operation);
    return Finding{Kind::out_of_bounds,
                   reporter_.site(event, lane, fmt::format("'{}' is {}, but {}", path.text, verb, cause)), path.text};
  });
}

void Bounds::report_texel(const Event& event, const reference::TexelAccess& access) {
  reporter_.report(event, reference::lane_bit(access.lane), Kind::out_of_bounds, 0, [&](uint32_t lane) {
    const Image& image = *event.memory.region(access.region).image;
    const std::string name = access_path(reporter_, event, lane, pointer_of(event.operation)).text;
    const bool has_level = access.level >= 0 && access.level < image.level_count;
    const ImageLevel& level = image.levels[has_level ? access.level : 0];
    const size_t axes = level.depth > 1 || access.coordinates[2] != 0    ? 3
                        : level.height > 1 || access.coordinates[1] != 0 ? 2
                                                                         : 1;
    const std::array size = {level.width, level.height, level.depth};
    const std::string cause =
        !has_level
            ? fmt::format("it has no level {}", access.level)
            : fmt::format("{} size is {}", access.level == 0 ? "its" : fmt::format("at level {} its", access.level),
                          fmt::join(std::span(size).first(axes), " by "));
    const std::string message = fmt::format("'{}' is {} at ({}), but {}", name, verb_of(event.operation),
                                            fmt::join(std::span(access.coordinates).first(axes), ", "), cause);
    return Finding{Kind::out_of_bounds, reporter_.site(event, lane, message), name};
  });
}

void Bounds::check_index(const Event& event, Mask lanes) {
  const reference::Operation& operation = event.operation;
  const bool is_named = operation.role == Role::bounds;
  const Value& index = operation.operands[is_named ? 0 : operation.operands[2].count != 0 ? 2 : 1];
  const auto length = [&](uint32_t lane) {
    return is_named ? event.row(operation.operands[1])[lane] : operation.operands[0].count;
  };
  Mask outside = 0;
  for (const uint32_t lane : Lanes(lanes)) outside |= Mask{event.row(index)[lane] >= length(lane)} << lane;
  reporter_.report(event, outside, Kind::out_of_bounds, 0, [&](uint32_t lane) {
    const std::string value = std::to_string(reference::signed_value(event.row(index)[lane], index.bits));
    const spirv::Id vector = operation.instruction->id_operand(is_named ? 2 : 0);
    const std::string name =
        is_named ? event.program.module.at(vector).string_operand(0) : access_path(reporter_, event, lane, vector).text;
    return Finding{Kind::out_of_bounds, reporter_.site(event, lane, stray_text({name, value, length(lane)})), name};
  });
}

}  // namespace lanewise::check
