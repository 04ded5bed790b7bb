#include "front/rs/globals.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "spirv/scalar_text.h"

namespace lanewise::rs {
namespace {

bool is_known(const Initializer::Leaf& leaf) { return leaf.value->kind == Expr::Kind::constant; }

}  // namespace

bool is_constant(const Variable& variable) {
  if (!variable.is_const || variable.type->is(Type::Kind::pointer)) return false;
  return variable.initializer ? std::ranges::all_of(variable.initializer->leaves, is_known) : variable.is_global;
}

bool is_fixed_pointer(const Variable& variable) {
  const bool can_change = variable.is_exported || variable.is_assigned || variable.is_addressed;
  return variable.type->is(Type::Kind::pointer) && !variable.type->is_allocation && !can_change &&
         variable.initializer && !variable.initializer->leaves.empty();
}

std::vector<std::byte> image_of(const Variable& variable) {
  std::vector<std::byte> image;
  if (!variable.initializer) return image;
  for (const Initializer::Leaf& leaf : variable.initializer->leaves) {
    const Type& type = *leaf.value->type;
    if (!is_known(leaf) || !type.is(Type::Kind::number)) continue;
    image.resize(std::max<size_t>(image.size(), leaf.offset + type.size));
    for (uint32_t lane = 0; lane < type.count; ++lane) {
      store_scalar(type.scalar, leaf.value->numbers[lane], &image[leaf.offset + lane * type.scalar.bits / 8]);
    }
  }
  return image;
}

Globals::Globals(const Unit& unit) {
  uint32_t alignment = 1;
  const auto align = [&](uint32_t multiple) { size = (size + multiple - 1) / multiple * multiple; };
  for (const Variable* global : unit.globals) {
    if (global->type->is(Type::Kind::pointer)) handles.push_back(global);
    if (global->type->is(Type::Kind::pointer) || is_constant(*global)) continue;
    alignment = std::max(alignment, global->type->alignment);
    align(global->type->alignment);
    offsets[global] = size;
    if (const std::vector<std::byte> bytes = image_of(*global); !bytes.empty()) {
      image.resize(size);
      image.insert(image.end(), bytes.begin(), bytes.end());
    }
    size += global->type->size;
    if (size >= limits::script_bytes) {
      throw Refusal{
          unsupported(global->place, "the globals take more than the limit of {} MiB", limits::script_bytes >> 20)};
    }
  }
  align(alignment);
}

}  // namespace lanewise::rs
