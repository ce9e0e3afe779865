"""Calls NVRTC. Run as a script, it compiles one request from its standard input.

It imports nothing that is slow to load, since a process is started for each kernel.
"""

import ctypes
import marshal
import os
import sys

# NVRTC has no C library. What device code uses of it is built in, or is in user.cuh.
EMPTY_HEADERS = [
    name.encode()
    for stem in "assert float limits math stddef stdint stdio stdlib string".split()
    for name in (f"{stem}.h", f"c{stem}")
] + [b"cuda.h", b"cuda_runtime.h", b"device_launch_parameters.h"]


def version(library: str) -> tuple[int, int]:
    major, minor = ctypes.c_int(), ctypes.c_int()
    ctypes.CDLL(library).nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    return major.value, minor.value


def architectures(library: str) -> list[int]:
    """Return the compute capabilities that it compiles for, as in 75 for 7.5."""
    nvrtc, count = ctypes.CDLL(library), ctypes.c_int()
    nvrtc.nvrtcGetNumSupportedArchs(ctypes.byref(count))
    numbers = (ctypes.c_int * count.value)()
    nvrtc.nvrtcGetSupportedArchs(numbers)
    return list(numbers)


def compile_source(
    library: str, source: bytes, entry: bytes, options: list[bytes]
) -> tuple[bytes, str]:
    """Return the cubin and the entry point's name in it, or no bytes and the compiler's message."""
    nvrtc, program = ctypes.CDLL(library), ctypes.c_void_p()
    nvrtc.nvrtcGetErrorString.restype = ctypes.c_char_p

    def check(status: int) -> None:
        if status:
            raise RuntimeError(f"NVRTC reported {nvrtc.nvrtcGetErrorString(status).decode()}")

    def strings(items: list[bytes]) -> object:
        return (ctypes.c_char_p * len(items))(*items)

    def output(name: str) -> bytes:
        size = ctypes.c_size_t()
        check(nvrtc[f"nvrtcGet{name}Size"](program, ctypes.byref(size)))
        buffer = ctypes.create_string_buffer(size.value)
        check(nvrtc[f"nvrtcGet{name}"](program, buffer))
        return buffer.raw

    count = len(EMPTY_HEADERS)
    headers = count, strings([b""] * count), strings(EMPTY_HEADERS)
    check(nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"generated", *headers))
    try:
        check(nvrtc.nvrtcAddNameExpression(program, entry))
        if status := nvrtc.nvrtcCompileProgram(program, len(options), strings(options)):
            log = output("ProgramLog").strip(b"\0\n") or nvrtc.nvrtcGetErrorString(status)
            return b"", log.decode(errors="replace")
        symbol = ctypes.c_char_p()
        check(nvrtc.nvrtcGetLoweredName(program, entry, ctypes.byref(symbol)))
        return output("CUBIN"), (symbol.value or b"").decode()
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))


def _load_builtins(library: str) -> None:
    """The wheels of NVRTC 13.0 do not look for this part of it in their own folder."""
    name = "libnvrtc-builtins.so.{}.{}".format(*version(library))
    if os.path.exists(path := os.path.join(os.path.dirname(library), name)):
        ctypes.CDLL(path)


if __name__ == "__main__":
    request = marshal.load(sys.stdin.buffer)
    _load_builtins(request[0])
    marshal.dump(compile_source(*request), sys.stdout.buffer)
