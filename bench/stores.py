"""The lakehouse pipeline with its lake on MinIO, which runs on the same cores."""

import contextlib
import os
import select
import shutil
import socket
import socketserver
import statistics
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from engines import Command, Cost, Failure, Ingot

DELAY = 0.03
SECRET = os.urandom(16).hex()


class Relay(socketserver.ThreadingTCPServer):
    """Counts the requests to a port, and holds each back for `DELAY`."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.port = port
        self.requests: list[None] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Connection(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        client = self.request
        store = socket.create_connection(("127.0.0.1", self.server.port))
        for end in client, store:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        buffer = memoryview(bytearray(1 << 20))
        last = store
        with store, contextlib.suppress(ConnectionError):
            while True:
                source = select.select([client, store], [], [])[0][0]
                size = source.recv_into(buffer)
                if size == 0:
                    return
                if source is client and last is store:
                    self.server.requests.append(None)
                    time.sleep(DELAY)
                (store if source is client else client).sendall(buffer[:size])
                last = source


@dataclass
class RemoteIngot(Ingot):
    """Its folder holds its cache, and names its lake."""

    port: int

    @property
    def url(self) -> str:
        return f"s3://lakes/{self.folder.name}"

    def command(self, *arguments: str | Path) -> Command:
        settings = [f"AWS_ENDPOINT_URL_S3=http://127.0.0.1:{self.port}", "AWS_SESSION_TOKEN="]
        settings += ["AWS_ACCESS_KEY_ID=ingot", f"AWS_SECRET_ACCESS_KEY={SECRET}"]
        settings += ["INGOT_AWS_CREDENTIAL_PROCESS=", f"INGOT_CACHE={self.folder}"]
        local = super().command(*arguments)
        return ["env", *settings, *(self.url if word == self.folder else word for word in local)]


@contextlib.contextmanager
def minio(folder: Path) -> Iterator[tuple[int, Callable[[], float]]]:
    """Gives its port, and a clock of its CPU time."""
    if not shutil.which("minio"):
        raise Failure("`stores` needs minio on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "lakes").mkdir(parents=True)
    settings = {"MINIO_ROOT_USER": "ingot", "MINIO_ROOT_PASSWORD": SECRET, "MINIO_CI_CD": "1"}
    settings |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    command: Command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", folder]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as server:

        def cpu_seconds() -> float:
            fields = Path(f"/proc/{server.pid}/stat").read_text().split()
            return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

        try:
            while server.poll() is None:
                with contextlib.suppress(OSError):
                    direct.open(f"http://127.0.0.1:{port}/minio/health/cluster").close()
                    break
                time.sleep(0.1)
            yield port, cpu_seconds
        finally:
            server.kill()


@contextlib.contextmanager
def compare_stores(local: Ingot, landings: list[Path], repeat: int) -> Iterator[list[Ingot]]:
    """Times the first load, the day after it and the last, and gives the lakes that have all."""
    with minio(local.folder.with_name("minio")) as (port, server_cpu):
        relay = Relay(port)
        late = relay.server_address[1]

        def remote(name: str, port: int) -> RemoteIngot:
            return RemoteIngot(name, local.folder.with_name(name), local.build, local.options, port)

        def load(engine: Ingot, day: int) -> tuple[Cost, float, int]:
            os.sync()
            relay.requests.clear()
            before = server_cpu()
            return engine.load(landings[day]), server_cpu() - before, len(relay.requests)

        def show(name: str, tries: list[tuple[Cost, float, int]], base: float = 0) -> float:
            cost, server, requests = statistics.median_low(tries)
            figures = f"{cost.seconds:.3f} | {cost.seconds / (base or cost.seconds):.2f}"
            figures += f" | {cost.cpu_seconds:.2f} | {server:.2f} | {requests or ''}"
            print(f"| {name} | {figures} |", flush=True)
            return cost.seconds

        print("\n### A lake on MinIO\n\n| | Seconds | Ratio | CPU s | MinIO's CPU s | Requests |")
        print("|---|--:|--:|--:|--:|--:|")
        tries = []
        for _ in range(repeat):
            local.reset()
            tries.append(load(local, 0))
        base = show("First load, local", tries)
        for name, at in ("MinIO", port), ("MinIO, 30 ms later", late):
            tries = [load(remote(f"load_{at}_{i}", at), 0) for i in range(repeat)]
            show(f"First load, {name}", tries, base)

        warm, cold = remote(f"load_{late}_0", late), remote(f"load_{port}_0", late)
        for day in range(1, len(landings)):
            if day not in (1, len(landings) - 1):
                for engine in local, remote(warm.name, port), remote(cold.name, port):
                    engine.load(landings[day])
                continue
            cold.reset()
            base = show(f"Day {day}, local", [load(local, day)])
            show(f"Day {day}, 30 ms later", [load(warm, day)], base)
            show(f"Day {day}, 30 ms later, with an empty cache", [load(cold, day)], base)
        yield [remote(warm.name, port), remote(cold.name, port)]
