lanewise_room(USES passes runtime)
