#include "job/shader/fixed_bindings.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "job/shader/image_form.h"
#include "job/shader/sampling.h"

namespace lanewise::job {
namespace {

bool names_whole(const Setting& setting, const spirv::Resource& resource) {
  return setting.name == resource.name || setting.name == resource.block_name ||
         setting.name == fmt::format("{}.{}", resource.set, resource.binding);
}

bool names_slot(const Setting& setting, const Slot& slot) {
  const std::string subscript = fmt::format("[{}]", slot.array_index);
  Setting stem = setting;
  if (slot.resource->is_array && stem.name.ends_with(subscript)) stem.name.resize(stem.name.size() - subscript.size());
  return names_whole(stem, *slot.resource);
}

bool is_length(std::string_view word) { return word.find_first_not_of("0123456789") == std::string_view::npos; }

// A name for the last element of each array that a setting gives a length.
Result<std::vector<std::string>> last_elements(const spirv::EntryPoint& entry, std::span<const Setting> settings) {
  std::vector<std::string> names;
  for (const Setting& setting : settings) {
    names.push_back(setting.name);
    for (const std::string& word : setting.values) {
      if (!is_length(word)) continue;
      const auto is_open = [&](const spirv::Resource& each) { return each.count == 0 && names_whole(setting, each); };
      if (std::ranges::none_of(entry.resources, is_open)) continue;
      const uint32_t length = whole_text_as<uint32_t>(word).value_or(0);
      if (length == 0 || length > limits::named_descriptors) {
        return error(in_file("--set " + setting.name), "the length must be from 1 to {}", limits::named_descriptors);
      }
      names.push_back(fmt::format("{}[{}]", setting.name, length - 1));
    }
  }
  return names;
}

spirv::ScalarKind kind_of_texels(const Format& format) {
  const Encoding encoding = std::ranges::max(format.channels, {}, &Channel::bits).encoding;
  if (encoding == Encoding::uint) return spirv::ScalarKind::unsigned_integer;
  return encoding == Encoding::sint ? spirv::ScalarKind::signed_integer : spirv::ScalarKind::floating_point;
}

Format usual_format(const ImageForm& form) {
  if (form.declared_format()) return *form.declared_format();
  if (form.scalar().kind == spirv::ScalarKind::floating_point) return *format_named("R8G8B8A8_UNORM");
  const bool is_signed = form.scalar().kind == spirv::ScalarKind::signed_integer;
  return *format_named(fmt::format("{}_{}INT", form.scalar().bits == 64 ? "R64" : "R8G8B8A8", is_signed ? 'S' : 'U'));
}

Result<> check_format(const ImageForm& form, const Format& format) {
  if (form.declared_format() && format != *form.declared_format()) {
    return error({}, "the shader says that its format is {}", format_name(*form.declared_format()));
  }
  if (kind_of_texels(format) == kind_of_texels(usual_format(form))) return {};
  return error({}, "the shader takes texels like those of {}, and not {}", format_name(usual_format(form)),
               format_name(format));
}

struct FixedSlot {
  Format format;
  Sampling sampling;
};

Result<> apply_to_slot(const Interface& interface, const Slot& slot, bool is_open, Setting setting, FixedSlot& fixed) {
  if (is_open) std::erase_if(setting.values, is_length);
  if (slot.is_buffer() && !setting.values.empty()) return error({}, "a buffer is given when the kernel runs");
  for (auto word = setting.values.begin(); slot.is_image() && word != setting.values.end();) {
    if (const std::optional<Format> format = format_named(*word)) {
      LW_TRY(check_format(ImageForm(interface.module(), slot.layout.type()), *format));
      fixed.format = *format;
      word = setting.values.erase(word);
    } else if (!slot.has_sampler() && *word != "mipmaps") {
      return error({}, "'{}' is not a format, such as R8G8B8A8_UNORM or R32_SFLOAT", *word);
    } else {
      ++word;
    }
  }
  return change_sampling(fixed.sampling, slot, setting);
}

}  // namespace

Result<cpu::Variant> fix_bindings(const spirv::Module& module, const spirv::EntryPoint& entry,
                                  std::span<const Setting> settings) {
  const Interface interface = LW_TRY(Interface::of(module, entry, LW_TRY(last_elements(entry, settings))));
  cpu::Variant variant;
  variant.resources.resize(entry.resources.size());
  std::vector<bool> is_taken(settings.size());
  for (const Slot& slot : interface.slots()) {
    if (!slot.resource || !slot.is_used) continue;
    const auto resource = std::ranges::find(entry.resources, slot.resource->variable, &spirv::Resource::variable);
    FixedSlot fixed;
    if (slot.is_image()) fixed.format = usual_format(ImageForm(interface.module(), slot.layout.type()));
    if (slot.has_sampler()) fixed.sampling = default_sampling(interface, slot);
    for (size_t index = 0; index < settings.size(); ++index) {
      if (!names_slot(settings[index], slot)) continue;
      is_taken[index] = true;
      const Result<> applied = apply_to_slot(interface, slot, resource->count == 0, settings[index], fixed);
      if (!applied) return located(applied.error(), in_file("--set " + settings[index].name));
    }
    variant.resources[resource - entry.resources.begin()].push_back(
        {.format = fixed.format, .has_mips = fixed.sampling.wants_mipmaps, .sampler = fixed.sampling.sampler});
  }
  const size_t unknown = std::ranges::find(is_taken, false) - is_taken.begin();
  if (unknown == settings.size()) return variant;
  return error(module.origin(), "the shader has no specialisation constant, image or sampler '{}'",
               settings[unknown].name);
}

}  // namespace lanewise::job
