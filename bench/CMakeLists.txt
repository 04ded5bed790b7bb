# The benchmarks that link Lanewise. compare.py builds the others.
find_package(SPIRV-Tools-opt REQUIRED)

add_executable(ir_bench EXCLUDE_FROM_ALL ir.cpp ${PROJECT_SOURCE_DIR}/tests/support/corpus.cpp)
target_include_directories(ir_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(ir_bench PRIVATE LANEWISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(ir_bench PRIVATE lanewise_front_glsl lanewise_spirv SPIRV-Tools-opt)

add_executable(script_bench EXCLUDE_FROM_ALL scripts.cpp)
target_include_directories(script_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(script_bench PRIVATE LANEWISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(script_bench PRIVATE lanewise_api)
