"""usage: softpipe.py FOLDER. Runs each NAME.comp there on Mesa's softpipe, through EGL with no display.

Each starts with data.bin in a storage buffer, and texture.bin, a square of RGBA floats, in a texture, an image and a
uniform buffer. It leaves the storage buffer as NAME.bin, and the TGSI that softpipe interpreted as NAME.tgsi.
"""

import ctypes
import math
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

GROUPS = 4
SETTINGS = {
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "GALLIUM_DRIVER": "softpipe",
    "SOFTPIPE_DEBUG": "cs",
    "MESA_SHADER_CACHE_DISABLE": "true",
}

EGL_PLATFORM_SURFACELESS = 0x31DD
EGL_OPENGL_API = 0x30A2
EGL_CORE_3_3 = [0x3098, 3, 0x30FB, 3, 0x30FD, 1, 0x3038]
RENDERER = 0x1F01
COMPUTE_SHADER = 0x91B9
LINK_STATUS = 0x8B82
STORAGE_BUFFER = 0x90D2
UNIFORM_BUFFER = 0x8A11
DYNAMIC_COPY = 0x88EA
TEXTURE_2D = 0x0DE1
RGBA = 0x1908
RGBA32F = 0x8814
FLOAT = 0x1406
READ_WRITE = 0x88BA
LINEAR_AND_CLAMPED = {0x2800: 0x2601, 0x2801: 0x2601, 0x2802: 0x812F, 0x2803: 0x812F}


class Context:
    def __init__(self) -> None:
        os.environ.update(SETTINGS)
        self.egl = ctypes.CDLL("libEGL.so.1")
        for function in [self.egl.eglGetProcAddress, self.egl.eglGetPlatformDisplay, self.egl.eglCreateContext]:
            function.restype = ctypes.c_void_p
        display = ctypes.c_void_p(self.egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
        self.egl.eglInitialize(display, None, None)
        self.egl.eglBindAPI(EGL_OPENGL_API)
        context = self.egl.eglCreateContext(display, None, None, (ctypes.c_int * len(EGL_CORE_3_3))(*EGL_CORE_3_3))
        self.egl.eglMakeCurrent(display, None, None, ctypes.c_void_p(context))
        renderer = self.call("GetString", RENDERER, result=ctypes.c_char_p)
        if renderer != b"softpipe":
            sys.exit(f"the renderer is {renderer}, not softpipe")

    def call(self, name: str, *arguments: object, result: Any = ctypes.c_int) -> Any:
        return ctypes.CFUNCTYPE(result)(self.egl.eglGetProcAddress(f"gl{name}".encode()))(*arguments)

    def create(self, name: str) -> int:
        made = ctypes.c_uint()
        self.call(name, 1, ctypes.byref(made))
        return made.value

    def use(self, shader: Path) -> None:
        text = ctypes.c_char_p(shader.read_bytes())
        program = self.call("CreateShaderProgramv", COMPUTE_SHADER, 1, ctypes.byref(text))
        is_linked = ctypes.c_int()
        self.call("GetProgramiv", program, LINK_STATUS, ctypes.byref(is_linked))
        if not is_linked:
            log = ctypes.create_string_buffer(4096)
            self.call("GetProgramInfoLog", program, len(log), None, log)
            raise ValueError(f"{shader.name}: {log.value.decode()}")
        self.call("UseProgram", program)

    def run(self, shader: Path, data: bytes, texels: bytes) -> bytes:
        self.use(shader)
        size = ctypes.c_ssize_t(len(data))
        self.call("BindBufferBase", STORAGE_BUFFER, 0, self.create("GenBuffers"))
        self.call("BufferData", STORAGE_BUFFER, size, data, DYNAMIC_COPY)
        self.call("BindBufferBase", UNIFORM_BUFFER, 0, self.create("GenBuffers"))
        self.call("BufferData", UNIFORM_BUFFER, ctypes.c_ssize_t(len(texels)), texels, DYNAMIC_COPY)
        texture, side = self.create("GenTextures"), math.isqrt(len(texels) // 16)
        self.call("BindTexture", TEXTURE_2D, texture)
        self.call("TexImage2D", TEXTURE_2D, 0, RGBA32F, side, side, 0, RGBA, FLOAT, texels)
        for parameter, value in LINEAR_AND_CLAMPED.items():
            self.call("TexParameteri", TEXTURE_2D, parameter, value)
        self.call("BindImageTexture", 0, texture, 0, 0, 0, READ_WRITE, RGBA32F)
        self.call("DispatchCompute", GROUPS, 1, 1)
        self.call("Finish")
        result = ctypes.create_string_buffer(len(data))
        self.call("GetBufferSubData", STORAGE_BUFFER, ctypes.c_ssize_t(0), size, result)
        return result.raw


def main() -> None:
    folder = Path(sys.argv[1])
    context = Context()
    data, texels = (folder / "data.bin").read_bytes(), (folder / "texture.bin").read_bytes()
    standard_error = os.dup(2)
    for shader in sorted(folder.glob("*.comp")):
        with tempfile.TemporaryFile("w+") as dump:
            os.dup2(dump.fileno(), 2)
            try:
                shader.with_suffix(".bin").write_bytes(context.run(shader, data, texels))
            finally:
                os.dup2(standard_error, 2)
            dump.seek(0)
            shader.with_suffix(".tgsi").write_text(re.findall(r"^COMP$.*?: END$", dump.read(), re.M | re.S)[-1])


if __name__ == "__main__":
    main()
