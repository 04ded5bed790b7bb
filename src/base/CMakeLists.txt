lanewise_room()
target_link_libraries(lanewise_base PUBLIC fmt::fmt)
