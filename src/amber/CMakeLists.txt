lanewise_room(USES base)
