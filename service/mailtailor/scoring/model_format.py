"""A model as it is stored: named arrays in an npz file. Released formats must stay readable.

Format 1 is one linear model. Format 2 has a `kind`: "linear"; "adapted", which needs its base
model; or "base", which only says that the base model serves.
"""

import io
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.planes import from_planes, to_planes
from mailtailor.scoring.linear import Linear
from mailtailor.scoring.model import AdaptedModel, LinearModel, Model, Thresholds

FORMAT = 2
MANTISSA_BITS = 4  # errors of 3% in single weights cancel out over a message's words

_NUMBERS = ("intercept", "unknown_scale", "padding")

Arrays = Mapping[str, Any]


def rounded(values: NDArray[Any]) -> NDArray[np.float32]:
    """With so few bits that they compress to about a byte each."""
    mantissas, exponents = np.frexp(values)
    steps = 2 << MANTISSA_BITS
    return np.asarray(np.ldexp(np.rint(mantissas * steps) / steps, exponents), np.float32)


def base_to_bytes(model: LinearModel) -> bytes:
    return to_bytes(replace(model, is_base=False))


def to_bytes(model: Model) -> bytes:
    """A user's model."""
    arrays: dict[str, Any] = asdict(model.thresholds)
    if isinstance(model, AdaptedModel):
        arrays |= {"kind": "adapted", "leak": model.leak, "unsure_width": model.unsure_width}
        arrays |= _packed("personal_", model.personal) | _packed("correction_", model.correction)
    elif model.is_base:
        arrays = {"kind": "base"}
    else:
        arrays |= {"kind": "linear", **_packed("", model.linear)}
    file = io.BytesIO()
    np.savez_compressed(file, format=FORMAT, **arrays)
    return file.getvalue()


def base_from_bytes(blob: bytes) -> LinearModel:
    return replace(_linear_model(_read(blob)), is_base=True)


def from_bytes(blob: bytes, base: Callable[[], LinearModel]) -> Model:
    """A user's model. `base` is called only if it needs its base model."""
    arrays = _read(blob)
    match arrays.get("kind"):
        case "base":
            return base()
        case "adapted":
            parts = _unpacked("personal_", arrays), _unpacked("correction_", arrays), base().linear
            numbers = float(arrays["leak"]), float(arrays["unsure_width"])
            return AdaptedModel(*parts, *numbers, _thresholds(arrays))
        case _:
            return _linear_model(arrays)


def is_outdated(model: Model) -> bool:
    """Whether this is an adaptive model of format 1, which takes unfamiliar mail for spam."""
    return isinstance(model, LinearModel) and model.linear.shrinks_unknown and not model.is_base


def check(model: Model) -> None:
    """Raise ValueError unless this can score. For a model that comes from outside."""
    if isinstance(model, AdaptedModel):
        parts, numbers = [model.personal, model.correction], [model.leak, model.unsure_width]
    else:
        parts, numbers = [model.linear], []
    losses, margins = model.thresholds.ham_losses, model.thresholds.ham_margins
    numbers += [model.thresholds.ham_below, *(getattr(p, n) for p in parts for n in _NUMBERS)]
    if not (
        all(
            p.features.shape == p.weights.shape == p.scales.shape == (p.scales.size,) for p in parts
        )
        and all((np.diff(p.features) > 0).all() and p.padding >= 0 for p in parts)
        and all(np.isfinite(p.weights).all() and np.isfinite(p.scales).all() for p in parts)
        and losses.shape == margins.shape == (max(losses.size, 1),)
        and np.isfinite([*numbers, *losses, *margins]).all()
        and (losses > 0).all()
    ):
        raise ValueError("the model's arrays don't fit together")


def _read(blob: bytes) -> Arrays:
    with np.load(io.BytesIO(blob), allow_pickle=False) as stored:
        if stored["format"] not in (1, FORMAT):
            raise ValueError(f"model format {stored['format']} needs a newer mailtailor")
        return {name: stored[name][()] for name in stored}


def _linear_model(arrays: Arrays) -> LinearModel:
    if arrays["format"] == FORMAT:
        return LinearModel(_unpacked("", arrays), _thresholds(arrays))
    linear = Linear(
        np.cumsum(arrays["features"]),
        arrays["weights"],
        arrays["scales"],
        float(arrays["intercept"]),
        float(arrays["unknown_scale"]),
        shrinks_unknown=bool(arrays["wary"]),
    )
    return LinearModel(linear, _thresholds(arrays))


def _thresholds(arrays: Arrays) -> Thresholds:
    return Thresholds(float(arrays["ham_below"]), arrays["ham_losses"], arrays["ham_margins"])


def _packed(prefix: str, linear: Linear) -> dict[str, Any]:
    return {
        f"{prefix}gaps": to_planes(np.diff(linear.features, prepend=0).astype("<i8")),
        f"{prefix}weights": to_planes(linear.weights.astype("<f4")),
        f"{prefix}scales": to_planes(linear.scales.astype("<f4")),
        f"{prefix}numbers": [getattr(linear, name) for name in _NUMBERS],
    }


def _unpacked(prefix: str, arrays: Arrays) -> Linear:
    intercept, unknown_scale, padding = map(float, arrays[f"{prefix}numbers"])
    return Linear(
        from_planes(arrays[f"{prefix}gaps"], "<i8").cumsum(),
        from_planes(arrays[f"{prefix}weights"], "<f4"),
        from_planes(arrays[f"{prefix}scales"], "<f4"),
        intercept,
        unknown_scale,
        padding,
    )
