lanewise_room(USES passes runtime)
# Conditions are joined with & on purpose, where a branch would often be mispredicted.
target_compile_options(lanewise_raster PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical>)
