"""Queries and runs in this process. Each has a host of its own, so threads may call at once."""

import ctypes
import json
import os
import signal
import weakref
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from ctypes import byref, c_void_p
from datetime import date
from typing import Any

from . import library
from .library import call, check, make
from .wire import Error, Map, require

Path = str | os.PathLike[str]
TABLE_COLUMNS = (
    "name, status, how, version int, read int, written int, quarantined int, superseded int, "
    "filtered int, started timestamp, ended timestamp"
)


class Result:
    """Rows that pyarrow, Polars, DuckDB or any other reader of Arrow streams can take, once."""

    def __init__(self, host: "Host | None" = None) -> None:
        self._host = host
        new_capsule = library.glue().ingot_python_capsule
        new_capsule.restype = ctypes.py_object
        self._stream = ctypes.POINTER(library.Stream)()
        self._capsule: object = new_capsule(byref(self._stream))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        # A reader that only wants the schema leaves the stream in the capsule, and asks again.
        if not self._stream.contents.release:
            raise Error("this result was read or closed: keep its rows, or run the query again")
        return self._capsule

    def close(self) -> None:
        """Cancels the query, also under a reader that has taken it over."""
        if self._host:
            call("host_cancel", self._host)
        if self._stream.contents.release:
            self._stream.contents.release(self._stream)

    def __enter__(self) -> "Result":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Run(Result):
    """What a run did: its `summary`, and as a result a row for each of its tables."""

    def __init__(self, summary: c_void_p) -> None:
        super().__init__()
        self.summary: Map = json.loads(library.read_owned(call("value_to_json", summary)) or "{}")
        batch = call("batch_from_values", TABLE_COLUMNS, call("value_get", summary, "tables"))
        call("batch_arrow", batch, self._stream)
        call("batch_unref", batch)


class RunError(Error):
    """A run that began and failed, with its summary."""

    summary: Map


class Host:
    """An IngotHost, which lasts until no thread has use for it."""

    def __init__(self, threads: int | None, memory: int | None) -> None:
        if threads is not None and not 1 <= threads <= 1024:
            raise Error(f"threads must be from 1 to 1024, not {threads}")
        if memory is not None and memory < 1024:
            raise Error(f"memory must be a number of bytes, at least 1024, not {memory}")
        self._as_parameter_ = call("host_new")
        weakref.finalize(self, call, "host_free", self._as_parameter_)
        options = library.HostOptions(threads=threads or 0, memory=memory or 0)
        check("host_configure", self, byref(options))


def lake_path(given: Path | None, of_pipeline: str | None = None) -> str:
    path = given or os.environ.get("INGOT_LAKE") or of_pipeline or "lake"
    return os.fspath(path)


def sql(
    statement: str,
    *,
    lake: Path | None = None,
    at: str | int | date | None = None,
    allow_ingested: bool = False,
    allow_files: bool = False,
    role: str | None = None,
    attributes: dict[str, str] | None = None,
    threads: int | None = None,
    memory: int | None = None,
) -> Result:
    """Starts one statement, and returns once it has its first rows. A correction is then done."""
    options = library.ArrowOptions(allow_ingested=allow_ingested, allow_files=allow_files)
    if attributes and role is None:
        raise Error("attributes go with a role")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        options.give_up = ctypes.cast(library.glue().ingot_python_interrupted, c_void_p)
    host = Host(threads, memory)
    result = Result(host)
    query = library.text(statement)
    viewer = library.Viewer(role=library.text(role))
    pairs = [(library.text(name), library.text(x)) for name, x in (attributes or {}).items()]
    path = lake_path(lake)
    if "://" not in path:
        path = os.path.abspath(path)  # the working folder may change while rows are read
    if at is not None:
        check("lake_require", path)
    opened = make("lake_open", host, path)
    if at is not None and (message := library.failure(call("lake_rewind", opened, at))):
        call("lake_close", opened)
        raise Error(message)
    given = viewer.attributes = call("value_new", library.VALUE_MAP)
    for pair in pairs:
        call("value_set_text", given, *pair)
    if role is not None:
        options.viewer = ctypes.addressof(viewer)
    try:
        check("query_arrow", opened, query, byref(options), result._stream)
    finally:
        call("value_free", given)
    return result


def names(given: str | Iterable[str]) -> Any:
    return library.texts([given] if isinstance(given, library.SPELT) else list(given))


def run(
    pipeline: Path,
    *,
    lake: Path | None = None,
    params: Mapping[str, object] | None = None,
    env: str | None = None,
    select: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    rebuild: str | Iterable[str] = (),
    accept: str | Iterable[str] = (),
    replace: str | Iterable[str] = (),
    add: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    force: bool = False,
    defer_checks: bool = False,
    take_over: bool = False,
    dry_run: bool = False,
    prune: bool = False,
    publish: bool = False,
    threads: int | None = None,
    memory: int | None = None,
    spark: Any = None,
    partitions: int | None = None,
) -> Run:
    """Runs a pipeline as `ingot run` does, whose flags these are; `params` is its --set.

    With a SparkSession in `spark`, large tables are spread over its executors.
    """
    options = library.RunOptions(
        select=names(select),
        exclude=names(exclude),
        rebuild=names(rebuild),
        accept=names(accept),
        replace=names(replace),
        add=names(add),
        skip=names(skip),
        force=force,
        defer_checks=defer_checks,
        take_over=take_over,
        dry_run=dry_run,
        prune=prune,
        publish=publish,
    )
    given = {name: value for name, value in (params or {}).items() if value is not None}
    settings = names(f"{name}={value}" for name, value in given.items())
    host = Host(threads, memory)
    scheduling: AbstractContextManager[int | None] = nullcontext()
    if spark is not None:
        from .cluster import Spark, serving

        scheduling = serving(Spark.of_session(spark))

    def work() -> Run:
        loaded = make("pipeline_load", host, os.fspath(pipeline), settings, env)
        summary = c_void_p()
        try:
            path = lake_path(lake, library.read(call("pipeline_lake", loaded)))
            check("pipeline_run", loaded, path, byref(options), byref(summary))
            return Run(summary)
        except Error as error:
            if not summary:
                raise
            failed = RunError(*error.args)
            failed.summary = Run(summary).summary
            raise failed from None
        finally:
            call("value_free", summary)
            call("pipeline_free", loaded)

    # On another thread, so that this one can take a signal, cancel the run and wait for its end.
    with scheduling as socket, ThreadPoolExecutor(1) as worker:
        if socket is not None:
            options.cluster = ctypes.pointer(library.Cluster(socket, partitions or 0))
        try:
            running = worker.submit(work)
            while not running.done():
                wait([running], 0.05)  # once Polars is imported, no signal ends a wait
        finally:
            call("host_cancel", host)
    return running.result()


def open_table(
    name: str,
    version: int | None = None,
    *,
    lake: Path | None = None,
    at: str | int | date | None = None,
) -> Any:
    """A version of a table as a pyarrow table."""
    pa = require("pyarrow")
    query = f"SELECT * FROM {library.read_owned(call('sql_table_name', name))}"
    query += "" if version is None else f" VERSION AS OF {version:d}"
    check("lake_require", lake_path(lake))
    try:
        return pa.table(sql(query, lake=lake, at=at))
    except OSError as error:
        raise Error(str(error)) from None
