"""The two classes of mail."""

from typing import Literal

Label = Literal["spam", "ham"]
