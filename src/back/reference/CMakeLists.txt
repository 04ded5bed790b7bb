lanewise_room(USES raster)
# Each operation rounds where its source says so, on every host.
target_compile_options(lanewise_back_reference PRIVATE -ffp-contract=off)
