// Lanewise's C API: compile a compute shader, and run it on your own memory. docs/embedding.md is its manual.
//
// Any thread may call any function at any time, except on an object that is being freed. Nothing prints, exits or
// throws. Objects may be freed in any order, and freeing null does nothing. Text is UTF-8.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

// Such as "0.1.0".
const char* lanewise_version(void);

// Errors. A function that can fail returns null if it has not, and otherwise an error for the caller to free. It has
// then changed nothing, and has set what it would have made to null.

typedef struct lanewise_error lanewise_error;

typedef enum lanewise_failure {
  LANEWISE_BAD_INPUT = 1,
  LANEWISE_UNSUPPORTED = 2,  // valid, but not something that this device can do
  LANEWISE_CANCELLED = 3,
  LANEWISE_OUT_OF_MEMORY = 4
} lanewise_failure;

typedef enum lanewise_severity { LANEWISE_ERROR = 0, LANEWISE_WARNING = 1, LANEWISE_NOTE = 2 } lanewise_severity;

typedef struct lanewise_diagnostic {
  lanewise_severity severity;
  const char* file;  // empty if there is none
  uint32_t line;     // from 1, or 0 if it is not known
  uint32_t column;   // likewise, in bytes
  const char* message;
} lanewise_diagnostic;

lanewise_failure lanewise_error_failure(const lanewise_error* error);
// All its diagnostics, as the command line prints them. What these two give lasts as long as the error.
const char* lanewise_error_text(const lanewise_error* error);
// Null past the last.
const lanewise_diagnostic* lanewise_error_diagnostic(const lanewise_error* error, size_t index);
void lanewise_error_free(lanewise_error* error);

// Modules: valid SPIR-V. `options` is null, or a list that ends with null, of "-DNAME", "-DNAME=VALUE", "-IFOLDER" and
// "--target-env=vulkan1.N".

typedef struct lanewise_module lanewise_module;

// The ending says what language it is in: .comp or .glsl, .tgsi, .spvasm or .spv.
lanewise_error* lanewise_compile_file(const char* path, const char* const* options, lanewise_module** module);
// As if a file of that name had the text.
lanewise_error* lanewise_compile_text(const char* name, const char* text, const char* const* options,
                                      lanewise_module** module);
lanewise_error* lanewise_compile_words(const uint32_t* words, size_t count, lanewise_module** module);
// They last as long as the module.
const uint32_t* lanewise_module_words(const lanewise_module* module, size_t* count);
void lanewise_module_free(lanewise_module* module);

// Devices.

typedef struct lanewise_device lanewise_device;

// `name` is "cpu", which null also means, "reference", "vulkan" or "vulkan:NAME". 0 threads means one for each core,
// and a subgroup size of 0 means 32, or a GPU's own if it lacks that.
lanewise_error* lanewise_device_open(const char* name, uint32_t threads, uint32_t subgroup_size,
                                     lanewise_device** device);
void lanewise_device_free(lanewise_device* device);

// Kernels: a module on a device, with what is bound to it. A binding or a value lasts until it is replaced.

typedef struct lanewise_kernel lanewise_kernel;

// `entry` may be null for the only one, or else "main". `constants` is null, or a list that ends with null, of
// specialisation constants such as "radius=3", each by its name or by its SpecId.
lanewise_error* lanewise_kernel_create(lanewise_device* device, const lanewise_module* module, const char* entry,
                                       const char* const* constants, lanewise_kernel** kernel);
void lanewise_kernel_workgroup_size(const lanewise_kernel* kernel, uint32_t size[3]);
void lanewise_kernel_free(lanewise_kernel* kernel);

// `name` is that of a variable, of its block or of the block's only member, or else "SET.BINDING". An element of an
// array of descriptors is "name[2]". Nothing is copied, so the memory must outlive each dispatch that uses it.
lanewise_error* lanewise_bind(lanewise_kernel* kernel, const char* name, void* memory, size_t bytes);
// Refused if the shader may write to it.
lanewise_error* lanewise_bind_const(lanewise_kernel* kernel, const char* name, const void* memory, size_t bytes);

// One level of an image or of a texel buffer, with no gaps between its texels, rows or layers.
typedef struct lanewise_image {
  void* texels;
  const char* format;  // Vulkan's name without VK_FORMAT_, such as "R8G8B8A8_UNORM"
  uint32_t width;
  uint32_t height;
  uint32_t depth;  // or layers
} lanewise_image;

// For the shader's sampler, a sum of these. 0 takes the nearest texel, and clamps to the edge.
enum { LANEWISE_FILTER_LINEAR = 1, LANEWISE_ADDRESS_REPEAT = 2 };

// `image` is null for a sampler that is declared by itself.
lanewise_error* lanewise_bind_image(lanewise_kernel* kernel, const char* name, const lanewise_image* image,
                                    uint32_t sampler);

// Sets a push constant to its scalars, in order. They are converted to its type, and one that does not fit is refused.
lanewise_error* lanewise_set_floats(lanewise_kernel* kernel, const char* name, const double* values, size_t count);
lanewise_error* lanewise_set_integers(lanewise_kernel* kernel, const char* name, const int64_t* values, size_t count);
// Copies the whole block, laid out as the shader has it.
lanewise_error* lanewise_set_push_constants(lanewise_kernel* kernel, const void* memory, size_t bytes);

// Receives each debugPrintfEXT message, one call at a time and on any thread. It must not use the kernel or its device.
typedef void (*lanewise_listener)(void* context, const char* message);
void lanewise_listen(lanewise_kernel* kernel, lanewise_listener listener, void* context);

// Dispatching, and stopping.

typedef struct lanewise_stop lanewise_stop;

lanewise_error* lanewise_stop_create(lanewise_stop** stop);
// Every dispatch that has this stop, now or later, soon ends as cancelled. A signal handler may call it.
void lanewise_cancel(lanewise_stop* stop);
void lanewise_stop_free(lanewise_stop* stop);

// Runs that many workgroups, and returns when all have ended. `stop` may be null. Anything left unbound or unset is an
// error. A dispatch that is cancelled may have written some of its results.
lanewise_error* lanewise_dispatch(lanewise_kernel* kernel, uint32_t x, uint32_t y, uint32_t z, lanewise_stop* stop);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
