#include <sys/mman.h>

#include "driver/client.h"

namespace lanewise::driver_test {
namespace {

constexpr VkDescriptorType storage_type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkDescriptorType inline_type = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
constexpr VkDescriptorType combined_type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
constexpr VkDescriptorBindingFlags partially_bound = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;

// The sets under test are those from 1 on.
class Descriptors : public DriverTest {
 protected:
  Resource word(uint32_t value) { return storage(buffer({value})); }
  VkImageView texel(uint32_t value) {
    const BoundImage made = image({.extent = {1, 1, 1}});
    upload(made, {value});
    return view(made);
  }
  // Outside an image, it reads 1 where the plain one reads the image.
  VkSampler bordered() {
    return sampler(
        {.addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, .borderColor = VK_BORDER_COLOR_INT_OPAQUE_WHITE});
  }
  Program reader(VkDescriptorSetLayout layout, const std::string& glsl) {
    return program({set_layout({{0}}), layout}, glsl);
  }
  Words read_with(const Program& made, VkDescriptorSet tested, uint32_t count, const Words& offsets = {}) {
    return results_of(made, count, [&](VkCommandBuffer commands) {
      vkCmdBindDescriptorSets(commands, compute_point, made.layout, 1, 1, &tested, offsets.size(), offsets.data());
      vkCmdDispatch(commands, 1, 1, 1);
    });
  }
  void write_inline(VkDescriptorSet to, uint32_t binding, uint32_t offset, const Words& words) {
    const VkWriteDescriptorSetInlineUniformBlock bytes = {S_TYPE(WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK), nullptr,
                                                          static_cast<uint32_t>(4 * words.size()), words.data()};
    const VkWriteDescriptorSet one = {
        S_TYPE(WRITE_DESCRIPTOR_SET), &bytes, to, binding, offset, bytes.dataSize, inline_type};
    vkUpdateDescriptorSets(device, 1, &one, 0, nullptr);
  }
  void copy(VkCopyDescriptorSet what) {
    what.sType = S_TYPE(COPY_DESCRIPTOR_SET);
    vkUpdateDescriptorSets(device, 0, nullptr, 1, &what);
  }
};

TEST_F(Descriptors, EveryTypeIsIndexedByEachInvocation) {
  const auto pair = [](const auto& made, uint32_t first) { return std::vector{made(first), made(first + 1)}; };
  const auto texels = [&](VkDescriptorType type) {
    return [=, this](uint32_t value) { return texel_buffer(type, buffer({value}), VK_FORMAT_R32_UINT); };
  };
  const auto only_sampler = [](VkSampler made) { return as(VK_DESCRIPTOR_TYPE_SAMPLER, sampled({}, made)); };
  const Words found =
      results_of(R"(
      layout(binding = 1) buffer S { uint v; } s[2];
      layout(binding = 2) uniform U { uint v; } u[2];
      layout(binding = 3, r32ui) uniform uimage2D image[2];
      layout(binding = 4) uniform usampler2D combined[2];
      layout(binding = 5) uniform utexture2D plain[2];
      layout(binding = 6) uniform usamplerBuffer row[2];
      layout(binding = 7, r32ui) uniform uimageBuffer stored_row[2];
      layout(binding = 8) uniform sampler samplers[2];
      #define i nonuniformEXT(id)
      void main() {
        results[id] = s[i].v; results[2 + id] = u[i].v; results[4 + id] = imageLoad(image[i], ivec2(0)).x;
        results[6 + id] = textureLod(combined[i], vec2(0), 0).x; results[8 + id] = texelFetch(plain[i], ivec2(0), 0).x;
        results[10 + id] = texelFetch(row[i], 0).x; results[12 + id] = imageLoad(stored_row[i], 0).x;
        results[14 + id] = textureLod(nonuniformEXT(usampler2D(plain[0], samplers[i])), vec2(2.5), 0).x;
      })",
                 {pair([&](uint32_t value) { return word(value); }, 10),
                  pair([&](uint32_t value) { return as(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, word(value)); }, 12),
                  pair([&](uint32_t value) { return storage(texel(value)); }, 14),
                  pair([&](uint32_t value) { return sampled(texel(value), sampler()); }, 16),
                  pair([&](uint32_t value) { return sampled(texel(value)); }, 18),
                  pair(texels(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER), 20),
                  pair(texels(VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER), 22),
                  {only_sampler(sampler()), only_sampler(bordered())}},
                 16, 2);
  EXPECT_EQ(found, (Words{10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 18, 1}));
}

TEST_F(Descriptors, ARangeBoundsLengthsReadsAndWrites) {
  const MappedBuffer whole = buffer(counting(12));
  EXPECT_EQ(results_of(R"(layout(binding = 1) buffer B { uint v[]; };
                          void main() { results[id] = v[id]; v[id] = 99; results[4] = v.length(); })",
                       {{storage(whole, 16, 8)}}, 5, 4),
            (Words{4, 5, 0, 0, 2}));
  EXPECT_EQ(whole.read(), (Words{0, 1, 2, 3, 99, 99, 6, 7, 8, 9, 10, 11}));
}

