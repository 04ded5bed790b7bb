lanewise_room(USES front/glsl back/cpu back/reference back/vulkan)
