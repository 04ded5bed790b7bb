#include "back/cpu/codegen/window.h"

#include <bit>
#include <set>

#include "back/cpu/codegen/shuffles.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

// A shuffle of two wide vectors is one instruction only with AVX-512.
uint32_t shuffle_cost(const Machine& machine) { return machine.vector_bits == 256 ? 2 : 1; }

uint32_t transposition_cost(uint32_t units) { return units * std::countr_zero(units); }

}  // namespace

std::optional<Window> Window::plan(const Shape& offset, uint32_t first_lane, uint32_t lanes, const Fields& fields) {
  llvm::SmallVector<int64_t, 16> distances;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    distances.push_back(sign_extend(offset.offset(first_lane + lane) - offset.offset(first_lane), Type::i32));
    if (distances.back() % fields.bytes != 0) return std::nullopt;
  }
  const auto [nearest, farthest] = std::ranges::minmax(distances);
  if (farthest - nearest >= wrap_margin) return std::nullopt;

  Window window;
  window.fields_ = fields;
  window.start_ = nearest;
  window.span_ = farthest - nearest + fields.span();
  int64_t step = lanes > 1 ? distances[1] : fields.bytes;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    step = distances[lane] == step * lane ? step : 0;
    window.lane_starts_.push_back(distances[lane] - nearest);
  }
  window.stride_ = std::max<int64_t>(step, 0);
  return window;
}

uint32_t Window::transposed_units(uint32_t unit_bytes) const {
  const bool is_matrix = std::has_single_bit(stride_) && stride_ >= std::max(unit_bytes, fields_.span());
  return is_matrix && stride_ / unit_bytes <= lanes() && fields_.span() % unit_bytes == 0 ? stride_ / unit_bytes : 0;
}

Slices Window::lane_pointers(Frame& frame, Value* pointer) const {
  Slices pointers;
  for (const uint32_t start : lane_starts_) pointers.push_back(frame.at(pointer, start));
  return pointers;
}

uint32_t Window::Cover::chunk_with(uint32_t byte) const {
  return llvm::partition_point(starts, [&](uint32_t start) { return start + units * unit_bytes <= byte; }) -
         starts.begin();
}

Window::Cover Window::cover() const {
  Cover cover = {.unit_bytes = span_ < 4 ? fields_.bytes : std::max(fields_.bytes, 4U)};
  cover.units = std::min(lanes(), std::bit_floor(span_ / cover.unit_bytes));
  const uint32_t chunk_bytes = cover.units * cover.unit_bytes;
  std::set<uint32_t> needed;
  for (const uint32_t lane : lane_starts_) {
    for (const uint32_t field : fields_.starts) needed.insert(lane + field);
  }
  // The last chunk is loaded from further back, so that it ends with the window.
  for (auto byte = needed.begin(); byte != needed.end(); byte = needed.lower_bound(*byte + chunk_bytes)) {
    cover.starts.push_back(std::min(*byte, span_ - chunk_bytes));
  }
  return cover;
}

bool Window::is_matrix(const Cover& cover) const {
  const uint32_t units = cover.starts.size();
  if (!std::has_single_bit(units) || units > lanes() || cover.units != lanes()) return false;
  if (fields_.span() > units * cover.unit_bytes || fields_.span() % cover.unit_bytes != 0) return false;
  const uint32_t lanes_in_chunk = lanes() / units;
  for (uint32_t lane = 0; lane < lanes(); ++lane) {
    const uint32_t chunk_start = cover.starts[lane / lanes_in_chunk];
    const uint32_t first = lane_starts_[lane - lane % lanes_in_chunk];
    if (first < chunk_start || (first - chunk_start) % cover.unit_bytes != 0) return false;
    if (lane_starts_[lane] != first + lane % lanes_in_chunk * units * cover.unit_bytes) return false;
    if (lane_starts_[lane] + fields_.span() > chunk_start + lanes() * cover.unit_bytes) return false;
  }
  return true;
}

