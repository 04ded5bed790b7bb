"""Runs ../saxpy.comp on NumPy arrays, in place, through ctypes.

    python3 embed.py [PREFIX/lib/liblanewise.so.0]
"""

import ctypes
import sys
from pathlib import Path
from typing import Any

import numpy as np

library = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "liblanewise.so.0")
library.lanewise_error_text.restype = ctypes.c_char_p


def call(name: str, *arguments: object) -> None:
    function = getattr(library, f"lanewise_{name}")
    function.restype = ctypes.c_void_p
    if error := ctypes.c_void_p(function(*arguments)):
        text = library.lanewise_error_text(error).decode()
        library.lanewise_error_free(error)
        raise RuntimeError(text)


def create(name: str, *arguments: object) -> ctypes.c_void_p:
    made = ctypes.c_void_p()
    call(name, *arguments, ctypes.byref(made))
    return made


def bind(kernel: ctypes.c_void_p, name: str, array: "np.ndarray[Any, Any]") -> None:
    if not array.flags.c_contiguous:
        raise ValueError(f"the array for {name} has gaps, or is not in C's order")
    function = "bind" if array.flags.writeable else "bind_const"
    call(function, kernel, name.encode(), ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes))


x = np.arange(1000, dtype=np.float32)
y = np.ones(1000, dtype=np.float32)

module = create("compile_file", bytes(Path(__file__).resolve().parents[1] / "saxpy.comp"), None)
device = create("device_open", b"cpu", 0, 0)
kernel = create("kernel_create", device, module, None, None)
bind(kernel, "x", x)
bind(kernel, "y", y)
call("set_floats", kernel, b"a", ctypes.byref(ctypes.c_double(2.5)), ctypes.c_size_t(1))
call("dispatch", kernel, (y.size + 255) // 256, 1, 1, None)
print(y[0], y[1], y[-1])

library.lanewise_kernel_free(kernel)
library.lanewise_device_free(device)
library.lanewise_module_free(module)
