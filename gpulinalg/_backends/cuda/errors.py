"""The driver's errors, and the two states in which this process can use the GPU no more."""

from __future__ import annotations

from typing import Any

from cuda.bindings import driver

# After one of these, the driver returns it from every call until the process ends.
_FATAL = {
    "CUDA_ERROR_ILLEGAL_ADDRESS": "a kernel used an address outside its memory",
    "CUDA_ERROR_MISALIGNED_ADDRESS": "a kernel used a misaligned address",
    "CUDA_ERROR_INVALID_ADDRESS_SPACE": "a kernel used an address of the wrong kind of memory",
    "CUDA_ERROR_ILLEGAL_INSTRUCTION": "a kernel met an illegal instruction",
    "CUDA_ERROR_INVALID_PC": "a kernel jumped outside its code",
    "CUDA_ERROR_HARDWARE_STACK_ERROR": "a kernel overran or corrupted its stack",
    "CUDA_ERROR_ASSERT": "an assert failed in a kernel",
    "CUDA_ERROR_LAUNCH_FAILED": "a kernel trapped or faulted",
    "CUDA_ERROR_LAUNCH_TIMEOUT": "a kernel ran past the driver's time limit",
    "CUDA_ERROR_ECC_UNCORRECTABLE": "the device's memory failed",
    "CUDA_ERROR_CONTAINED": "the device met a hardware error or a bad access to a peer",
    "CUDA_ERROR_TENSOR_MEMORY_LEAK": "a kernel ended without freeing its tensor memory",
    "CUDA_ERROR_EXTERNAL_DEVICE": "a device that CUDA was waiting for failed",
    "CUDA_ERROR_MPS_CLIENT_TERMINATED": "the MPS server ended this client",
}
SPAWN = 'Start processes with multiprocessing.get_context("spawn")'


class _Health:
    #: Why every call is refused, once that is so.
    refusal: str | None = None
    last_user_kernel: str | None = None


health = _Health()


def check(result: tuple[Any, ...]) -> Any:
    """Return the value of a cuda-bindings call, or raise its error."""
    if result[0]:
        name = result[0].name
        if name in _FATAL and not health.refusal:
            suspect = health.last_user_kernel
            health.refusal = (
                f"the CUDA context is lost, because {_FATAL[name]} ({name}). "
                + (f"The last user's kernel launched was {suspect!r}. " if suspect else "")
                + "Its arrays are gone, and only a new process can use the GPU."
            )
        raise RuntimeError(health.refusal or f"the CUDA driver reported {name}")
    return result[1] if len(result) > 1 else None


def check_alive() -> None:
    """Raise the cause if the context is lost, which PyCUDA and the vendor libraries do not name."""
    check(driver.cuCtxSynchronize())
