"""A use case's call and its outcome, on their way between processes.

They go as JSON, by the function's annotations, so that nothing is unpickled.
"""

import inspect
import io
import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from pkgutil import resolve_name
from tempfile import SpooledTemporaryFile
from types import GenericAlias
from typing import IO, Any, NamedTuple, get_type_hints

from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_json

from mailtailor import errors, logs, metrics
from mailtailor.service import Service
from mailtailor.streams import Stream

COPIED_BYTES = 2**20  # a spooled file up to this size is in memory, and has no descriptor

_CONFIG = ConfigDict(ser_json_inf_nan="constants")


class Call(NamedTuple):
    """Of a module's function, whose first parameter is the service."""

    function: Callable[..., Any]
    arguments: Sequence[Any]
    named: Mapping[str, Any]

    def run(self, service: Service) -> Any:
        return self.function(service, *self.arguments, **self.named)


def send_call(connection: Connection, call: Call) -> None:
    bound = inspect.signature(call.function).bind(None, *call.arguments, **call.named)
    bound.apply_defaults()
    streams: list[IO[bytes]] = []
    values = tuple(bound.arguments.values())[1:]
    arguments = _adapters(call.function).arguments.dump_json(values, context=streams)
    copies = [_copy_of(stream) for stream in streams]
    name = f"{call.function.__module__}:{call.function.__qualname__}"
    are_copied = [copy is not None for copy in copies]
    connection.send_bytes(to_json([name, logs.request_id.get(), logs.actor.get(), are_copied]))
    connection.send_bytes(arguments)
    for stream, copy in zip(streams, copies, strict=True):
        if copy is None:
            stream.flush()
            send_handle(connection, stream.fileno(), None)
        else:
            connection.send_bytes(copy)


def receive_call(connection: Connection, files: ExitStack) -> Call:
    name, request_id, actor, are_copied = json.loads(connection.recv_bytes())
    logs.request_id.set(request_id)
    logs.actor.set(actor)
    function, arguments = resolve_name(name), connection.recv_bytes()
    streams = [
        io.BytesIO(connection.recv_bytes())
        if is_copied
        else files.enter_context(io.BufferedRandom(_SharedFile(recv_handle(connection), "r+")))
        for is_copied in are_copied
    ]
    values = _adapters(function).arguments.validate_json(arguments, context=streams)
    names = list(inspect.signature(function).parameters)[1:]
    return Call(function, (), dict(zip(names, values, strict=True)))


def outcome_of(call: Call, service: Service) -> tuple[bytes, bytes]:
    """A head, with what went wrong and what was counted, and the result."""
    head: dict[str, Any] = {}
    result = b""
    try:
        result, adapter = call.run(service), _adapters(call.function).result
        result = adapter.dump_json((result,)) if adapter else result
    except errors.Problem as problem:
        head["problem"] = type(problem).__name__, problem.detail, problem.facts
    except Exception as error:
        logs.crash("bulk.crashed")
        head["errno"] = getattr(error, "errno", None)
    return to_json(head | {"counted": metrics.take_counts()}), b"" if head else result


def result_of(call: Call, head: bytes, result: bytes) -> Any:
    """Or the failure, raised here."""
    told = json.loads(head)
    metrics.add_counts(told["counted"])
    if "problem" in told:
        kind, detail, facts = told["problem"]
        raise getattr(errors, kind)(detail, **facts)
    if "errno" in told:
        raise OSError(told["errno"], "see bulk.crashed")
    adapter = _adapters(call.function).result
    return adapter.validate_json(result)[0] if adapter else result


class _Adapters(NamedTuple):
    arguments: TypeAdapter[Any]
    result: TypeAdapter[Any] | None  # none for bytes, which go as they are


@cache
def _adapters(function: Callable[..., Any]) -> _Adapters:
    _, *hints, result = get_type_hints(function, include_extras=True).values()

    def of_tuple(*hints: Any) -> TypeAdapter[Any]:
        annotation: Any = GenericAlias(tuple, hints)
        return TypeAdapter(annotation, config=_CONFIG)

    arguments = of_tuple(*(Stream if hint == IO[bytes] else hint for hint in hints))
    return _Adapters(arguments, None if result is bytes else of_tuple(result))


def _copy_of(stream: IO[bytes]) -> bytes | None:
    if isinstance(stream, SpooledTemporaryFile) and stream.seek(0, io.SEEK_END) <= COPIED_BYTES:
        stream.seek(0)
        return bytes(stream.read())
    return None


class _SharedFile(io.FileIO):
    """With a position of its own. That of the descriptor is common to all who hold it."""

    _position = 0

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = 0, self._position, os.fstat(self.fileno()).st_size
        if origins[whence] + offset < 0:
            raise OSError("seek before the start of the file")
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._position += (size := os.preadv(self.fileno(), [buffer], self._position))
        return size

    def readall(self) -> bytes:
        return io.RawIOBase.readall(self)

    def read(self, size: int | None = -1) -> bytes:
        return io.RawIOBase.read(self, -1 if size is None else size) or b""

    def write(self, data: Any) -> int:
        self._position += (size := os.pwrite(self.fileno(), data, self._position))
        return size
