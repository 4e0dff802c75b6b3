"""Linear models as bytes that are as few as compressed ones, and many times as quick to read.

On a large site most messages are for a user whose model is not in memory.

The bytes are `MAGIC`, a line of JSON, and the arrays that it lists. The models share one sorted
list of features, stored as the low three bytes of each and runs of equal high bytes. A model has a
bit for each feature on that list, and for each of its own one code, of a weight and a scale from
its two tables. That is short only if the values are rounded, so that there are few.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mailtailor.scoring.linear import NUMBERS, Linear

MAGIC = b"mailtailor model"

_LOW_BITS = 24
_ALIGNMENT = 8
_TYPES = {name: np.dtype(name) for name in ("|u1", "<u2", "<u4", "<u8", "<f4")}

Arrays = Mapping[str, NDArray[Any]]


def to_bytes(facts: Mapping[str, Any], parts: Mapping[str, Linear]) -> bytes:
    features = np.unique(np.concatenate([part.features for part in parts.values()]))
    highs, runs = np.unique(features >> _LOW_BITS, return_counts=True)
    arrays = {
        "lows": features.astype("<u2"),
        "middles": (features >> 16).astype("u1"),
        "highs": _narrow(highs),
        "runs": _narrow(runs),
    }
    for name, part in parts.items():
        weights, of_weight = np.unique(part.weights.astype("<f4"), return_inverse=True)
        scales, of_scale = np.unique(part.scales.astype("<f4"), return_inverse=True)
        arrays |= {
            f"{name}_listed": np.packbits(np.isin(features, part.features)),
            f"{name}_codes": _narrow(of_weight * len(scales) + of_scale),
            f"{name}_weights": weights,
            f"{name}_scales": scales,
        }
    widest_first = sorted(arrays.items(), key=lambda item: -item[1].itemsize)  # so all are aligned
    head = {
        "facts": facts,
        "parts": {name: [getattr(part, n) for n in NUMBERS] for name, part in parts.items()},
        "arrays": [(name, array.dtype.str, array.size) for name, array in widest_first],
    }
    line = MAGIC + json.dumps(head).encode()
    line += b" " * (-(len(line) + 1) % _ALIGNMENT) + b"\n"
    return b"".join([line, *(array.tobytes() for _, array in widest_first)])


def from_bytes(blob: bytes) -> tuple[dict[str, Any], dict[str, Linear]]:
    offset = blob.index(b"\n") + 1
    head, arrays = json.loads(blob[len(MAGIC) : offset]), {}
    for name, kind, size in head["arrays"]:
        arrays[name] = np.frombuffer(blob, _TYPES[kind], size, offset)
        offset += arrays[name].nbytes
    features = _features(arrays)
    parts = {n: _part(n, arrays, features, numbers) for n, numbers in dict(head["parts"]).items()}
    return head["facts"], parts


def _narrow(numbers: NDArray[np.integer]) -> NDArray[Any]:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)).newbyteorder("<"))


def _features(arrays: Arrays) -> NDArray[np.int64]:
    runs = arrays["runs"]
    if runs.sum(dtype=float) != len(arrays["lows"]):  # or a forged run could fill the memory
        raise ValueError("the runs don't add up")
    features: NDArray[np.int64] = (arrays["highs"].astype("<i8") << _LOW_BITS).repeat(runs)
    features.view("<u2")[::4] = arrays["lows"]
    features.view("u1")[2::8] = arrays["middles"]
    return features


def _part(name: str, arrays: Arrays, features: NDArray[np.int64], numbers: list[float]) -> Linear:
    codes, weights, scales = (arrays[f"{name}_{what}"] for what in ("codes", "weights", "scales"))
    intercept, unknown_scale, padding = map(float, numbers)
    of_weight = codes // (width := np.uint32(len(scales) or 1))
    return Linear(
        features.compress(np.unpackbits(arrays[f"{name}_listed"], count=len(features)).view(bool)),
        weights.take(of_weight),
        scales.take(codes - of_weight * width),
        intercept,
        unknown_scale,
        padding,
    )
