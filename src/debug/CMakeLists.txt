find_package(nlohmann_json REQUIRED)

lanewise_room(USES check front/glsl LIBRARIES nlohmann_json::nlohmann_json)