uint32_t Window::cost_to_load(const Cover& cover, const Machine& machine) const {
  std::set<std::pair<uint32_t, uint32_t>> uses;  // of a chunk, by a unit of the lanes
  for (const uint32_t field : fields_.starts) {
    for (const uint32_t lane : lane_starts_) uses.emplace(cover.chunk_with(lane + field), field / cover.unit_bytes);
  }
  uint32_t shuffles = uses.size();
  if (is_matrix(cover)) shuffles = std::min(shuffles, transposition_cost(cover.starts.size()));
  return cover.starts.size() + shuffles * shuffle_cost(machine);
}

Slices Window::load_chunks(Frame& frame, Value* pointer, const Cover& cover) const {
  llvm::IRBuilder<>& ir = frame.ir;
  auto* type = llvm::FixedVectorType::get(ir.getIntNTy(8 * cover.unit_bytes), cover.units);
  const bool transposes = is_matrix(cover);
  Slices chunks;
  for (const uint32_t start : cover.starts) {
    Value* chunk = ir.CreateAlignedLoad(type, frame.at(pointer, start), llvm::Align(1));
    const uint32_t first_lane = chunks.size() * lanes() / cover.starts.size();
    const uint32_t early = transposes ? (lane_starts_[first_lane] - start) / cover.unit_bytes : 0;
    chunks.push_back(part_of(ir, chunk, early, cover.units - early, lanes()));
  }
  if (transposes) chunks = split_fields(ir, chunks, lanes());

  Slices results;
  for (const uint32_t field : fields_.starts) {
    if (transposes) {
      results.push_back(shift_down_bytes(ir, chunks[field / cover.unit_bytes], field % cover.unit_bytes));
      continue;
    }
    Picks picks;
    llvm::SmallVector<uint32_t, 16> shifts;
    for (const uint32_t lane : lane_starts_) {
      const uint32_t chunk = cover.chunk_with(lane + field);
      const uint32_t byte = lane + field - cover.starts[chunk];
      picks.push_back(static_cast<int>(chunk * lanes() + byte / cover.unit_bytes));
      shifts.push_back(byte % cover.unit_bytes);
    }
    results.push_back(shift_down_bytes(ir, pick(ir, chunks, picks), shifts));
  }
  return results;
}

Slices Window::load(Frame& frame, Value* pointer) const {
  if (is_contiguous()) {
    Slices results;
    llvm::Type* type = frame.vector_of(frame.ir.getIntNTy(8 * fields_.bytes));
    for (const uint32_t field : fields_.starts) {
      results.push_back(frame.ir.CreateAlignedLoad(type, frame.at(pointer, field), llvm::Align(1)));
    }
    return results;
  }
  const Cover chunks = cover();
  if (Records::can_move(fields_, lanes())) {
    const Records records = Records::to_load(fields_);
    if (records.cost(lanes()) < cost_to_load(chunks, frame.machine)) {
      return records.load(frame, lane_pointers(frame, pointer));
    }
  }
  return load_chunks(frame, pointer, chunks);
}

std::optional<std::map<uint32_t, Window::Picks>> Window::sources() const {
  std::map<uint32_t, Picks> chunks;
  int source = 0;
  for (const uint32_t field : fields_.starts) {
    for (const uint32_t lane : lane_starts_) {
      const uint32_t element = (lane + field) / fields_.bytes;
      Picks& chunk = chunks.try_emplace(element / lanes(), lanes(), -1).first->second;
      if (std::exchange(chunk[element % lanes()], source++) != -1) return std::nullopt;
    }
  }
  return chunks;
}

std::optional<Window> Window::in_words() const {
  if (fields_.bytes >= 4 || is_contiguous()) return std::nullopt;
  Window merged = *this;
  merged.fields_ = {.bytes = fields_.span() == 2 ? 2U : 4U};
  const auto is_aligned = [&](uint32_t byte) { return byte % merged.fields_.bytes == 0; };
  llvm::copy_if(fields_.starts, std::back_inserter(merged.fields_.starts), is_aligned);
  const auto has_word = [&](uint32_t byte) {
    return llvm::is_contained(merged.fields_.starts, byte - byte % merged.fields_.bytes);
  };
  const bool is_whole = merged.fields_.starts.size() * merged.fields_.bytes == fields_.starts.size() * fields_.bytes &&
                        llvm::all_of(fields_.starts, has_word);
  if (merged.fields_.bytes == fields_.bytes || !is_whole || !llvm::all_of(lane_starts_, is_aligned) || !sources()) {
    return std::nullopt;
  }
  return merged;
}

