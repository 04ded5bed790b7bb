#include "back/cpu/codegen/window.h"

#include <bit>

#include <llvm/Analysis/VectorUtils.h>

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

constexpr uint32_t most_chunks = 32;

uint32_t length_of(const Value* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

// From n vectors of records with n fields to one vector for each field, in log n rounds of n shuffles.
Slices split_fields(llvm::IRBuilder<>& ir, Slices vectors) {
  const size_t half = vectors.size() / 2;
  for (size_t round = 1; round <= half; round *= 2) {
    Slices next(vectors.size());
    for (size_t pair = 0; pair < half; ++pair) {
      for (uint32_t parity = 0; parity < 2; ++parity) {
        const auto picks = llvm::createStrideMask(parity, 2, length_of(vectors[0]));
        next[parity * half + pair] = ir.CreateShuffleVector(vectors[2 * pair], vectors[2 * pair + 1], picks);
      }
    }
    vectors = std::move(next);
  }
  return vectors;
}

Slices merge_fields(llvm::IRBuilder<>& ir, Slices vectors) {
  const size_t half = vectors.size() / 2;
  const uint32_t lanes = length_of(vectors[0]);
  const auto woven = llvm::createInterleaveMask(lanes, 2);
  for (size_t round = 1; round <= half; round *= 2) {
    Slices next;
    for (size_t pair = 0; pair < half; ++pair) {
      for (const uint32_t first : {0U, lanes}) {
        next.push_back(
            ir.CreateShuffleVector(vectors[pair], vectors[half + pair], llvm::ArrayRef(woven).slice(first, lanes)));
      }
    }
    vectors = std::move(next);
  }
  return vectors;
}

}  // namespace

Value* pick(llvm::IRBuilder<>& ir, llvm::ArrayRef<Value*> vectors, llvm::ArrayRef<int> indices) {
  const int lanes = static_cast<int>(length_of(vectors[0]));
  Value* result = nullptr;
  llvm::SmallVector<int, 16> picks(indices.size(), -1);
  bool is_in_place = false;
  for (int source = 0; source < std::ssize(vectors); ++source) {
    const auto is_here = [&](int index) { return index >= 0 && index / lanes == source; };
    if (llvm::none_of(indices, is_here)) continue;
    for (int lane = 0; lane < std::ssize(indices); ++lane) {
      if (is_in_place && picks[lane] >= 0) picks[lane] = lane;
      if (is_here(indices[lane])) picks[lane] = indices[lane] % lanes + (result != nullptr ? lanes : 0);
    }
    is_in_place = result != nullptr;
    result = is_in_place ? ir.CreateShuffleVector(result, vectors[source], picks) : vectors[source];
  }
  return is_in_place ? result : ir.CreateShuffleVector(result, picks);
}

std::optional<Window> Window::plan(const Shape& offset, uint32_t first_lane, uint32_t lanes,
                                   llvm::ArrayRef<int64_t> displacements, uint32_t element_bytes) {
  std::vector<int64_t> distances;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    distances.push_back(sign_extend(offset.offset(first_lane + lane) - offset.offset(first_lane), Type::i32));
    if (distances.back() % element_bytes != 0) return std::nullopt;
  }
  const auto [nearest, farthest] = std::ranges::minmax(distances);
  const auto [least, most] = std::ranges::minmax(displacements);
  const int64_t length = (farthest + most - nearest - least) / element_bytes + 1;

  Window window;
  window.start_ = nearest + least;
  window.lanes_ = lanes;
  window.element_bytes_ = element_bytes;
  int64_t step = lanes > 1 ? distances[1] : element_bytes;
  for (uint32_t lane = 0; lane < lanes; ++lane) step = distances[lane] == step * lane ? step : 0;
  window.stride_ = std::max<int64_t>(step, 0) / element_bytes;

  // A gather or scatter costs about as much as a chunk for every two lanes.
  const int64_t affordable = std::clamp<int64_t>(std::ssize(displacements) * lanes / 2, 2, most_chunks);
  if (!window.is_contiguous() && length > affordable * lanes) return std::nullopt;
  window.length_ = length;
  for (const int64_t displacement : displacements) {
    Positions& positions = window.positions_.emplace_back();
    for (const int64_t distance : distances) {
      positions.push_back(static_cast<int>((distance + displacement - window.start_) / element_bytes));
    }
  }
  return window;
}

