"""Compiles each module that has a .pxd file beside it. With no C compiler, they run as they are."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

sources = sorted(path.with_suffix(".py") for path in Path("gpulinalg").rglob("*.pxd"))
flags = ["-O2", "-g0", "-fno-plt"] if os.name == "posix" else []
extensions = cythonize(
    [
        Extension(".".join(x.with_suffix("").parts), [str(x)], extra_compile_args=flags)
        for x in sources
    ],
    build_dir="build",
    compiler_directives={"language_level": 3, "annotation_typing": False, "auto_pickle": False},
)
for extension in extensions:
    extension.optional = True

setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
