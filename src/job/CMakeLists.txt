find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)
find_package(ZLIB REQUIRED)

lanewise_room(USES api amber LIBRARIES ${STB_LIBRARY} ZLIB::ZLIB)
target_include_directories(lanewise_job SYSTEM PRIVATE ${STB_INCLUDE_DIR})
