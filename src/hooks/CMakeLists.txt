get_directory_property(LLVM_INCLUDE_DIRS DIRECTORY ../back/cpu DEFINITION LLVM_INCLUDE_DIRS)

lanewise_room(USES back/cpu front/tgsi)
target_include_directories(lanewise_hooks SYSTEM PUBLIC $<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS}>)
