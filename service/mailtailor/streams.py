"""Open files among the arguments of a call to another process. They travel beside the JSON."""

from typing import IO, Annotated, Any

from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo


def _number_of(stream: IO[bytes], info: SerializationInfo[Any]) -> int:
    info.context.append(stream)
    return len(info.context) - 1


def _with_number(number: int, info: ValidationInfo[Any]) -> IO[bytes]:
    stream: IO[bytes] = info.context[number]
    return stream


Stream = Annotated[IO[bytes], PlainValidator(_with_number), PlainSerializer(_number_of)]