TEST_F(Descriptors, WritesAndCopiesRunOnIntoLaterBindings) {
  const VkDescriptorSetLayout layout = set_layout({{2, storage_type, 2}, {0, storage_type, 2}, {1, storage_type, 0}});
  const std::array sets = {set(layout), set(layout)};
  const std::array infos = {word(1).buffer, word(2).buffer, word(3).buffer};
  const VkWriteDescriptorSet three = {
      S_TYPE(WRITE_DESCRIPTOR_SET), nullptr, sets[0], 0, 1, 3, storage_type, nullptr, infos.data()};
  vkUpdateDescriptorSets(device, 1, &three, 0, nullptr);
  copy({.srcSet = sets[0], .srcArrayElement = 1, .dstSet = sets[1], .descriptorCount = 3});
  write(sets[1], 2, word(4), 1);
  write(sets[0], 2, word(9));
  const Program all = reader(layout, R"(
      layout(set = 1, binding = 0) buffer A { uint v; } a[2]; layout(set = 1, binding = 2) buffer B { uint v; } b[2];
      void main() { put(0, uvec4(a[0].v, a[1].v, b[0].v, b[1].v)); })");
  EXPECT_EQ(read_with(all, sets[1], 4), counting(4, 1));
}

TEST_F(Descriptors, DynamicOffsetsGoBySetThenBindingThenElement) {
  constexpr VkDescriptorType stored = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  constexpr VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
  const VkDescriptorSetLayout first = set_layout({{5, stored, 2}, {1, uniform}});
  const VkDescriptorSetLayout second = set_layout({{0, stored}});
  const std::array sets = {set(first), set(second)};
  const Resource range = storage(buffer(counting(64)), 16, 16);
  write(sets[0], 1, as(uniform, range));
  write(sets[0], 5, as(stored, range), 0);
  write(sets[0], 5, as(stored, range), 1);
  write(sets[1], 0, as(stored, range));
  const Program all = program({set_layout({{0}}), first, second}, R"(
      layout(set = 1, binding = 1) uniform A { uint v; } a; layout(set = 1, binding = 5) buffer B { uint v; } b[2];
      layout(set = 2, binding = 0) buffer C { uint v[]; } c;
      void main() { put(results[8]++, uvec4(a.v, b[0].v, b[1].v, c.v[c.v.length() - 1])); })");
  const Words found = results_of(all, 9, [&](VkCommandBuffer commands) {
    const Words offsets = {16, 32, 48, 224};
    vkCmdBindDescriptorSets(commands, compute_point, all.layout, 1, 2, sets.data(), 4, offsets.data());
    vkCmdDispatch(commands, 1, 1, 1);
    barrier(commands);
    vkCmdBindDescriptorSets(commands, compute_point, all.layout, 2, 1, &sets[1], 1, offsets.data());
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(found, (Words{8, 12, 16, 63, 8, 12, 16, 11, 2}));
}

TEST_F(Descriptors, InlineBlocksAreWrittenAndCopiedInParts) {
  const VkDescriptorSetLayout layout = set_layout({{0, inline_type, 4}, {1}, {2, inline_type, 16}});
  const std::array sets = {set(layout), set(layout)};
  write_inline(sets[0], 2, 4, {7, 8, 9});
  write_inline(sets[1], 0, 0, {5});
  write_inline(sets[1], 2, 0, {1, 2, 3, 4});
  write(sets[1], 1, word(6));
  copy({.srcSet = sets[0],
        .srcBinding = 2,
        .srcArrayElement = 8,
        .dstSet = sets[1],
        .dstBinding = 2,
        .dstArrayElement = 4,
        .descriptorCount = 8});
  const Program all = reader(layout, R"(
      layout(set = 1, binding = 0) uniform A { uint a; }; layout(set = 1, binding = 1) buffer B { uint b; };
      layout(set = 1, binding = 2) uniform C { uvec4 c; };
      void main() { put(0, c); results[4] = a; results[5] = b; })");
  EXPECT_EQ(read_with(all, sets[1], 6), (Words{1, 8, 9, 4, 5, 6}));
}

TEST_F(Descriptors, ImmutableSamplersSurviveWritesAndCopies) {
  const std::array fixed = {bordered(), bordered()};
  const VkDescriptorSetLayout layout = set_layout({{0, combined_type, 2, 0, fixed.data()},
                                                   {1, VK_DESCRIPTOR_TYPE_SAMPLER, 1, 0, fixed.data()},
                                                   {2, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE}});
  const VkDescriptorSet source = set(set_layout({{0, combined_type}}));
  const VkDescriptorSet tested = set(layout);
  const VkImageView seven = texel(7);
  write(source, 0, sampled(seven, sampler()));
  write(tested, 0, sampled(seven, sampler()));
  write(tested, 2, sampled(seven));
  copy({.srcSet = source, .dstSet = tested, .dstArrayElement = 1, .descriptorCount = 1});
  const Program all = reader(layout, R"(
      layout(set = 1, binding = 0) uniform usampler2D both[2]; layout(set = 1, binding = 1) uniform sampler alone;
      layout(set = 1, binding = 2) uniform utexture2D plain;
      void main() {
        put(0, uvec4(textureLod(both[0], vec2(2.5), 0).x, textureLod(both[1], vec2(2.5), 0).x,
                     textureLod(usampler2D(plain, alone), vec2(2.5), 0).x, textureLod(both[1], vec2(0.5), 0).x));
      })");
  EXPECT_EQ(read_with(all, tested, 4), (Words{1, 1, 1, 7}));
}

TEST_F(Descriptors, ATemplateReadsEachKindAtItsOffsetAndStride) {
  const VkDescriptorSetLayout layout = set_layout({{0, storage_type, 2},
                                                   {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
                                                   {2, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
                                                   {3, inline_type, 8}});
  const struct Data {
    uint32_t word;
    std::array<Resource, 2> buffers;
    VkDescriptorImageInfo image;
    VkBufferView row;
  } data = {5,
            {word(1), word(2)},
            sampled(texel(3)).image,
            texel_buffer(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, buffer({4}), VK_FORMAT_R32_UINT).texels};
  const VkDescriptorUpdateTemplateEntry entries[] = {
      {0, 0, 2, storage_type, offsetof(Data, buffers) + offsetof(Resource, buffer), sizeof(Resource)},
      {1, 0, 1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, offsetof(Data, image)},
      {2, 0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, offsetof(Data, row)},
      {3, 4, 4, inline_type, offsetof(Data, word)}};
  const VkDescriptorUpdateTemplate update = make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                                                 {S_TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO), nullptr, 0, 4,
                                                  entries, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, layout});
  const VkDescriptorSet tested = set(layout);
  vkUpdateDescriptorSetWithTemplate(device, tested, update, &data);
  const Program all = reader(layout, R"(
      layout(set = 1, binding = 0) buffer A { uint v; } a[2]; layout(set = 1, binding = 1) uniform utexture2D image;
      layout(set = 1, binding = 2) uniform usamplerBuffer row; layout(set = 1, binding = 3) uniform B { uint unused, b; };
      void main() {
        put(0, uvec4(a[0].v, a[1].v, texelFetch(image, ivec2(0), 0).x, texelFetch(row, 0).x)); results[4] = b;
      })");
  EXPECT_EQ(read_with(all, tested, 5), counting(5, 1));
}

TEST_F(Descriptors, APushChangesOnlyItsBindingsAndLaterDispatches) {
  const Program both = reader(set_layout({{0}, {1}}, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR), R"(
      layout(set = 1, binding = 0) buffer A { uint a; }; layout(set = 1, binding = 1) buffer B { uint b; };
      void main() { results[results[3]++] = 10 * a + b; })");
  const VkDescriptorUpdateTemplateEntry entry = {0, 0, 1, storage_type};
  const VkDescriptorUpdateTemplate update = make(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                                                 {S_TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO),
                                                  nullptr,
                                                  0,
                                                  1,
                                                  &entry,
                                                  VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
                                                  {},
                                                  compute_point,
                                                  both.layout,
                                                  1});
  const Words found = results_of(both, 4, [&](VkCommandBuffer commands) {
    const auto push = [&](uint32_t binding, const Resource& resource) {
      const VkWriteDescriptorSet one = resource.write({}, binding);
      EXTENSION(vkCmdPushDescriptorSetKHR)(commands, compute_point, both.layout, 1, 1, &one);
    };
    const auto dispatch = [&] {
      vkCmdDispatch(commands, 1, 1, 1);
      barrier(commands);
    };
    push(0, word(1));
    push(1, word(2));
    dispatch();
    push(1, word(3));
    dispatch();
    const Resource four = word(4);
    EXTENSION(vkCmdPushDescriptorSetWithTemplateKHR)(commands, update, both.layout, 1, &four.buffer);
    dispatch();
  });
  EXPECT_EQ(found, (Words{12, 13, 43, 3}));
}

TEST_F(Descriptors, AVariableCountMayBePartlyBoundAndUpdatedAfterBinding) {
  constexpr VkDescriptorBindingFlags late = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT | partially_bound |
                                            VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT;
  const VkDescriptorSetLayout layout =
      set_layout({{0},
                  {1, storage_type, 4, late},
                  {2, combined_type, 1000, late | VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT}});
  const Program some = program({layout}, R"(
      layout(binding = 1) buffer A { uint v; } a[4]; layout(binding = 2) uniform usampler2D images[];
      void main() { results[0] = a[results[0]].v; results[1] = texelFetch(images[results[1]], ivec2(0), 0).x; })");
  const VkDescriptorSet tested = set(layout, 40);
  const MappedBuffer results = buffer({2, 39});
  write(tested, 0, storage(results));
  write(tested, 1, word(1), 2);
  const VkCommandBuffer commands = record([&](VkCommandBuffer recorded) {
    some.bind(recorded, {tested});
    vkCmdDispatch(recorded, 1, 1, 1);
  });
  write(tested, 1, word(7), 2);
  write(tested, 2, sampled(texel(8), sampler()), 39);
  const Resource unused = word(9);
  const VkFence done = submit(queue, commands);
  write(tested, 1, unused, 0);
  wait(done);
  EXPECT_EQ(results.read(), (Words{7, 8}));
}

// The memory is imported, so that the test can make any read of it fault, even one for a lane that is switched off.
TEST_F(Descriptors, WhatIsNotUsedMayHaveBeenFreed) {
  constexpr size_t size = 1 << 16;
  constexpr VkExternalMemoryHandleTypeFlagBits kind = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  const VkDescriptorSetLayout layout = set_layout({{0, storage_type, 2, partially_bound}});
  const Program careful =
      program(pipeline_info(pipeline_layout({set_layout({{0}}), layout}), compile(R"(
      layout(set = 1, binding = 0) readonly buffer A { uint v[]; } a[2];
      void main() {
        uint which = results[id];
        results[id] = (which == 1 ? a[1].v[0] : 0) + (which == 2 ? a[1].v[id] : 0) + a[nonuniformEXT(which)].v[0];
      })",
                                                                                  "local_size_x = 8")));
  const VkDescriptorSet tested = set(layout);
  write(tested, 0, word(7));
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  {
    Client brief;
    const VkImportMemoryHostPointerInfoEXT import = {S_TYPE(IMPORT_MEMORY_HOST_POINTER_INFO_EXT), nullptr, kind, pages};
    const VkExternalMemoryBufferCreateInfo external = {S_TYPE(EXTERNAL_MEMORY_BUFFER_CREATE_INFO), nullptr, kind};
    const MappedBuffer imported = {brief.unbound_buffer(size, &external), brief.memory(size, &import)};
    EXPECT_VK(vkBindBufferMemory(device, imported.handle, imported.memory, 0));
    write(tested, 0, storage(imported), 1);
  }
  ASSERT_EQ(mprotect(pages, size, PROT_NONE), 0);
  EXPECT_EQ(read_with(careful, tested, 8), Words(8, 7));
  munmap(pages, size);
}

