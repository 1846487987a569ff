"""What runs on an executor. It is sent by value, so it imports nothing of Ingot's."""

import fcntl
import os
import subprocess
import tarfile
from collections.abc import Mapping, Sequence

LEAST_MEMORY = 256 << 20


class TaskKilled(Exception):
    """Another attempt may succeed."""


def run_task(
    program: str, threads: int, memory: int, variables: Mapping[str, str], ticket: bytes
) -> bytes:
    """Gives the task's reply."""
    command = [program, "task", f"--threads={threads}", f"--memory={memory >> 10}K"]
    done = subprocess.run(
        command, input=ticket, capture_output=True, env={**os.environ, **variables}, check=False
    )
    if done.returncode < 0:
        raise TaskKilled(f"a task was killed by signal {-done.returncode}")
    if done.returncode:
        return b"Ea task failed: " + done.stderr[-2000:].strip().removeprefix(b"ingot: ")
    return b"K" + done.stdout


def unpack(archives: Sequence[str], root: str) -> None:
    """Each is unpacked once for all the tasks of an executor."""
    os.makedirs(root, exist_ok=True)
    with open(os.path.join(root, "lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for archive in archives:
            mark = os.path.join(root, os.path.basename(archive) + ".done")
            if not os.path.exists(mark):
                with tarfile.open(archive) as files:
                    vars(files)["extraction_filter"] = getattr(tarfile, "data_filter", None)
                    files.extractall(root)
                open(mark, "w").close()


def run_shipped(
    layers: Sequence[str], folders: Sequence[str], threads: int, memory: int, ticket: bytes
) -> bytes:
    """`folders` are those of the outside plugins, within the layers."""
    from pyspark import SparkFiles  # type: ignore[import]

    root = os.path.join(os.path.abspath(SparkFiles.getRootDirectory()), layers[0] + ".d")
    unpack([SparkFiles.get(layer) for layer in layers], root)
    plugins = [os.path.join(root, folder) for folder in folders]
    variables = {
        "INGOT_PLUGIN_PATH": ":".join(plugins),
        "LD_LIBRARY_PATH": ":".join([os.path.join(root, "lib"), *plugins]),
        "TZDIR": os.path.join(root, "zoneinfo"),
        "TMPDIR": os.environ.get("SPARK_LOCAL_DIRS", root).split(",")[0],
    }
    program = os.path.join(root, "bin", "ingot")
    return run_task(program, threads, max(memory, LEAST_MEMORY), variables, ticket)
