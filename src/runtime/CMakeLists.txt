lanewise_room(USES spirv LIBRARIES Threads::Threads)