TEST_F(Descriptors, TheLongestArraysWork) {
  const uint32_t count = gpu.properties.limits.maxPerStageDescriptorStorageBuffers - 1;
  ASSERT_EQ(gpu.properties.limits.maxPerStageDescriptorSampledImages, count + 1);
  const VkDescriptorSetLayout layout = set_layout(
      {{0, storage_type, count, partially_bound}, {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, count, partially_bound}});
  const VkDescriptorSet tested = set(layout);
  write(tested, 0, word(3), count - 1);
  write(tested, 1, sampled(texel(4)), count - 1);
  const Program last = reader(layout, R"(
      layout(set = 1, binding = 0) buffer A { uint v; } a[]; layout(set = 1, binding = 1) uniform utexture2D images[];
      void main() {
        uint i = results[0] + )" + std::to_string(count - 1) +
                                          R"(;
        results[0] = a[i].v; results[1] = texelFetch(images[i], ivec2(0), 0).x;
      })");
  EXPECT_EQ(read_with(last, tested, 2), (Words{3, 4}));
}

TEST_F(Descriptors, TheLastSetWorksBesideABaseDispatch) {
  const uint32_t last = gpu.properties.limits.maxBoundDescriptorSets - 1;
  const VkDescriptorSetLayout layout = set_layout({{0}});
  VkComputePipelineCreateInfo info =
      pipeline_info(pipeline_layout(std::vector(last + 1, layout)),
                    compile("layout(binding = 0, set = " + std::to_string(last) +
                            ") buffer A { uint a; }; void main() { results[0] = a + id; }"));
  info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
  const Program far = program(info);
  const VkDescriptorSet tested = set(layout);
  write(tested, 0, word(40));
  const Words found = results_of(far, 1, [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, compute_point, far.layout, last, 1, &tested, 0, nullptr);
    vkCmdDispatchBase(commands, 2, 0, 0, 1, 1, 1);
  });
  EXPECT_EQ(found, Words{42});
}

