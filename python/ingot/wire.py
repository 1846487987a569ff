"""Streams of batches as MessagePack documents. docs/python.md describes them."""

import importlib
import os
import sys
from collections.abc import Iterable, Iterator
from typing import IO, Any

Map = dict[str, Any]

# The key or column that ties a row to the record that it came from.
ORIGIN = "_ingot_origin"
NARROW_PRECISION = 18
READ_BYTES = 1 << 20
DEBIAN_PACKAGES = {"msgpack", "openpyxl"}


class Error(Exception):
    """Wrong data, or a missing package."""


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        apt = f"`apt install python3-{package}` or " if package in DEBIAN_PACKAGES else ""
        raise Error(
            f"{sys.executable} cannot import {package} ({error}). "
            f"Install it with {apt}`pip install {package}`"
        ) from None


def decimal_digits(kind: str) -> tuple[int, int] | None:
    """The precision and scale, if the type is a decimal."""
    if not kind.startswith("decimal("):
        return None
    precision, scale = kind[len("decimal(") : -1].split(",")
    return int(precision), int(scale)


def declared_columns() -> dict[str, str]:
    """The names and types that the pipeline expects this program to write."""
    lines = os.environ.get("INGOT_COLUMNS", "").split("\n")
    return {name: kind for kind, _, name in (line.partition(" ") for line in lines if line)}


def read_documents(stream: IO[bytes] | None = None) -> Iterator[Map]:
    stream = stream or open(0, "rb", buffering=0, closefd=False)
    unpacker = require("msgpack").Unpacker(max_buffer_size=0)
    fed = used = 0
    while piece := stream.read(READ_BYTES):
        unpacker.feed(piece)
        fed += len(piece)
        for document in unpacker:
            used = unpacker.tell()
            yield document
    if used != fed:
        raise Error("the input ends in the middle of a batch")


def write_documents(documents: Iterable[Map]) -> None:
    """Takes over standard output: whatever else is printed goes to standard error."""
    packer = require("msgpack").Packer(autoreset=False)
    with open(os.dup(1), "wb") as stream:
        os.dup2(2, 1)
        for document in documents:
            packer.pack(document)
            with packer.getbuffer() as packed:
                stream.write(packed)
            packer.reset()
