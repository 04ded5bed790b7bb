lanewise_room(USES front/glsl front/tgsi front/rs back/cpu back/reference back/vulkan script)
