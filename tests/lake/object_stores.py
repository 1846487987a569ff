"""MinIO and Azurite on loopback, and a proxy in front of either that makes requests go wrong."""

import base64
import contextlib
import hashlib
import hmac
import os
import re
import socket
import subprocess
import threading
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlencode
from xml.sax.saxutils import unescape

from sources.support import free_port

BUCKET = "lakes"


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes = b""

    def __str__(self):
        return f"{self.method} {self.target.split('sv=')[0]} {self.headers.get('range', '')}"


class Service:
    def send(self, request):
        """Gives the status, the headers and the body."""
        with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as line:
            line.request(request.method, request.target, request.body or None, request.headers)
            reply = line.getresponse()
            return reply.status, reply.getheaders(), reply.read()

    def call(self, method, key="", body=b"", query=""):
        path = self.top + quote(f"/{key}" if key else "")
        status, _, reply = self.send(self.signed(Request(method, f"{path}?{query}", {}, body)))
        assert status < 300 or (method, status) == ("DELETE", 404), (method, key, status, reply)
        return reply

    def keys(self, prefix):
        listing = self.call("GET", query=self.listing.format(quote(f"{prefix}/", safe=""))).decode()
        found = re.findall(r"(?:<Key>|<Blob><Name>)([^<]*)", listing)
        return [unescape(key).removeprefix(f"{prefix}/") for key in found]


class Minio(Service):
    scheme, top, listing = "s3", f"/{BUCKET}", "list-type=2&prefix={}"
    secret = base64.b64encode(os.urandom(24)).decode()

    def start(self):
        self.port = free_port()
        settings = {"MINIO_ROOT_USER": "ingot", "MINIO_ROOT_PASSWORD": self.secret}
        settings |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CI_CD": "1"}
        command = ["minio", "server", "--quiet", "--certs-dir", "certs"]
        command += ["--address", f"127.0.0.1:{self.port}", "minio"]
        return subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL)

    def environment(self, port):
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ACCESS_KEY_ID": "ingot",
            "AWS_SECRET_ACCESS_KEY": self.secret,
        }

    def signed(self, request):
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        scope = f"{now[:8]}/us-east-1/s3/aws4_request"
        path, _, query = request.target.partition("?")
        headers = {"host": f"127.0.0.1:{self.port}", "x-amz-content-sha256": "UNSIGNED-PAYLOAD"}
        headers["x-amz-date"] = now
        lines = [request.method, path, "&".join(sorted(query.split("&")))]
        lines += [f"{name}:{value}" for name, value in headers.items()]
        lines += ["", ";".join(headers), "UNSIGNED-PAYLOAD"]
        digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
        key = f"AWS4{self.secret}".encode()
        for step in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{digest}"]:
            key = hmac.digest(key, step.encode(), "sha256")
        proof = (
            f"Credential=ingot/{scope}, SignedHeaders={';'.join(headers)}, Signature={key.hex()}"
        )
        headers["authorization"] = f"AWS4-HMAC-SHA256 {proof}"
        return Request(request.method, request.target, request.headers | headers, request.body)

    def create(self):
        self.call("PUT")

    def in_small_pages(self, request):
        if "list-type=" not in request.target:
            return request
        return self.signed(Request("GET", f"{request.target}&max-keys=2", {}))


