"""What the machine can do, and the precision to compute in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import keras

from geoglot.errors import GeoglotError

_POLICIES = {"float32": "float32", "bfloat16": "mixed_bfloat16"}


def on_tensorflow_cpu() -> bool:
    return keras.backend.backend() == "tensorflow" and not _gpus()


def fastest_precision() -> str:
    """`bfloat16` where it is native. Elsewhere it is emulated, which is slower than `float32`."""
    import tensorflow as tf

    if gpus := _gpus():
        details = map(tf.config.experimental.get_device_details, gpus)
        native = all(gpu.get("compute_capability", (0, 0)) >= (8, 0) for gpu in details)
    else:
        native = _cpu_has_bfloat16()
    return "bfloat16" if native else "float32"


@contextmanager
def computing_in(precision: str) -> Iterator[None]:
    """Layers made in this context compute in `precision`, or the fastest one for `auto`.

    Their weights are float32 in every case.
    """
    if precision == "auto":
        precision = fastest_precision()
    if precision not in _POLICIES:
        raise GeoglotError(f"no precision {precision!r}; choose auto, float32 or bfloat16")
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(_POLICIES[precision])
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)


def _gpus() -> list[object]:
    import tensorflow as tf

    return tf.config.get_visible_devices("GPU")


def _cpu_has_bfloat16() -> bool:
    flags = Path("/proc/cpuinfo")
    return flags.exists() and "avx512_bf16" in flags.read_text()
