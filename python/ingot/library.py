"""libingot through ctypes: the part of <ingot/host.h> that the module uses."""

import ctypes
import os
from ctypes import c_bool, c_char_p, c_size_t, c_void_p
from datetime import date
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from .wire import Error

Texts = ctypes.POINTER(c_char_p)
SPELT = (str, int, date, PurePath)  # ctypes would take an int for an address

VALUE_MAP = ctypes.c_int(5)  # INGOT_VALUE_MAP


class Options(ctypes.Structure):
    """The front of a struct of options: libingot takes the fields past its `size` as zero."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)


class HostOptions(Options):
    _fields_ = [(name, c_size_t) for name in ("size", "threads", "batch_rows", "memory")]


class Cluster(ctypes.Structure):
    _fields_ = [("socket", ctypes.c_int), ("partitions", c_size_t)]


class RunOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        *((name, Texts) for name in ("select", "rebuild", "accept", "replace", "add", "skip")),
        *((name, c_bool) for name in ("force", "defer_checks", "take_over")),
        *((name, c_bool) for name in ("rehearsal", "death_watch")),
        ("now", ctypes.c_int64),
        *((name, c_void_p) for name in ("report", "progress", "context", "taps")),
        ("try_stages", c_bool),
        ("meter", c_void_p),
        ("exclude", Texts),
        *((name, c_bool) for name in ("dry_run", "prune", "publish")),
        ("cluster", ctypes.POINTER(Cluster)),
    ]


class ArrowOptions(Options):
    _fields_ = [
        ("size", c_size_t),
        ("pipeline", c_void_p),
        ("allow_ingested", c_bool),
        ("give_up", c_void_p),
        ("context", c_void_p),
        ("allow_files", c_bool),
        ("viewer", c_void_p),
    ]


class Viewer(ctypes.Structure):
    _fields_ = [
        ("role", c_char_p),
        ("attributes", c_void_p),
        ("today", c_void_p),
        ("exports", c_bool),
    ]


class Stream(ctypes.Structure):
    _fields_ = [
        ("callbacks", c_void_p * 3),
        ("release", ctypes.CFUNCTYPE(None, c_void_p)),
        ("private_data", c_void_p),
    ]


@cache
def load(name: str, loader: type[ctypes.CDLL] = ctypes.CDLL) -> ctypes.CDLL:
    """The libraries are in the folder that holds ingot/python/ingot, or the system knows them."""
    file = f"{name}.so.0"
    beside = (
        Path(os.path.normpath(Path(path, "../../../..", file)))
        for path in (os.path.abspath(__file__), os.path.realpath(__file__))
    )
    try:
        return loader(next((str(path) for path in beside if path.exists()), file))
    except OSError as error:
        raise Error(
            f"cannot load Ingot's library: {error}. "
            "Import the module from PREFIX/lib/ingot/python, or add PREFIX/lib to LD_LIBRARY_PATH"
        ) from None


def glue() -> ctypes.CDLL:
    """python/glue.c, which is called with the interpreter's lock held."""
    return load("libingot-python", ctypes.PyDLL)


def call(name: str, *arguments: Any) -> c_void_p:
    """Calls ingot_NAME, whose arguments are all pointers, as is any result."""
    function = load("libingot")[f"ingot_{name}"]
    function.restype = c_void_p
    return c_void_p(function(*(text(x) if isinstance(x, SPELT) else x for x in arguments)))


def text(given: object) -> bytes:
    given = str(given)
    if "\0" in given:
        raise Error("Ingot takes no text with a zero byte in it")
    return given.encode(errors="surrogateescape")


def texts(given: list[str]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * (len(given) + 1))(*map(text, given))


def read(pointer: c_void_p) -> str | None:
    return ctypes.string_at(pointer).decode(errors="surrogateescape") if pointer else None


def read_owned(pointer: c_void_p) -> str | None:
    try:
        return read(pointer)
    finally:
        ctypes.CDLL(None).free(pointer)


def failure(error: c_void_p) -> str | None:
    """The text of an IngotError, which is consumed."""
    try:
        return read(call("error_text", error)) if error else None
    finally:
        call("error_free", error)


def check(name: str, *arguments: Any) -> None:
    if message := failure(call(name, *arguments)):
        raise Error(message)


def make(name: str, *arguments: Any) -> c_void_p:
    """What ingot_NAME sets its last argument to."""
    made = c_void_p()
    check(name, *arguments, ctypes.byref(made))
    return made
