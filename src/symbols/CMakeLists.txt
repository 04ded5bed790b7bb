lanewise_room(USES back/reference)
