"""Schedulers, which have the tasks of `ingot run --cluster` and `ingot.run(spark=...)` done.

The run and its scheduler send frames over a socket: a length in 8 bytes, least first, and so many
bytes. A reply starts with K, or with E and is then the text of an error.

- The scheduler greets with a reply.
- The run sends a job as JSON, and the reply to one whose `count` is 0 is the number of slots.
- After any other come the common start of the tickets, and the rest of each. Each gets a reply.

A task may be done in any order, and more than once. Tickets hold secrets.
"""

import contextlib
import glob
import importlib.util
import json
import os
import re
import signal
import socket
import sys
import threading
import uuid
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from . import executor
from .shipping import Shipment, place_of
from .wire import Error

Job = dict[str, Any]
ATTEMPTS = 4
CONNECT = (
    "Spark Connect cannot start Ingot on the executors. "
    "Hint: use a classic session, or a master such as spark://HOST:7077 or yarn"
)


class Scheduler(Protocol):
    def slots(self) -> int: ...

    def run(self, job: Job, common: bytes, tickets: list[bytes]) -> list[bytes]: ...

    def cancel(self) -> None: ...


class Processes:
    """Tasks as processes of this machine."""

    def __init__(self, program: str) -> None:
        self.program = program

    def slots(self) -> int:
        return len(os.sched_getaffinity(0))

    def attempt(self, job: Job, ticket: bytes) -> bytes:
        variables = {"INGOT_PLUGIN_PATH": ":".join(job["folders"][:-1])}
        memory = max(job["memory"] // min(job["count"], self.slots()), min(job["memory"], 16 << 20))
        return executor.run_task(self.program, 1, memory, variables, ticket)

    def run(self, job: Job, common: bytes, tickets: list[bytes]) -> list[bytes]:
        def run_one(own: bytes) -> bytes:
            for _ in range(ATTEMPTS - 1):
                with contextlib.suppress(executor.TaskKilled):
                    return self.attempt(job, common + own)
            return self.attempt(job, common + own)

        with ThreadPoolExecutor(self.slots()) as threads:
            return list(threads.map(run_one, tickets))

    def cancel(self) -> None:
        os._exit(0)  # and the tasks end with it


def size_in_bytes(text: str) -> int:
    """As Spark reads an amount of memory."""
    number, unit = re.findall(r"(\d+)\s*([kmgt]|b|)", text.lower())[0]
    return int(number) << 10 * "bkmgt".index(unit or "m")


class Spark:
    """Tasks as those of Spark jobs. With a master, it starts Spark once a table needs it."""

    shipments: "weakref.WeakKeyDictionary[Any, Shipment]" = weakref.WeakKeyDictionary()
    shipping = threading.Lock()

    def __init__(self, context: Any, master: str = "", program: str | None = None) -> None:
        self.context = context
        self.master = master
        self.program = program
        self.tag = f"ingot-{uuid.uuid4().hex}"

    @classmethod
    def of_session(cls, session: Any) -> "Spark":
        if any(kind.__module__.startswith("pyspark.sql.connect") for kind in type(session).__mro__):
            raise Error(CONNECT)
        if not hasattr(session, "sparkContext"):
            raise Error("`spark` takes a SparkSession")
        return cls(session.sparkContext)

    @classmethod
    def of_master(cls, master: str, program: str) -> "Spark":
        if master.startswith("sc://"):
            raise Error(CONNECT)
        if not importlib.util.find_spec("pyspark"):
            raise Error(
                f"--cluster needs PySpark, which {sys.executable} does not have. "
                "Hint: install it, or set PYSPARK_PYTHON to a Python that has it"
            )
        return cls(None, master, program)

    def slots(self) -> int:
        if self.context is None:
            from pyspark import SparkContext  # type: ignore[import]

            self.context = SparkContext(self.master, "ingot")
            self.context.parallelize([0], 1).count()  # waits for the executors
        return int(self.context.defaultParallelism) // self.threads()

    def threads(self) -> int:
        return int(self.context.getConf().get("spark.task.cpus", "1"))

    def memory(self) -> int:
        """A task's part of an executor's."""
        get = self.context.getConf().get
        whole = get("spark.executor.pyspark.memory", get("spark.executor.memory", "1g"))
        tasks = int(get("spark.executor.cores", "1")) // self.threads()
        return size_in_bytes(whole) // max(tasks, 1)

    def ship(self, job: Job) -> list[str]:
        plugins = job["files"]
        for folder in job["folders"] if job["has_url"] else []:
            plugins += glob.glob(os.path.join(glob.escape(folder), "store_*.so"))
        with self.shipping:
            if self.context not in self.shipments:
                self.shipments[self.context] = Shipment()
            shipment = self.shipments[self.context]
            if archive := shipment.add(self.program, job["folders"], plugins):
                self.context.addFile(archive)
            return list(shipment.layers)

    def run(self, job: Job, common: bytes, tickets: list[bytes]) -> list[bytes]:
        from pyspark import cloudpickle

        cloudpickle.register_pickle_by_value(executor)
        folders = [place_of(folder) for folder in job["folders"][:-1]]
        given = (self.ship(job), folders, self.threads(), self.memory())
        run_shipped = executor.run_shipped
        self.context.setJobGroup(self.tag, f"ingot: {job['table']}", interruptOnCancel=True)
        tasks = self.context.parallelize(tickets, len(tickets))
        return list(tasks.map(lambda own: run_shipped(*given, common + own)).collect())

    def cancel(self) -> None:
        if self.context is not None:
            self.context.cancelJobGroup(self.tag)


def describe(failure: Exception) -> bytes:
    """Without the stacks of Java and Python."""
    lines = [line.strip() for line in str(failure).splitlines() if line.strip()]
    telling = [line for line in lines if re.match(r"(: |Caused by: )?[\w.]+: ", line)]
    reason = re.sub(r"^: [\w.]+: ", "", (telling or lines or [repr(failure)])[0])
    killed = re.search(r"a task was killed by signal \d+", str(failure))
    return f"Ethe cluster failed: {killed[0] if killed else reason}".encode(errors="replace")


def send(connection: socket.socket, *frames: bytes) -> None:
    with contextlib.suppress(OSError):  # the run was interrupted
        for frame in frames:
            connection.sendall(len(frame).to_bytes(8, "little") + frame)


def answer(connection: socket.socket, scheduler: Scheduler, job: Job, frames: list[bytes]) -> None:
    try:
        if frames:
            replies = scheduler.run(job, frames[0], frames[1:])
        else:
            replies = [b"K%d" % scheduler.slots()]
    except Exception as failure:
        replies = [describe(failure)] * max(job["count"], 1)
    send(connection, *replies)


def serve(connection: socket.socket, scheduler: Scheduler) -> None:
    """Until the run closes the socket, which ends a job that is under way."""
    send(connection, b"K")
    with connection.makefile("rb") as stream, ThreadPoolExecutor(1) as worker:

        def receive() -> bytes:
            length = int.from_bytes(stream.read(8), "little")
            frame = stream.read(length)
            if not length or len(frame) < length:
                raise EOFError
            return frame

        running = None
        with contextlib.suppress(EOFError, OSError):
            while True:
                job = json.loads(receive())
                frames = [receive() for _ in range(job["count"] and job["count"] + 1)]
                running = worker.submit(answer, connection, scheduler, job, frames)
        if running and not running.done():
            scheduler.cancel()


@contextlib.contextmanager
def serving(scheduler: Scheduler) -> Iterator[int]:
    """Gives the socket for a run in this process."""
    ours, theirs = socket.socketpair()
    with ours, ThreadPoolExecutor(1) as thread, theirs:
        thread.submit(serve, ours, scheduler)
        yield theirs.fileno()


def main(master: str, program: str) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # the run takes it, and closes the socket
    connection = socket.socket(fileno=os.dup(0))
    if master == "processes":
        serve(connection, Processes(program))
        return
    try:
        spark = Spark.of_master(master, program)
    except Error as refusal:
        send(connection, f"E{refusal}".encode())
        return
    serve(connection, spark)
    if spark.context is not None:
        spark.context.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
