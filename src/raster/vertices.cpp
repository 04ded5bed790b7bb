#include "raster/vertices.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "runtime/texel.h"

namespace lanewise::raster {
namespace {

uint32_t word_of(const Format& format, const std::byte* element, uint32_t word) {
  const Channel& first = format.channels[0];
  uint32_t bits = word == 3 && first.bits < 64 ? (holds_integers(format) ? 1 : std::bit_cast<uint32_t>(1.0F)) : 0;
  if (element == nullptr) return format.channels[3].bits == 0 ? bits : 0;
  if (first.bits >= 32) {
    if (format.channels[word * 32 / first.bits].bits != 0) std::memcpy(&bits, element + size_t{4} * word, sizeof bits);
    return bits;
  }
  const double value = decode_texel(format, element)[word];
  return holds_integers(format) ? static_cast<uint32_t>(static_cast<int64_t>(value))
                                : std::bit_cast<uint32_t>(static_cast<float>(value));
}

}  // namespace

uint32_t Vertices::index_at(uint32_t position) const {
  if (draw_.index_bytes == 0) return draw_.first + position;
  const std::byte* bytes = &draw_.indices[(size_t{draw_.first} + position) * draw_.index_bytes];
  uint32_t index = 0;
  draw_.index_bytes == 4 ? std::memcpy(&index, bytes, 4) : std::memcpy(&index, bytes, draw_.index_bytes);
  return index;
}

const uint32_t* Vertices::at(uint32_t position) const {
  const size_t slot = position < first_position_ ? indices_.size() - 1
                      : lowest_                  ? index_at(position) - *lowest_
                                                 : position - first_position_;
  return &words_[slot * stride_];
}

// What lies past the end of its buffer is zero.
void Vertices::fetch(const Port& port, std::span<const uint32_t> indices, uint32_t instance, uint32_t* plane) const {
  if (port.is(spv::BuiltIn::VertexIndex)) return void(std::ranges::copy(indices, plane));
  auto found = draw_.attributes.find(port.location);
  uint32_t word = port.word;
  if (found == draw_.attributes.end()) {
    found = draw_.attributes.find(port.location - 1);  // a wide vector takes two locations
    word += 4;
  }
  if (!port.is(spv::BuiltIn::Max) || found == draw_.attributes.end() ||
      (word >= 4 && found->second.format.channels[0].bits < 64)) {
    const uint32_t base_vertex = draw_.index_bytes == 0 ? draw_.first : 0;
    std::fill_n(plane, indices.size(),
                port.is(spv::BuiltIn::InstanceIndex)  ? instance
                : port.is(spv::BuiltIn::BaseInstance) ? draw_.first_instance
                : port.is(spv::BuiltIn::BaseVertex)   ? base_vertex
                                                      : 0);
    return;
  }
  const VertexAttribute& attribute = found->second;
  for (const uint32_t index : indices) {
    const uint64_t start = attribute.offset + uint64_t{attribute.is_per_instance ? instance : index} * attribute.stride;
    *plane++ =
        word_of(attribute.format,
                start + attribute.format.bytes <= attribute.data.size() ? &attribute.data[start] : nullptr, word);
  }
}

void Vertices::shade(uint32_t first_position, uint32_t count, uint32_t instance, Workers& workers,
                     DispatchControl& control) {
  first_position_ = first_position;
  indices_.resize(count);
  for (uint32_t offset = 0; offset < count; ++offset) indices_[offset] = index_at(first_position + offset);
  // A mesh uses each vertex several times. Those that it does not use may be shaded too, if nothing can tell.
  const auto [low, high] = std::ranges::minmax(indices_);
  lowest_.reset();
  const bool can_tell = planes_.stage.has_side_effects || planes_.watched_lanes() != nullptr;
  if (draw_.index_bytes != 0 && high - low < count && !can_tell) {
    lowest_ = low;
    indices_.resize(high - low + 1);
    std::iota(indices_.begin(), indices_.end(), low);
  }
  if (draw_.topology == Topology::triangle_fan && first_position > 0) indices_.push_back(index_at(0));
  words_.resize(indices_.size() * stride_);

  const Stage& stage = planes_.stage;
  workers.run(indices_.size(), {Stage::lanes, Stage::lanes}, control,
              [&](uint32_t worker, uint64_t first, uint64_t end) {
                const std::span indices = std::span(indices_).subspan(first, end - first);
                for (size_t port = 0; port < stage.inputs.size(); ++port)
                  fetch(stage.inputs[port], indices, instance, planes_.input(worker, port));
                if (auto* watched = planes_.watched_lanes()) {
                  watched->clear();
                  for (const uint32_t index : indices) watched->push_back({{index, instance}});
                }
                planes_.run(worker, indices.size());
                for (size_t port = 0; port < stage.outputs.size(); ++port) {
                  const uint32_t* plane = planes_.output(worker, port);
                  for (size_t lane = 0; lane < indices.size(); ++lane)
                    words_[(first + lane) * stride_ + port] = plane[lane];
                }
              });
}

}  // namespace lanewise::raster
