lanewise_room(USES symbols)
