lanewise_room(EXCEPT own_fmt)
target_link_libraries(lanewise_base PUBLIC fmt::fmt)

add_library(own_fmt OBJECT own_fmt/own_fmt.cpp)
target_link_libraries(own_fmt PRIVATE fmt::fmt)
target_link_options(own_fmt INTERFACE LINKER:--as-needed)
