"""Settings that concern the whole process. Importing the library changes none of them."""

import ctypes
import gc
import platform


def tune() -> None:
    """For a program that owns its process: manage memory for speed, hide transformers' bars."""
    import transformers

    transformers.logging.disable_progress_bar()
    gc.set_threshold(100_000, 50, 100)  # a treebank is many small lists, and none is garbage
    # glibc hands each large tensor back to the kernel, and every layer then faults it in again.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(-3, 32 << 20)  # M_MMAP_THRESHOLD
        mallopt(-1, 2000 << 20)  # M_TRIM_THRESHOLD
