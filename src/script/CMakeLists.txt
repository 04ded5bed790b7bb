find_package(nlohmann_json REQUIRED)

lanewise_room(USES runtime LIBRARIES $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
