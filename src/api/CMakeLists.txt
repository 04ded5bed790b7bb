lanewise_room(USES front/glsl runtime LIBRARIES $<TARGET_NAME_IF_EXISTS:lanewise_back_cpu>)
