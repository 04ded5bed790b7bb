lanewise_room(USES spirv)
