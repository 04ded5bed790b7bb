// The pieces of four lanes fill 128 bits of one, two or four rows, so that no shuffle has to cross 128 bits.
#include "back/cpu/codegen/records.h"

#include <bit>
#include <set>

#include <llvm/Analysis/VectorUtils.h>

#include "back/cpu/codegen/shuffles.h"

namespace lanewise::cpu::codegen {
namespace {

using llvm::Value;

constexpr uint32_t quad = 4;
constexpr uint32_t largest_piece = 16;

uint32_t piece_within(uint32_t bytes) {
  return bytes < 4 ? std::bit_floor(bytes) : std::min(bytes / 4 * 4, largest_piece);
}

// Which lane has the piece at `place` of a row.
uint32_t lane_at(uint32_t row, uint32_t place, uint32_t row_count) {
  const uint32_t in_quad = quad / row_count;
  return place / in_quad * quad + row * in_quad + place % in_quad;
}

Value* load_quad(Frame& frame, Value* pointer, uint32_t bytes) {
  llvm::IRBuilder<>& ir = frame.ir;
  auto* type = llvm::FixedVectorType::get(ir.getInt32Ty(), quad);
  if (bytes == largest_piece) return ir.CreateAlignedLoad(type, pointer, llvm::Align(1));
  if (frame.machine.has_gather) {
    Value* three = llvm::ConstantVector::get({ir.getTrue(), ir.getTrue(), ir.getTrue(), ir.getFalse()});
    return ir.CreateMaskedLoad(type, pointer, llvm::Align(1), three, llvm::Constant::getNullValue(type));
  }
  return part_of(ir, ir.CreateAlignedLoad(llvm::FixedVectorType::get(ir.getInt32Ty(), 3), pointer, llvm::Align(1)), 0,
                 3, quad);
}

}  // namespace

Records Records::to_load(const Fields& fields) {
  Records records(fields);
  const std::set<uint32_t> starts(fields.starts.begin(), fields.starts.end());
  const uint32_t longest = piece_within(fields.span());
  for (auto first = starts.begin(); first != starts.end();) {
    const auto end = starts.lower_bound(*first + longest);
    const uint32_t needed = *std::prev(end) + fields.bytes - *first;
    const uint32_t bytes = std::min(std::bit_ceil(needed), longest);
    records.pieces_.push_back({std::min(*first, fields.span() - bytes), bytes});
    first = end;
  }
  return records;
}

Records Records::to_store(const Fields& fields) {
  Records records(fields);
  const std::set<uint32_t> starts(fields.starts.begin(), fields.starts.end());
  for (auto first = starts.begin(); first != starts.end();) {
    uint32_t run = 0;
    while (run < largest_piece && starts.contains(*first + run)) run += fields.bytes;
    records.pieces_.push_back({*first, piece_within(run)});
    first = starts.lower_bound(*first + piece_within(run));
  }
  return records;
}

uint32_t Records::cost(uint32_t lanes) const {
  uint32_t sum = 0;
  for (const Piece& piece : pieces_) {
    const uint32_t words = piece.word_count();
    sum += (piece.bytes == largest_piece ? lanes + lanes / quad : 2 * lanes) + words * std::countr_zero(words);
  }
  return sum;
}

Slices Records::load_piece(Frame& frame, llvm::ArrayRef<Value*> pointers, Piece piece) {
  llvm::IRBuilder<>& ir = frame.ir;
  const uint32_t count = piece.word_count();
  const uint32_t in_row = frame.slice_width / count;
  Slices rows;
  for (uint32_t row = 0; row < count; ++row) {
    const auto pointer = [&](uint32_t place) { return frame.at(pointers[lane_at(row, place, count)], piece.start); };
    if (count == quad) {
      Slices quads;
      for (uint32_t place = 0; place < in_row; ++place) quads.push_back(load_quad(frame, pointer(place), piece.bytes));
      rows.push_back(in_row == 1 ? quads[0] : llvm::concatenateVectors(ir, quads));
      continue;
    }
    llvm::Type* scalar = ir.getIntNTy(8 * piece.bytes);
    Value* vector = llvm::PoisonValue::get(llvm::FixedVectorType::get(scalar, in_row));
    for (uint32_t place = 0; place < in_row; ++place) {
      vector = ir.CreateInsertElement(vector, ir.CreateAlignedLoad(scalar, pointer(place), llvm::Align(1)), place);
    }
    llvm::Type* words = frame.slice_type(Type::i32);
    rows.push_back(count == 1 ? ir.CreateZExt(vector, words) : ir.CreateBitCast(vector, words));
  }
  return split_fields(ir, rows, quad);
}

Slices Records::load(Frame& frame, llvm::ArrayRef<Value*> pointers) const {
  Slices results(fields_.starts.size());
  for (const Piece& piece : pieces_) {
    const Slices words = load_piece(frame, pointers, piece);
    for (size_t field = 0; field < results.size(); ++field) {
      if (results[field] != nullptr || !piece.holds(fields_.starts[field])) continue;
      const uint32_t byte = fields_.starts[field] - piece.start;
      results[field] = shift_down_bytes(frame.ir, words[byte / 4], byte % 4);
    }
  }
  return results;
}

void Records::store_piece(Frame& frame, llvm::ArrayRef<Value*> pointers, Piece piece, const Slices& words) {
  llvm::IRBuilder<>& ir = frame.ir;
  const uint32_t count = piece.word_count();
  const uint32_t in_quad = quad / count;
  const Slices rows = merge_fields(ir, words, quad);
  for (uint32_t lane = 0; lane < frame.slice_width; ++lane) {
    Value* row = rows[lane % quad / in_quad];
    const uint32_t place = lane / quad * in_quad + lane % in_quad;
    Value* value = nullptr;
    if (count == quad) {
      value = part_of(ir, row, place * quad, piece.bytes / 4, piece.bytes / 4);
    } else {
      row = ir.CreateBitCast(row, llvm::FixedVectorType::get(ir.getIntNTy(32 * count), frame.slice_width / count));
      value = ir.CreateTrunc(ir.CreateExtractElement(row, place), ir.getIntNTy(8 * piece.bytes));
    }
    ir.CreateAlignedStore(value, frame.at(pointers[lane], piece.start), llvm::Align(1));
  }
}

void Records::store(Frame& frame, llvm::ArrayRef<Value*> pointers, llvm::ArrayRef<Value*> data) const {
  llvm::IRBuilder<>& ir = frame.ir;
  std::map<uint32_t, Value*> latest;
  for (size_t field = 0; field < data.size(); ++field) latest[fields_.starts[field]] = data[field];

  llvm::Type* type = frame.slice_type(Type::i32);
  for (const Piece& piece : pieces_) {
    Slices words(piece.word_count(), llvm::Constant::getNullValue(type));
    for (uint32_t byte = 0; byte < piece.bytes; byte += fields_.bytes) {
      Value* field = ir.CreateZExt(latest.at(piece.start + byte), type);
      words[byte / 4] = byte % 4 == 0 ? field : ir.CreateOr(words[byte / 4], ir.CreateShl(field, byte % 4 * 8));
    }
    store_piece(frame, pointers, piece, words);
  }
}

}  // namespace lanewise::cpu::codegen
