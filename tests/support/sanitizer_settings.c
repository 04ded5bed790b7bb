// Preloaded under the address sanitizer, so that it reports our leaks and not lavapipe's.

// Once the Vulkan loader has unloaded a driver, all that its globals held looks lost.
int dlclose(void* library) {
  (void)library;
  return 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
const char* __lsan_default_suppressions(void) { return "leak:createIntelJITEventListener\n"; }
// GCC 12 misreads the thread-local storage of a library that is opened later, and now and then crashes on it.
const char* __asan_default_options(void) {
  return "verify_asan_link_order=0:print_suppressions=0:intercept_tls_get_addr=0";
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