bool Window::stores_chunks(const Machine& machine, bool may_have_gaps) const {
  if (is_contiguous()) return true;
  if (const std::optional<Window> merged = in_words()) return merged->stores_chunks(machine, may_have_gaps);
  const auto chunks = sources();
  if (!chunks) return false;
  uint32_t shuffles = 0;
  for (const auto& [number, picks] : *chunks) {
    if (!may_have_gaps && llvm::is_contained(picks, -1)) return false;
    std::set<int> fields;
    for (const int source : picks) fields.insert(source < 0 ? -1 : source / static_cast<int>(lanes()));
    shuffles += fields.size();
  }
  if (const uint32_t units = transposed_units(fields_.bytes)) shuffles = std::min(shuffles, transposition_cost(units));
  // A store costs more than a load, and a record takes one for each lane.
  const uint32_t cost = 2 * chunks->size() + shuffles * shuffle_cost(machine);
  const Records records = Records::to_store(fields_);
  return !Records::can_move(fields_, lanes()) || cost <= records.cost(lanes()) + records.piece_count() * lanes();
}

void Window::store_chunks(Frame& frame, Value* pointer, llvm::ArrayRef<Value*> data, Value* flags,
                          StoreVector store_vector) const {
  llvm::IRBuilder<>& ir = frame.ir;
  if (is_contiguous()) {
    for (size_t field = 0; field < data.size(); ++field) {
      store_vector(frame.at(pointer, fields_.starts[field]), data[field], flags);
    }
    return;
  }
  if (const std::optional<Window> merged = in_words()) {
    llvm::Type* type = frame.vector_of(ir.getIntNTy(8 * merged->fields_.bytes));
    Slices words;
    for (const uint32_t word : merged->fields_.starts) {
      Slices parts;
      for (uint32_t byte = 0; byte < merged->fields_.bytes; byte += fields_.bytes) {
        Value* field = data[llvm::find(fields_.starts, word + byte) - fields_.starts.begin()];
        parts.push_back(ir.CreateShl(ir.CreateZExt(field, type), uint64_t{8} * byte));
      }
      words.push_back(ir.CreateOr(parts));
    }
    return merged->store_chunks(frame, pointer, words, flags, store_vector);
  }

  Slices woven(transposed_units(fields_.bytes), llvm::Constant::getNullValue(data[0]->getType()));
  // With few fields, picking them for each chunk is less work.
  if (2 * data.size() <= woven.size()) woven.clear();
  for (size_t field = 0; field < data.size() && !woven.empty(); ++field) {
    woven[fields_.starts[field] / fields_.bytes] = data[field];
  }
  woven = merge_fields(ir, woven, lanes());

  // Predicate bits cannot be shuffled.
  Value* words = ir.CreateSExt(flags, frame.slice_type(Type::i32));
  const int count = static_cast<int>(lanes());
  const std::map<uint32_t, Picks> chunks = *sources();
  for (const auto& [number, picks] : chunks) {
    Picks flag_picks;
    for (const int source : picks) flag_picks.push_back(source < 0 ? count : source % count);
    Value* taking_part = ir.CreateShuffleVector(words, llvm::Constant::getNullValue(words->getType()), flag_picks);
    store_vector(frame.at(pointer, int64_t{number} * count * fields_.bytes),
                 woven.empty() ? pick(ir, data, picks) : woven[number], taking_part);
  }
}

void Window::store_records(Frame& frame, Value* pointer, llvm::ArrayRef<Value*> data) const {
  Records::to_store(fields_).store(frame, lane_pointers(frame, pointer), data);
}

}  // namespace lanewise::cpu::codegen
