// Stands in for Vulkan's loader, and makes the call that FAILING_CALL names give FAILING_RESULT.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void* Finder(void* instance, const char* name);

static int fail(void) { return atoi(getenv("FAILING_RESULT")); }

void* vkGetInstanceProcAddr(void* instance, const char* name) {
  if (strcmp(name, getenv("FAILING_CALL")) == 0) return fail;
  return ((Finder*)dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr"))(instance, name);
}
