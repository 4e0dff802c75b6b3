"""A model as it is stored. Released formats must stay readable.

Format 1 is one linear model, as named arrays in an npz file. So is format 2, with a `kind`:
"linear", or "base", which only says that the base model serves. An adapted model needs its base
model, and is laid out as `compact` describes.
"""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mailtailor.features.planes import from_planes, to_planes
from mailtailor.scoring import compact
from mailtailor.scoring.linear import NUMBERS, Linear
from mailtailor.scoring.model import AdaptedModel, LinearModel, Model, Thresholds

FORMAT = 2
ADAPTED_NUMBERS = ("leak", "support", "unsure_width")
MANTISSA_BITS = 4  # errors of 3% in single weights cancel out over a message's words

Arrays = Mapping[str, Any]


def rounded(values: NDArray[Any]) -> NDArray[np.float32]:
    """With so few bits that a model has only some hundred different ones."""
    mantissas, exponents = np.frexp(values)
    steps = 2 << MANTISSA_BITS
    return np.asarray(np.ldexp(np.rint(mantissas * steps) / steps, exponents), np.float32)


def base_to_bytes(model: LinearModel) -> bytes:
    return to_bytes(replace(model, is_base=False))


def to_bytes(model: Model) -> bytes:
    """A user's model."""
    if isinstance(model, AdaptedModel):
        facts = {name: np.asarray(value).tolist() for name, value in vars(model.thresholds).items()}
        facts |= {"format": FORMAT} | {name: getattr(model, name) for name in ADAPTED_NUMBERS}
        return compact.to_bytes(facts, {"personal": model.personal, "correction": model.correction})
    arrays: dict[str, Any] = {"kind": "base"}
    if not model.is_base:
        arrays = {"kind": "linear", **vars(model.thresholds), **_packed(model.linear)}
    file = io.BytesIO()
    np.savez_compressed(file, format=FORMAT, **arrays)
    return file.getvalue()


def base_from_bytes(blob: bytes) -> LinearModel:
    return replace(_linear_model(_read(blob)), is_base=True)


def from_bytes(blob: bytes, base: Callable[[], LinearModel]) -> Model:
    """A user's model. `base` is called only if it needs its base model."""
    if blob.startswith(compact.MAGIC):
        try:
            return _adapted_model(*compact.from_bytes(blob), base().linear)
        except (OverflowError, RecursionError) as error:  # JSON has no limits
            raise ValueError("the model is damaged") from error
    arrays = _read(blob)
    return base() if arrays.get("kind") == "base" else _linear_model(arrays)


def is_outdated(model: Model) -> bool:
    """Whether this is an adaptive model of format 1, which takes unfamiliar mail for spam."""
    return isinstance(model, LinearModel) and model.linear.shrinks_unknown and not model.is_base


def check(model: Model) -> None:
    """Raise ValueError unless this can score. For a model that comes from outside."""
    if isinstance(model, AdaptedModel):
        parts = [model.personal, model.correction]
        numbers = [getattr(model, name) for name in ADAPTED_NUMBERS]
    else:
        parts, numbers = [model.linear], []
    losses, margins = model.thresholds.ham_losses, model.thresholds.ham_margins
    numbers += [model.thresholds.ham_below, *(getattr(p, n) for p in parts for n in NUMBERS)]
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
        _require_known(stored["format"])
        return {name: stored[name][()] for name in stored}


def _require_known(number: int) -> None:
    if number not in (1, FORMAT):
        raise ValueError(f"model format {number} needs a newer mailtailor")


def _adapted_model(facts: Arrays, parts: Mapping[str, Linear], base: Linear) -> AdaptedModel:
    _require_known(facts["format"])
    leak, support, unsure_width = (float(facts[name]) for name in ADAPTED_NUMBERS)
    opinions = parts["personal"], parts["correction"], base
    return AdaptedModel(*opinions, leak, support, unsure_width, _thresholds(facts))


def _linear_model(arrays: Arrays) -> LinearModel:
    if arrays["format"] == FORMAT:
        return LinearModel(_unpacked(arrays), _thresholds(arrays))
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
    losses, margins = (np.array(arrays[name], float) for name in ("ham_losses", "ham_margins"))
    return Thresholds(float(arrays["ham_below"]), losses, margins)


def _packed(linear: Linear) -> dict[str, Any]:
    return {
        "gaps": to_planes(np.diff(linear.features, prepend=0).astype("<i8")),
        "weights": to_planes(linear.weights.astype("<f4")),
        "scales": to_planes(linear.scales.astype("<f4")),
        "numbers": [getattr(linear, name) for name in NUMBERS],
    }


def _unpacked(arrays: Arrays) -> Linear:
    intercept, unknown_scale, padding = map(float, arrays["numbers"])
    return Linear(
        from_planes(arrays["gaps"], "<i8").cumsum(),
        from_planes(arrays["weights"], "<f4"),
        from_planes(arrays["scales"], "<f4"),
        intercept,
        unknown_scale,
        padding,
    )
