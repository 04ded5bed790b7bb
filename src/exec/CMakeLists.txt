lanewise_room(USES check)
