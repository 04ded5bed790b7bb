#include "job/amber/buffers.h"

#include <algorithm>
#include <cstring>

#include "amber/parse.h"
#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "job/data/picture.h"
#include "spirv/bits.h"
#include "spirv/scalar_text.h"

namespace lanewise::job {
namespace {

using Extent = std::array<uint32_t, 3>;

std::optional<uint64_t> declared_count(const amber::Buffer& buffer) {
  if (!buffer.extent) return buffer.size;
  const auto [width, height, depth] = *buffer.extent;
  return spirv::saturating_multiply(uint64_t{width} * height, depth);
}

Result<> allocate(JobBuffer& buffer, uint64_t count, const std::optional<Extent>& extent) {
  if (extent && buffer.layout.format) {
    const auto [width, height, depth] = *extent;
    const ImageShape shape = {
        .width = width, .height = height, .depth = depth, .levels = buffer.declaration->mip_levels};
    buffer.storage = LW_TRY(OwnedImage::allocate(*buffer.layout.format, shape));
  } else {
    buffer.storage = LW_TRY(Memory::allocate(spirv::saturating_multiply(count, buffer.layout.stride)));
  }
  return {};
}

// A SIZE gives way to a file that has more, as it does in Amber.
Result<> allocate_as_declared(JobBuffer& buffer, uint64_t elements_given = 0) {
  const amber::Buffer& declaration = *buffer.declaration;
  const uint64_t declared = declared_count(declaration).value_or(elements_given);
  const bool can_grow = !declaration.extent && std::holds_alternative<amber::DataFile>(declaration.initializer);
  return allocate(buffer, can_grow ? std::max(declared, elements_given) : declared, declaration.extent);
}

Result<> set_values(JobBuffer& buffer, std::span<const amber::Number> values,
                    const std::shared_ptr<const Source>& source) {
  const size_t per_element = buffer.layout.fields.size();
  if (values.size() % per_element != 0) {
    return error({}, "'{}' is given {} values, which is not a whole number of elements of {}", buffer.name(),
                 values.size(), per_element);
  }
  LW_TRY(allocate_as_declared(buffer, values.size() / per_element));
  if (values.size() != buffer.value_count()) {
    return error({}, "'{}' holds {} values, but is given {}", buffer.name(), buffer.value_count(), values.size());
  }
  std::byte* const bytes = buffer.bytes().data();
  for (size_t index = 0; index < values.size(); ++index) {
    const ValuePlace field = buffer.layout.value(index);
    store_scalar(field.type, LW_TRY(bits_of(values[index], field.type, source)), bytes + field.offset);
  }
  return {};
}

Result<> fill(JobBuffer& buffer, const amber::Number& value, const std::shared_ptr<const Source>& source) {
  LW_TRY(allocate_as_declared(buffer));
  const Buffer bytes = buffer.bytes();
  if (bytes.empty()) return {};
  for (const ValuePlace& field : buffer.layout.fields) {
    store_scalar(field.type, LW_TRY(bits_of(value, field.type, source)), &bytes[field.offset]);
  }
  for (size_t done = buffer.layout.stride; done < bytes.size(); done *= 2) {
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  }
  return {};
}

// Integers wrap.
Result<> fill_series(JobBuffer& buffer, const amber::Series& series, const std::shared_ptr<const Source>& source) {
  for (const ValuePlace& field : buffer.layout.fields) {
    LW_TRY(bits_of(series.first, field.type, source));
    LW_TRY(bits_of(series.step, field.type, source));
  }
  LW_TRY(allocate_as_declared(buffer));

  const Buffer bytes = buffer.bytes();
  const double first = series.first.as_double();
  const double step = series.step.as_double();
  const uint64_t whole_first = first == 0 ? 0 : series.first.bits;
  const uint64_t whole_step = step == 0 ? 0 : series.step.bits;
  uint64_t index = 0;
  for (size_t element = 0; element < bytes.size(); element += buffer.layout.stride) {
    for (const auto& [offset, type] : buffer.layout.fields) {
      const uint64_t bits = type.kind == spirv::ScalarKind::floating_point
                                ? bits_of_real(first + step * static_cast<double>(index), type)
                                : whole_first + whole_step * index;
      store_scalar(type, bits, &bytes[element + offset]);
      ++index;
    }
  }
  return {};
}

Result<> set_bytes(JobBuffer& buffer, std::span<const std::byte> bytes) {
  const uint64_t stride = buffer.layout.stride;
  if (bytes.size() % stride != 0) {
    return error({}, "the file has {} bytes, which is not a whole number of elements of {}", bytes.size(), stride);
  }
  LW_TRY(allocate_as_declared(buffer, bytes.size() / stride));
  if (bytes.size() != buffer.bytes().size()) {
    return error({}, "'{}' holds {} bytes, but the file has {}", buffer.name(), buffer.bytes().size(), bytes.size());
  }
  std::ranges::copy(bytes, buffer.bytes().begin());
  return {};
}

Result<> set_picture(JobBuffer& buffer, const std::filesystem::path& path) {
  const std::optional<Format>& format = buffer.layout.format;
  const auto is_byte_or_absent = [](const Channel& channel) { return channel.bits == 8 || channel.bits == 0; };
  if (!format || !std::ranges::all_of(format->channels, is_byte_or_absent)) {
    return error({}, "a picture needs a format of 8-bit channels, such as R8G8B8A8_UNORM");
  }
  const Result<Array> picture = decode_picture(LW_TRY(read_file(path, limits::picture_file_bytes)));
  if (!picture) return located(picture.error(), in_file(path.string()));

  const Extent extent = {static_cast<uint32_t>(picture->shape[1]), static_cast<uint32_t>(picture->shape[0]), 1};
  const uint64_t count = uint64_t{extent[0]} * extent[1];
  const amber::Buffer& declaration = *buffer.declaration;
  if (declaration.extent.value_or(extent) != extent || declared_count(declaration).value_or(count) != count) {
    return error({}, "the picture is {} by {}, which is not the size of '{}'", extent[0], extent[1], buffer.name());
  }
  LW_TRY(allocate(buffer, count, extent));
  const Buffer texels = buffer.bytes();
  for (uint64_t index = 0; index < count; ++index) {
    for (size_t color = 0; color < format->channels.size(); ++color) {
      const Channel& channel = format->channels[color];
      if (channel.bits == 0) continue;
      texels[index * format->bytes + channel.offset / 8] = picture->bytes[4 * index + color];
    }
  }
  return {};
}

Result<> load_file(JobBuffer& buffer, amber::DataFile::Kind kind, const std::filesystem::path& path) {
  switch (kind) {
    case amber::DataFile::Kind::text: {
      const std::shared_ptr<const Source> source = LW_TRY(read_source(path));
      return set_values(buffer, LW_TRY(amber::parse_numbers(source)), source);
    }
    case amber::DataFile::Kind::binary: return set_bytes(buffer, LW_TRY(read_file(path)));
    case amber::DataFile::Kind::png: return set_picture(buffer, path);
  }
  LW_UNREACHABLE();
}

Result<> initialize(JobBuffer& buffer, const Job& job) {
  const amber::Initializer& initializer = buffer.declaration->initializer;
  const std::shared_ptr<const Source>& source = job.script->source;
  if (const auto* data = std::get_if<amber::Data>(&initializer)) return set_values(buffer, data->values, source);
  if (const auto* series = std::get_if<amber::Series>(&initializer)) return fill_series(buffer, *series, source);
  if (const auto* file = std::get_if<amber::DataFile>(&initializer)) {
    return load_file(buffer, file->kind, job.folder / file->name.path);
  }
  const auto* const given = std::get_if<amber::Fill>(&initializer);
  return fill(buffer, given != nullptr ? given->value : amber::Number(), source);
}

Result<> prepare_copy(const JobBuffer& from, JobBuffer& to) {
  if (to.bytes().empty() && to.layout.stride == from.layout.stride) {
    std::optional<Extent> extent;
    if (const Image* image = from.image()) {
      extent = {image->levels[0].width, image->levels[0].height, image->levels[0].depth};
    }
    LW_TRY(allocate(to, from.element_count(), extent));
  }
  if (to.bytes().size() != from.bytes().size()) {
    return error({}, "'{}' has {} bytes, but '{}' has {}", from.name(), from.bytes().size(), to.name(),
                 to.bytes().size());
  }
  return {};
}

}  // namespace

Buffer JobBuffer::bytes() const {
  const auto* const owned = std::get_if<OwnedImage>(&storage);
  return owned != nullptr ? owned->level_bytes(0) : std::get<Memory>(storage).bytes();
}

Buffer JobBuffer::all_bytes() const {
  return std::visit([](const auto& owner) { return owner.bytes(); }, storage);
}

Snapshot JobBuffer::snapshot() const {
  Snapshot taken = {.name = name(), .shape = {element_count()}};
  if (const Image* picture = image()) {
    const ImageLevel& top = picture->levels[0];
    taken.shape = top.depth > 1 ? Shape{top.depth, top.height, top.width} : Shape{top.height, top.width};
  }
  if (layout.fields.size() > 1) taken.shape.push_back(layout.fields.size());
  const std::byte* const start = bytes().data();
  for (uint64_t index = 0, count = value_count(); index < count; ++index) {
    const ValuePlace value = layout.value(index);
    taken.add(value.type, start + value.offset);
  }
  return taken;
}

const Image* JobBuffer::image() const {
  const auto* const owned = std::get_if<OwnedImage>(&storage);
  return owned != nullptr ? &owned->image() : nullptr;
}

Result<std::vector<JobBuffer>> create_buffers(const Job& job) {
  const amber::Script& script = *job.script;
  std::vector<JobBuffer> buffers;
  for (const amber::Buffer& declaration : script.buffers) {
    JobBuffer buffer = {.declaration = &declaration, .layout = LW_TRY(lay_out(script, declaration))};
    if (Result<> done = initialize(buffer, job); !done) return located(done.error(), declaration.location);
    buffers.push_back(std::move(buffer));
  }
  for (const amber::Sequence& sequence : script.sequences) {
    for (const amber::Command& command : sequence.commands) {
      const auto* const copy = std::get_if<amber::Copy>(&command.action);
      if (copy == nullptr) continue;
      const Result<> done = prepare_copy(buffers[copy->from.index], buffers[copy->to.index]);
      if (!done) return located(done.error(), command.location);
    }
  }
  return buffers;
}

}  // namespace lanewise::job