bool Window::is_transposition() const {
  return stride_ > 1 && std::has_single_bit(stride_) && chunk_count() == stride_ && lanes_ > 1;
}

Window::Positions Window::sources() const {
  Positions sources(size_t{chunk_count()} * lanes_, -1);
  int source = 0;
  for (const Positions& positions : positions_) {
    for (const int position : positions) sources[position] = source++;
  }
  return sources;
}

bool Window::has_overlap() const {
  const Positions all = sources();
  return !is_contiguous() && all.size() - llvm::count(all, -1) < positions_.size() * lanes_;
}

bool Window::has_gaps() const { return !is_contiguous() && llvm::is_contained(sources(), -1); }

Value* Window::load_chunk(llvm::IRBuilder<>& ir, Value* pointer, llvm::VectorType* type, uint32_t index) const {
  // The last chunk is loaded from further back, so that it ends with the window.
  const uint32_t loaded = std::min(lanes_, length_);
  const uint32_t start = std::min(index * lanes_, length_ - loaded);
  Value* chunk = ir.CreateAlignedLoad(llvm::FixedVectorType::get(type->getElementType(), loaded),
                                      ir.CreateConstGEP1_32(type->getElementType(), pointer, start), llvm::Align(1));
  const uint32_t wanted = std::min(lanes_, length_ - index * lanes_);
  if (wanted == lanes_) return chunk;
  return ir.CreateShuffleVector(chunk, llvm::createSequentialMask(loaded - wanted, wanted, lanes_ - wanted));
}

Slices Window::load(llvm::IRBuilder<>& ir, Value* pointer, llvm::VectorType* type) const {
  Slices chunks;
  for (uint32_t index = 0; !is_contiguous() && index < chunk_count(); ++index) {
    chunks.push_back(load_chunk(ir, pointer, type, index));
  }
  if (is_transposition()) chunks = split_fields(ir, chunks);

  Slices results;
  for (const Positions& positions : positions_) {
    if (is_contiguous()) {
      Value* place = ir.CreateConstGEP1_32(type->getElementType(), pointer, positions[0]);
      results.push_back(ir.CreateAlignedLoad(type, place, llvm::Align(1)));
    } else {
      results.push_back(is_transposition() ? chunks[positions[0]] : pick(ir, chunks, positions));
    }
  }
  return results;
}

std::vector<Window::Chunk> Window::arrange(llvm::IRBuilder<>& ir, llvm::ArrayRef<Value*> data, Value* flags) const {
  std::vector<Chunk> chunks;
  if (is_contiguous()) {
    for (size_t index = 0; index < data.size(); ++index) {
      chunks.push_back({int64_t{positions_[index][0]} * element_bytes_, data[index], flags});
    }
    return chunks;
  }

  Slices woven;
  if (is_transposition()) {
    woven.assign(stride_, llvm::Constant::getNullValue(data[0]->getType()));
    for (size_t index = 0; index < data.size(); ++index) woven[positions_[index][0]] = data[index];
    woven = merge_fields(ir, woven);
  }
  const Positions all = sources();
  for (uint32_t index = 0; index < chunk_count(); ++index) {
    const llvm::ArrayRef<int> here = llvm::ArrayRef(all).slice(size_t{index} * lanes_, lanes_);
    if (llvm::count(here, -1) == lanes_) continue;
    const int lanes = static_cast<int>(lanes_);
    Positions flag_picks;
    for (const int source : here) flag_picks.push_back(source < 0 ? lanes : source % lanes);
    chunks.push_back({int64_t{index} * lanes_ * element_bytes_, woven.empty() ? pick(ir, data, here) : woven[index],
                      ir.CreateShuffleVector(flags, llvm::Constant::getNullValue(flags->getType()), flag_picks)});
  }
  return chunks;
}

}  // namespace lanewise::cpu::codegen
