"""What a method's `params` have in common."""

from pydantic import BaseModel, ConfigDict


class NoParams(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
