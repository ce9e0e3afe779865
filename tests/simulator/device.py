"""A pretend GPU: host memory with guard bands, and a stream that builds its kernels with g++.

Launches wait in the stream until something reads memory, so that one g++ call builds many.
"""

import ctypes
import hashlib
import os
import re
import subprocess
import tempfile
import threading
from pathlib import Path

import numpy as np

from gpulinalg._codegen import HEADERS

HERE = Path(__file__).parent
MEMORY = 1 << 31
SHARED_BYTES = 99 << 10  # the least that a supported GPU gives a block
GUARD = 256
POISON = 0x7B
COOPERATING = (
    "banded::Wide<",
    "bisection.cuh",
    "pivoted_qr.cuh",
    "general.cuh",
    "reduce.cuh",
    "scan.cuh",
    "sort.cuh",
    "Bins<",
    "ThreadGroup<",
    "merge_block",
    "__sync",
)
# The alignment check traps on a vector access that a GPU would refuse.
FLAGS = [
    "-std=c++17",
    "-shared",
    "-fPIC",
    "-pipe",
    "-w",
    "-ffp-contract=off",
    "-fcf-protection=none",
]
KERNEL_FLAGS = [
    "-O0",
    "-fsanitize=alignment",
    "-fsanitize-undefined-trap-on-error",
    "-fvisibility=hidden",
    # These halve the time of a build. The C library is in the process already.
    "-fno-exceptions",
    "-fno-asynchronous-unwind-tables",
    "-fno-threadsafe-statics",
    "-nostdlib",
]


def wrapper(name, function):
    return (
        f'extern "C" [[gnu::visibility("default")]] void {name}(const char* p, unsigned long n) '
        f"{{ Arguments{{p, n}}.call({function}); }}"
    )


def most_threads(source):
    bound = re.search(r"__launch_bounds__\((\d+)", source)
    return int(bound[1]) if bound else 1024


class Device:
    def __init__(self, cache):
        sources = [
            *sorted(HEADERS.glob("*.cuh")),
            *sorted(HERE.glob("*.h")),
            HERE / "scheduler.cpp",
        ]
        self.folder = Path(cache, hashlib.sha1(b"".join(map(Path.read_bytes, sources))).hexdigest())
        self.folder.mkdir(parents=True, exist_ok=True)
        self.lock = threading.RLock()
        self.stream = []
        self.entries = {}
        self.blocks = {}
        self.memory, self.held = MEMORY, 0
        self.pinned = {}
        #: Each stream that was made to wait, and the stream that it waited for.
        self.waits = []
        self.launches = 0
        if not (self.folder / "scheduler.so").exists():
            self._build((HERE / "scheduler.cpp").read_text(), ["-O1"], ["scheduler"])
        self.scheduler = ctypes.CDLL(self.folder / "scheduler.so", ctypes.RTLD_GLOBAL)
        self.scheduler.launch.restype = ctypes.c_bool
        self.shared = np.ctypeslib.as_array(
            (ctypes.c_uint8 * (1 << 18)).in_dll(self.scheduler, "shared_memory")
        )

    def _build(self, text, flags, names):
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            library = Path(scratch, "built.so")
            command = [
                "g++",
                *FLAGS,
                *flags,
                f"-I{HEADERS}",
                f"-I{HERE}",
                "-xc++",
                "-",
                "-lgcc",
                "-o",
                library,
            ]
            result = subprocess.run(command, input=text, text=True, capture_output=True)
            assert result.returncode == 0, result.stderr[:3000]
            for name in names:
                os.link(library, Path(scratch, name))
                Path(scratch, name).replace(self.folder / f"{name}.so")

    def _load(self, sources):
        names = {source: "k" + hashlib.sha1(source.encode()).hexdigest() for source in sources}
        new = {s: name for s, name in names.items() if not (self.folder / f"{name}.so").exists()}
        if new:
            includes = {line for source in new for line in re.findall("#include .*", source)}
            text = ['#pragma GCC visibility push(default)\n#include "cuda_on_host.h"']
            text += ["#pragma GCC visibility pop", *sorted(includes)]
            for source, name in new.items():
                body = source.replace('extern "C" ', "")
                text += [f"namespace in_{name} {{\n{body}}}", wrapper(name, f"in_{name}::kernel")]
            self._build("\n".join(text), KERNEL_FLAGS, new.values())
        for source, name in names.items():
            self.entries[source] = ctypes.CDLL(self.folder / f"{name}.so")[name]

    def load_file(self, source, function):
        """Build a user's kernel or a general one, which is a file to itself, and return its key."""
        key = f"{source}// {function}"
        name = "u" + hashlib.sha1(key.encode()).hexdigest()
        if not (self.folder / f"{name}.so").exists():
            dynamic = r"extern __shared__ ([\w ]+) (\w+)\[\]"
            body = re.sub(dynamic, r"\1* \2 = (\1*)shared_memory", source)
            body = body.replace("#include <math.h>", "")  # it is empty for NVRTC too
            text = (
                '#pragma GCC visibility push(default)\n#include "user_on_host.h"\n'
                f"#pragma GCC visibility pop\n{body}\n{wrapper(name, function)}"
            )
            self._build(text, KERNEL_FLAGS + ["-O1"] * ("general.cuh" in source), [name])
        self.entries[key] = ctypes.CDLL(self.folder / f"{name}.so")[name]
        return key

    def enqueue(self, work, source=None):
        with self.lock:
            self.stream.append((work, source))
            if len(self.stream) > 4000:
                self.finish()

    def finish(self):
        with self.lock:
            stream, self.stream = self.stream, []
            self._load({source for _, source in stream if source and source not in self.entries})
            for work, _ in stream:
                work()

    def launch(self, source, grid, block, buffer, shared):
        assert 0 < grid[0] < 2**31 and 0 < grid[1] < 2**16 and len(buffer) <= 4096
        assert 0 < np.prod(block) <= most_threads(source)
        shape = (ctypes.c_uint * 6)(*(*grid, 1)[:3], *(*block, 1, 1)[:3])
        assert shared <= SHARED_BYTES
        cooperates = any(header in source for header in COOPERATING)

        def work():
            self.launches += 1
            size, backwards = ctypes.c_ulong(len(buffer)), self.launches % 2
            entry = self.entries[source]
            if shared:
                self.shared[:] = POISON
            ended = self.scheduler.launch(entry, buffer, size, shape, cooperates, backwards)
            assert ended, "some threads wait at a barrier that others never reach"
            assert not shared or (self.shared[shared:] == POISON).all(), "shared memory overran"

        self.enqueue(work, source)

    def allocate(self, size):
        """Return an address, or None if the device is full."""
        if size + self.held > self.memory:
            return None
        memory = np.full(size + 3 * GUARD, POISON, np.uint8)
        start = GUARD + -memory.ctypes.data % GUARD
        self.blocks[memory.ctypes.data + start] = (memory, start, size)
        self.held += size
        return memory.ctypes.data + start

    def free(self, address):
        block = self.blocks.pop(address)
        self.held -= block[2]
        self.enqueue(lambda: self._check_guards(*block))

    def check_all_guards(self):
        self.finish()
        for block in list(self.blocks.values()):
            self._check_guards(*block)

    @staticmethod
    def _check_guards(memory, start, size):
        guards = memory[:start].tobytes() + memory[start + size :].tobytes()
        assert guards.count(POISON) == len(guards), "a kernel wrote outside its array"

    def copy(self, to, source, size):
        self.finish()
        ctypes.memmove(to, source, size)
