"""Calls that go straight to Python's C API when compiled, which saves a fifth of a statement's time."""

# mypy: disable-error-code="name-defined, no-any-return"
# ruff: noqa: F821

import operator
from typing import TypeVar
from weakref import ref

T = TypeVar("T")

# Compiled, these names are the C functions in native.pxd.
globals().update(new_ref=ref, follow_ref=operator.call, call_new=lambda x, kind: x.__new__(kind))


def weak(x: T) -> "ref[T]":
    return new_ref(x)


def referent(reference: "ref[T]") -> T | None:
    return follow_ref(reference)


def new_instance(base: type, kind: type[T]) -> T:
    """Make a `kind` as its `base` class would, whatever ``__new__`` it has itself."""
    return call_new(base, kind)
