// Finding the numbers in a value of a script's type.
#pragma once

#include "spirv/script_abi.h"

namespace lanewise::script {

// Its numbers and handles in order, each with its offset from the start of the value.
void for_each_leaf(const Part& part, const std::function<void(const Part& leaf, uint32_t offset)>& visit);
uint64_t leaf_count(const Part& part);

// Writes all of a value or, if there are not `count` leaves or one has no bits, none of it. Errors have no location.
using BitsOf = std::function<Result<uint64_t>(const Part& leaf, size_t index)>;
Result<> fill(const Part& part, size_t count, std::span<std::byte> bytes, const BitsOf& bits_of);

// An invokable's parameters, as one record.
Part argument_block(const Routine& invokable);

// By a path such as ".lights[2].colour". The offset is from where the whole's is. The error has no location.
Result<Part> part_at(Part whole, std::string_view path);

}  // namespace lanewise::script
