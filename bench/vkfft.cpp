// Runs VkFFT on the first Vulkan device: a forward transform against the definition, and the inverse against the input.
// It prints a line of JSON for each shape, and its status is 1 if any is wrong.
#include <algorithm>
#include <array>
#include <chrono>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <random>
#include <span>
#include <vector>

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

// VkFFT 1.2.26 fills glslang's table of limits by position, and glslang 12 has since added fields to it. This type
// takes the old list of numbers, and hands glslang its own defaults instead.
struct OldResourceTable {
  const glslang_resource_t* operator&() const { return glslang_default_resource(); }

  int numbers[93];
  glslang_limits_t limits;
};
#define glslang_resource_t OldResourceTable
#include <vkFFT.h>
#undef glslang_resource_t

namespace {

using Signal = std::vector<std::complex<double>>;
using Clock = std::chrono::steady_clock;

struct Shape {
  size_t width = 0;
  size_t height = 0;
  size_t batches = 0;
};

constexpr int timed_runs = 5;
constexpr int forward = -1;
constexpr int inverse = 1;
// Of the root-mean-square error. Vulkan lets sin and cos be 2^-11 off, and a wrong result is near 1.
constexpr double tolerance = 1e-3;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "vkfft: %s failed\n", what);
  std::exit(1);
}
#define CALL(function, ...) require(function(__VA_ARGS__) == 0, #function)

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Transforms every line of `length` elements that lie `stride` apart.
Signal dft(const Signal& input, size_t length, size_t stride) {
  Signal roots(length);
  for (size_t n = 0; n < length; ++n)
    roots[n] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(n) / static_cast<double>(length));
  Signal output(input.size());
  for (size_t index = 0; index < input.size(); ++index) {
    const size_t k = index / stride % length;
    const size_t first = index - k * stride;
    for (size_t n = 0; n < length; ++n) output[index] += input[first + n * stride] * roots[k * n % length];
  }
  return output;
}

double relative_error(const std::complex<float>* actual, const Signal& expected) {
  double error = 0;
  double total = 0;
  for (size_t index = 0; index < expected.size(); ++index) {
    error += std::norm(std::complex<double>(actual[index]) - expected[index]);
    total += std::norm(expected[index]);
  }
  return std::isfinite(error) ? std::sqrt(error / total) : 1.0;
}

struct Device {
  Device() {
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
    CALL(vkCreateInstance, &instance_info, nullptr, &instance);
    uint32_t count = 1;
    require(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count == 1, "finding a device");
    vkGetPhysicalDeviceProperties2(physical, &about);

    const float priority = 1;
    const uint32_t family = compute_family();
    const VkDeviceQueueCreateInfo queue_info = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
    const VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue_info};
    CALL(vkCreateDevice, physical, &device_info, nullptr, &handle);
    vkGetDeviceQueue(handle, family, 0, &queue);
    const VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family};
    CALL(vkCreateCommandPool, handle, &pool_info, nullptr, &pool);
    const VkFenceCreateInfo fence_info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    CALL(vkCreateFence, handle, &fence_info, nullptr, &fence);
  }
  Device(const Device&) = delete;
  ~Device() {
    vkDestroyFence(handle, fence, nullptr);
    vkDestroyCommandPool(handle, pool, nullptr);
    vkDestroyDevice(handle, nullptr);
    vkDestroyInstance(instance, nullptr);
  }

  uint32_t compute_family() const {
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
    const auto found =
        std::ranges::find_if(families, [](const auto& each) { return (each.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; });
    require(found != families.end(), "finding a compute queue");
    return found - families.begin();
  }

  uint32_t host_memory_type(uint32_t allowed) const {
    constexpr VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    uint32_t type = 0;
    while (type < memory.memoryTypeCount &&
           ((allowed >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & wanted) != wanted))
      ++type;
    require(type < memory.memoryTypeCount, "finding coherent host memory");
    return type;
  }

  // Gives the milliseconds from submission to completion.
  double execute(VkCommandBuffer commands) const {
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    const auto start = Clock::now();
    CALL(vkQueueSubmit, queue, 1, &submit, fence);
    CALL(vkWaitForFences, handle, 1, &fence, VK_TRUE, UINT64_MAX);
    const double elapsed = milliseconds_since(start);
    CALL(vkResetFences, handle, 1, &fence);
    return elapsed;
  }

  VkInstance instance = {};
  VkPhysicalDevice physical = {};
  VkPhysicalDeviceSubgroupProperties subgroups = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 about = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
  VkDevice handle = {};
  VkQueue queue = {};
  VkCommandPool pool = {};
  VkFence fence = {};
};

