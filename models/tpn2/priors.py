"""Ways to estimate the share of positives among the unlabelled rows."""

from typing import TypeAlias

Prior: TypeAlias = float
