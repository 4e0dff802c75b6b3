"""Fields that several pages take."""

from typing import Annotated

from fastapi import Form, Query
from pydantic import Field

MessageId = Annotated[str, Field(pattern=r"^[!-~]+$")]
Search = Annotated[str, Query(max_length=200)]
Sender = Annotated[str, Form(max_length=1000)]