struct MappedBuffer {
  MappedBuffer(const Device& on, size_t elements) : device(on.handle), bytes(elements * sizeof *data) {
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes,
                                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CALL(vkCreateBuffer, device, &info, nullptr, &handle);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, handle, &needs);
    const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                             on.host_memory_type(needs.memoryTypeBits)};
    CALL(vkAllocateMemory, device, &allocation, nullptr, &memory);
    CALL(vkBindBufferMemory, device, handle, memory, 0);
    CALL(vkMapMemory, device, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&data));
  }
  MappedBuffer(const MappedBuffer&) = delete;
  ~MappedBuffer() {
    vkDestroyBuffer(device, handle, nullptr);
    vkFreeMemory(device, memory, nullptr);
  }

  VkDevice device;
  uint64_t bytes;
  VkBuffer handle = {};
  VkDeviceMemory memory = {};
  std::complex<float>* data = nullptr;
};

VkFFTConfiguration configure(Device& device, MappedBuffer& buffer, const Shape& shape) {
  VkFFTConfiguration configuration = {};
  configuration.FFTdim = shape.height > 1 ? 2 : 1;
  configuration.size[0] = shape.width;
  configuration.size[1] = shape.height;
  configuration.numberBatches = shape.batches;
  configuration.normalize = 1;
  configuration.physicalDevice = &device.physical;
  configuration.device = &device.handle;
  configuration.queue = &device.queue;
  configuration.commandPool = &device.pool;
  configuration.fence = &device.fence;
  configuration.buffer = &buffer.handle;
  configuration.bufferSize = &buffer.bytes;
  return configuration;
}

VkCommandBuffer record(const Device& device, VkFFTApplication& plan, int direction) {
  const VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, device.pool,
                                                  VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = {};
  CALL(vkAllocateCommandBuffers, device.handle, &allocation, &commands);
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CALL(vkBeginCommandBuffer, commands, &begin);
  VkFFTLaunchParams launch = {.commandBuffer = &commands};
  CALL(VkFFTAppend, &plan, direction, &launch);
  const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                   VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                       nullptr, 0, nullptr);
  CALL(vkEndCommandBuffer, commands);
  return commands;
}

bool transforms_rightly(Device& device, const Shape& shape) {
  const size_t batch_size = shape.width * shape.height;
  MappedBuffer buffer(device, batch_size * shape.batches);
  const std::span all(buffer.data, batch_size * shape.batches);
  std::mt19937 random(1);
  std::uniform_real_distribution<float> sample(-1, 1);
  std::ranges::generate(all, [&] { return std::complex<float>{sample(random), sample(random)}; });
  const Signal input(all.begin(), all.end());
  // The definition is slow, so it checks the last batch only. The way back checks them all.
  const std::span last = all.last(batch_size);
  const Signal spectrum = dft(dft(Signal(last.begin(), last.end()), shape.width, 1), shape.height, shape.width);

  const auto start = Clock::now();
  VkFFTApplication plan = {};
  CALL(initializeVkFFT, &plan, configure(device, buffer, shape));
  const std::array ways = {record(device, plan, forward), record(device, plan, inverse)};
  device.execute(ways[0]);
  const double forward_error = relative_error(last.data(), spectrum);
  device.execute(ways[1]);
  const double first = milliseconds_since(start);
  const double inverse_error = relative_error(all.data(), input);

  double best = first;
  for (int run = 0; run < timed_runs; ++run) {
    const double outward = device.execute(ways[0]);
    best = std::min(best, outward + device.execute(ways[1]));
  }
  vkFreeCommandBuffers(device.handle, device.pool, ways.size(), ways.data());
  deleteVkFFT(&plan);
  std::printf(R"({"shape": "%zux%zux%zu", "forward_error": %.2e, "inverse_error": %.2e, "first_ms": %.1f, )"
              R"("best_ms": %.3f, "device": "%s", "subgroup_size": %u})"
              "\n",
              shape.width, shape.height, shape.batches, forward_error, inverse_error, first, best,
              device.about.properties.deviceName, device.subgroups.subgroupSize);
  return std::max(forward_error, inverse_error) < tolerance;
}

}  // namespace

int main(int count, char** arguments) {
  // A power of two; the radices 2, 3, 5 and 7; the radices 11 and 13; and two dimensions.
  std::vector<Shape> shapes = {{1024, 1, 256}, {840, 1, 256}, {143, 1, 1024}, {256, 128, 8}};
  if (count > 1) shapes.clear();
  for (const char* text : std::span(arguments + 1, count - 1)) {
    auto& [width, height, batches] = shapes.emplace_back();
    if (std::sscanf(text, "%zux%zux%zu", &width, &height, &batches) != 3 || width * height * batches == 0) {
      std::fputs("usage: vkfft [WIDTHxHEIGHTxBATCHES...]\n", stderr);
      return 2;
    }
  }
  Device device;
  bool is_right = true;
  for (const Shape& shape : shapes) is_right &= transforms_rightly(device, shape);
  return is_right ? 0 : 1;
}