class Azurite(Service):
    scheme, top, listing = "az", f"/bank/{BUCKET}", "comp=list&restype=container&prefix={}"
    secret = base64.b64encode(os.urandom(32)).decode()

    def start(self):
        self.port = free_port()
        command = ["azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", str(self.port)]
        command += ["--silent", "--inMemoryPersistence", "--disableTelemetry"]
        accounts = {"AZURITE_ACCOUNTS": f"bank:{self.secret}"}
        return subprocess.Popen(command, env=os.environ | accounts, stdout=subprocess.DEVNULL)

    def environment(self, port, proof=None):
        proof = f"AccountKey={self.secret}" if proof is None else proof
        fields = f"AccountName=bank;BlobEndpoint=http://127.0.0.1:{port}/bank;{proof}"
        return {"AZURE_STORAGE_CONNECTION_STRING": fields}

    def token(self, permissions="rwdlc"):
        fields = {"sv": "2021-08-06", "ss": "b", "srt": "sco", "sp": permissions}
        fields["se"] = "2100-01-01T00:00:00Z"
        signed = ["bank", permissions, "b", "sco", "", fields["se"], "", "", fields["sv"], "", ""]
        digest = hmac.digest(base64.b64decode(self.secret), "\n".join(signed).encode(), "sha256")
        return urlencode(fields | {"sig": base64.b64encode(digest)})

    def signed(self, request):
        headers = request.headers | {"x-ms-blob-type": "BlockBlob"}
        headers.pop("authorization", None)
        target = f"{request.target}{'&' if '?' in request.target else '?'}{self.token()}"
        return Request(request.method, target, headers, request.body)

    def create(self):
        self.call("PUT", query="restype=container")

    def in_small_pages(self, request):
        if "comp=list" not in request.target:
            return request
        return self.signed(Request("GET", f"{request.target}&maxresults=2", {}))


@contextlib.contextmanager
def services():
    both = [Minio(), Azurite()]
    processes = []
    try:
        processes.extend(service.start() for service in both)
        for service, process in zip(both, processes):
            while True:
                assert process.poll() is None, service
                with contextlib.suppress(ConnectionError, AssertionError):
                    service.create()
                    break
                time.sleep(0.1)
        yield both
    finally:
        for process in processes:
            process.kill()
            process.wait()


class Proxy(ThreadingHTTPServer):
    """`rule(request)` gives None, the request to pass on in its place, a reply, or a fault:

    drop      it never arrives
    lose      it is carried out, and the reply never arrives
    delay     the client sees it dropped, and it arrives at `deliver_delayed`
    repeat    it arrives twice, and the second reply is passed on
    cut       only half of its body arrives, or else of the reply's
    throttle  status 503
    """

    request_queue_size = 64

    def __init__(self, service, tls=None):
        super().__init__(("127.0.0.1", 0), Relay)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.service = service
        self.rule = None
        self.requests = []
        self.delayed = []
        threading.Thread(target=self.serve_forever, args=[5], daemon=True).start()

    def deliver_delayed(self):
        while self.delayed:
            self.service.send(self.delayed.pop(0))

    def handle_error(self, request, client_address):
        """Some tests kill the client."""


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        proxy, service = self.server, self.server.service
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body)
        self.close_connection = True
        if len(body) < int(headers.get("content-length", 0)):
            return
        proxy.requests.append(request)
        fault = proxy.rule(request) if proxy.rule else None
        if isinstance(fault, Request):
            request = fault
        if fault == "delay":
            proxy.delayed.append(request)
        elif fault in ("lose", "repeat"):
            service.send(request)
        elif fault == "cut" and body:
            self.send_half(request)
        if fault in ("drop", "lose", "delay") or (fault == "cut" and body):
            return
        if fault == "throttle":
            fault = (503, [], b"<Error><Code>SlowDown</Code></Error>")
        status, headers, body = fault if isinstance(fault, tuple) else service.send(request)
        left_out = ["connection", "keep-alive", "transfer-encoding"]
        lines = {name.lower(): value for name, value in headers if name.lower() not in left_out}
        if self.command == "HEAD":
            body = b""
        else:
            lines["content-length"] = len(body)
        head = "".join(f"{name}: {value}\r\n" for name, value in lines.items())
        body = body[: len(body) // 2] if fault == "cut" else body
        self.wfile.write(f"HTTP/1.1 {status} -\r\n{head}\r\n".encode() + body)
        self.close_connection = fault == "cut"

    def send_half(self, request):
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        with socket.create_connection(("127.0.0.1", self.server.service.port)) as line:
            start = f"{request.method} {request.target} HTTP/1.1\r\n{head}\r\n".encode()
            line.sendall(start + request.body[: len(request.body) // 2])

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *arguments):
        pass


def key_of(request):
    return unquote(request.target.split("?")[0])