TEST_F(Descriptors, APoolRunsOutAndIsFreedAndReset) {
  Gpu plain({.is_validated = false});
  Client client(plain);
  const VkDescriptorPool pool = client.descriptor_pool(3);
  const std::vector layouts(2, client.set_layout({{0}}));
  const VkDescriptorSetAllocateInfo two = {S_TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), nullptr, pool, 2, layouts.data()};
  std::array<VkDescriptorSet, 2> first = {};
  EXPECT_VK(vkAllocateDescriptorSets(plain.device, &two, first.data()));
  std::array<VkDescriptorSet, 2> second = first;
  EXPECT_EQ(vkAllocateDescriptorSets(plain.device, &two, second.data()), VK_ERROR_OUT_OF_POOL_MEMORY);
  EXPECT_THAT(second, testing::Each(nullptr));
  first[1] = VK_NULL_HANDLE;
  EXPECT_VK(vkFreeDescriptorSets(plain.device, pool, 2, first.data()));
  EXPECT_VK(vkAllocateDescriptorSets(plain.device, &two, second.data()));
  EXPECT_VK(vkResetDescriptorPool(plain.device, pool, 0));
  EXPECT_VK(vkAllocateDescriptorSets(plain.device, &two, second.data()));
}

TEST_F(Descriptors, LayoutSupportFollowsTheLimits) {
  const uint32_t most =
      gpu.properties_of<VkPhysicalDeviceVulkan11Properties>(S_TYPE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES))
          .maxPerSetDescriptors;
  const VkDescriptorBindingFlags variable = VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {S_TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
                                                             nullptr, 1, &variable};
  VkDescriptorSetLayoutBinding binding = {0, storage_type, most, compute_stage};
  VkDescriptorSetLayoutCreateInfo info = {S_TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr, 0, 1, &binding};
  VkDescriptorSetVariableDescriptorCountLayoutSupport count = {
      S_TYPE(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT)};
  VkDescriptorSetLayoutSupport support = {S_TYPE(DESCRIPTOR_SET_LAYOUT_SUPPORT), &count};
  vkGetDescriptorSetLayoutSupport(device, &info, &support);
  EXPECT_TRUE(support.supported);
  EXPECT_EQ(count.maxVariableDescriptorCount, 0);
  ++binding.descriptorCount;
  vkGetDescriptorSetLayoutSupport(device, &info, &support);
  EXPECT_FALSE(support.supported);
  binding.descriptorCount = 1;
  info.pNext = &flags;
  vkGetDescriptorSetLayoutSupport(device, &info, &support);
  EXPECT_EQ(count.maxVariableDescriptorCount, gpu.properties.limits.maxDescriptorSetStorageBuffers);
}

}  // namespace
}  // namespace lanewise::driver_test
