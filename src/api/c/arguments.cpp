// Giving a kernel its buffers, images and push constants.
#include <charconv>

#include "api/c/kernels.h"
#include "base/limits.h"
#include "runtime/owned_image.h"

namespace lanewise::c {
namespace {

struct Element {
  std::string_view name;
  uint32_t index = 0;
};

Result<Element> element_named(const char* given) {
  LW_TRY(require({{given, "name"}}));
  const std::string_view text = given;
  const size_t bracket = text.find('[');
  Element element = {text.substr(0, bracket)};
  if (bracket == text.npos) return element;
  const auto [end, problem] = std::from_chars(text.begin() + bracket + 1, text.end(), element.index);
  if (problem == std::errc() && std::string_view(end, text.end()) == "]") return element;
  return error({}, "'{}' is neither NAME nor NAME[INDEX]", text);
}

template <typename Item>
Result<std::span<Item>> span_of(Item* first, size_t count) {
  if (first == nullptr && count != 0) return error({}, "the memory is null, but its size is not 0");
  return std::span(first, count);
}

template <typename Byte>
lanewise_error* bind_bytes(lanewise_kernel* kernel, const char* name, Byte* memory, size_t bytes) {
  return with_kernel(kernel, [&](BoundKernel& bound) -> Result<> {
    const Element element = LW_TRY(element_named(name));
    return bound.bind(LW_TRY(bound.find_buffer(element.name)), element.index, LW_TRY(span_of(memory, bytes)));
  });
}

Result<Image> image_of(const lanewise_image& given) {
  LW_TRY(require({{given.texels, "pointer to the texels"}, {given.format, "format"}}));
  const std::optional<Format> format = format_named(given.format);
  if (!format) return error({}, "there is no format '{}'; use a name such as R8G8B8A8_UNORM", given.format);
  const double bytes = 1.0 * given.width * given.height * given.depth * format->bytes;
  if (bytes == 0)
    return error({}, "the image is {} by {} by {}, but each must be at least 1", given.width, given.height,
                 given.depth);
  if (bytes > limits::buffer_bytes)
    return unsupported({}, "the image has {} bytes, and the limit is {}", bytes, limits::buffer_bytes);
  return image_over(static_cast<std::byte*>(given.texels), *format, given.width, given.height, given.depth);
}

Result<Sampler> sampler_of(uint32_t flags) {
  if (flags > (LANEWISE_FILTER_LINEAR | LANEWISE_ADDRESS_REPEAT))
    return error({}, "{} is no sum of a sampler's flags", flags);
  const Filter filter = (flags & LANEWISE_FILTER_LINEAR) != 0 ? Filter::linear : Filter::nearest;
  const AddressMode mode = (flags & LANEWISE_ADDRESS_REPEAT) != 0 ? AddressMode::repeat : AddressMode::clamp_to_edge;
  return Sampler{.magnify = filter, .minify = filter, .address = {mode, mode, mode}};
}

template <typename Number>
lanewise_error* set_numbers(lanewise_kernel* kernel, const char* name, const Number* values, size_t count) {
  return with_kernel(kernel, [&](BoundKernel& bound) -> Result<> {
    LW_TRY(require({{name, "name"}}));
    const std::span<const Number> given = LW_TRY(span_of(values, count));
    return bound.push_constants().set(name, std::vector<AnyNumber>(given.begin(), given.end()));
  });
}

Result<> bind_image(BoundKernel& bound, const char* name, const lanewise_image* given, uint32_t sampler) {
  const Element element = LW_TRY(element_named(name));
  std::optional<Image> image;
  if (given != nullptr) image = LW_TRY(image_of(*given));
  return bound.bind(LW_TRY(bound.find_image(element.name)), element.index, image, LW_TRY(sampler_of(sampler)));
}

Result<> set_block(BoundKernel& bound, const void* memory, size_t bytes) {
  return bound.push_constants().set_all(LW_TRY(span_of(static_cast<const std::byte*>(memory), bytes)));
}

}  // namespace
}  // namespace lanewise::c

lanewise_error* lanewise_bind(lanewise_kernel* kernel, const char* name, void* memory, size_t bytes) {
  return lanewise::c::bind_bytes(kernel, name, static_cast<std::byte*>(memory), bytes);
}

lanewise_error* lanewise_bind_const(lanewise_kernel* kernel, const char* name, const void* memory, size_t bytes) {
  return lanewise::c::bind_bytes(kernel, name, static_cast<const std::byte*>(memory), bytes);
}

lanewise_error* lanewise_bind_image(lanewise_kernel* kernel, const char* name, const lanewise_image* image,
                                    uint32_t sampler) {
  return lanewise::c::with_kernel(kernel,
                                  [&](auto& bound) { return lanewise::c::bind_image(bound, name, image, sampler); });
}

lanewise_error* lanewise_set_floats(lanewise_kernel* kernel, const char* name, const double* values, size_t count) {
  return lanewise::c::set_numbers(kernel, name, values, count);
}

lanewise_error* lanewise_set_integers(lanewise_kernel* kernel, const char* name, const int64_t* values, size_t count) {
  return lanewise::c::set_numbers(kernel, name, values, count);
}

lanewise_error* lanewise_set_push_constants(lanewise_kernel* kernel, const void* memory, size_t bytes) {
  return lanewise::c::with_kernel(kernel, [&](auto& bound) { return lanewise::c::set_block(bound, memory, bytes); });
}
