// Compiles a shader from text, and runs it on an array of this program.
//
//   cc embed.c $(pkg-config --cflags --libs lanewise) -o embed && ./embed
#include <stdio.h>
#include <stdlib.h>

#include <lanewise/lanewise.h>

static const char* const source =
    "#version 450\n"
    "layout(local_size_x = 64) in;\n"
    "layout(binding = 0) buffer Data { float values[]; };\n"
    "layout(push_constant) uniform Settings { float exponent; };\n"
    "void main() { values[gl_GlobalInvocationID.x] = pow(values[gl_GlobalInvocationID.x], exponent); }\n";

static void check(lanewise_error* error) {
  if (!error) return;
  fputs(lanewise_error_text(error), stderr);
  lanewise_error_free(error);
  exit(1);
}

int main(int argc, char** argv) {
  float values[100];
  for (int i = 0; i < 100; ++i) values[i] = (float)i + 1;
  const double exponent = 0.5;

  lanewise_module* module;
  lanewise_device* device;
  lanewise_kernel* kernel;
  check(lanewise_compile_text("power.comp", source, NULL, &module));
  check(lanewise_device_open(argc > 1 ? argv[1] : "cpu", 0, 0, &device));
  check(lanewise_kernel_create(device, module, NULL, NULL, &kernel));
  check(lanewise_bind(kernel, "values", values, sizeof values));
  check(lanewise_set_floats(kernel, "exponent", &exponent, 1));
  check(lanewise_dispatch(kernel, 2, 1, 1, NULL));

  printf("%.3f %.3f %.3f\n", values[1], values[3], values[99]);
  lanewise_kernel_free(kernel);
  lanewise_device_free(device);
  lanewise_module_free(module);
  return 0;
}
