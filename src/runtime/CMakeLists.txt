lanewise_room(USES spirv LIBRARIES Threads::Threads)
# The code cache tells builds apart by it.
target_link_options(lanewise_runtime INTERFACE LINKER:--build-id)

# Only its header is used.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(lanewise_runtime SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
