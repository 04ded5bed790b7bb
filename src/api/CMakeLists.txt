lanewise_room(USES front/glsl front/rs back/cpu back/reference back/vulkan script)
