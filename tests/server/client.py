"""A client of PostgreSQL's protocol that hides nothing, written from its specification."""

import base64
import hashlib
import hmac
import os
import socket
import ssl
import struct

VERSION = 3 << 16
CANCEL, TLS, GSS = 80877102, 80877103, 80877104


def text(value):
    return (value if isinstance(value, bytes) else value.encode()) + b"\0"


def packet(body):
    return struct.pack("!i", len(body) + 4) + body


def message(kind, body=b""):
    return kind.encode() + packet(body)


def numbers(code, items):
    return struct.pack(f"!H{len(items)}{code}", len(items), *items)


def datum(value):
    value = value.encode() if isinstance(value, str) else value
    return b"\xff" * 4 if value is None else struct.pack("!i", len(value)) + value


def query(sql):
    return message("Q", text(sql))


def parse(sql, name="", types=()):
    return message("P", text(name) + text(sql) + numbers("I", types))


def bind(*values, statement="", portal="", results=()):
    """A value in bytes goes in binary."""
    formats = numbers("h", [isinstance(value, bytes) for value in values])
    data = struct.pack("!H", len(values)) + b"".join(map(datum, values))
    return message("B", text(portal) + text(statement) + formats + data + numbers("h", results))


def describe(target, name=""):
    return message("D", target.encode() + text(name))


def close(target, name=""):
    return message("C", target.encode() + text(name))


def execute(portal="", rows=0):
    return message("E", text(portal) + struct.pack("!i", rows))


SYNC, FLUSH = message("S"), message("H")


def fields_of(body):
    return {chr(part[0]): part[1:].decode() for part in body.split(b"\0") if part}


def cells_of(body):
    cells, at = [], 2
    while at < len(body):
        (length,) = struct.unpack_from("!i", body, at)
        cells.append(None if length < 0 else body[at + 4 : at + 4 + length])
        at += 4 + max(length, 0)
    assert len(cells) == struct.unpack_from("!H", body)[0]
    return cells


def columns_of(body):
    """The name, type, size, modifier and format of each."""
    columns, rest = [], body[2:]
    while rest:
        name, rest = rest.split(b"\0", 1)
        columns.append((name.decode(), *struct.unpack_from("!6xIhih", rest)))
        rest = rest[18:]
    return columns


def outline(kind, body):
    """A reply in short, such as C(SELECT 1)."""

    def shown(cell):
        return "NULL" if cell is None else repr(cell)[2:-1]

    details = {
        "T": lambda: ",".join(
            f"{name}:{oid}{'b' * form}" for name, oid, *_, form in columns_of(body)
        ),
        "D": lambda: ",".join(map(shown, cells_of(body))),
        "t": lambda: ",".join(str(oid) for (oid,) in struct.iter_unpack("!I", body[2:])),
        "E": lambda: "@".join(fields_of(body)[key] for key in "CP" if key in fields_of(body)),
        "N": lambda: fields_of(body)["C"],
        "S": lambda: body[:-1].decode().replace("\0", "="),
        "C": lambda: body[:-1].decode(),
        "Z": lambda: body.decode(),
        "H": lambda: body.hex(),
        "d": lambda: shown(body),
    }
    return f"{kind}({details[kind]()})" if kind in details else kind


class Refusal(Exception):
    def __init__(self, body):
        self.fields = fields_of(body)
        self.code = self.fields["C"]
        super().__init__(self.fields)


def refusal(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except Refusal as error:
        return error
    raise AssertionError(f"{arguments} {options} was not refused")


class Client:
    def __init__(self, port):
        self.port = port
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.settings = {}

    def close(self):
        self.input.close()
        self.socket.close()

    def send(self, *messages):
        self.socket.sendall(b"".join(messages))

    def ask(self, request):
        self.send(packet(struct.pack("!i", request)))
        return self.socket.recv(1)

    def start_tls(self, certificate):
        assert self.ask(TLS) == b"S"
        context = ssl.create_default_context(cafile=certificate)
        self.input.close()
        self.socket = context.wrap_socket(self.socket, server_hostname="localhost")
        self.input = self.socket.makefile("rb")
        return self

    def receive(self):
        """The next message, or None once the server has closed."""
        try:
            head = self.input.read(5)
        except ConnectionResetError:
            return None
        if not head:
            return None
        return chr(head[0]), self.input.read(struct.unpack("!i", head[1:])[0] - 4)

    def expect(self, wanted):
        kind, body = self.receive()
        if kind == "E":
            raise Refusal(body)
        assert kind == wanted, (kind, body)
        return body

    def replies(self):
        """Up to ReadyForQuery or the end."""
        while reply := self.receive():
            yield reply
            if reply[0] == "Z":
                return

    def talk(self, *messages):
        self.send(*messages)
        return " ".join(outline(*reply) for reply in self.replies())

    def fetch(self, *messages):
        self.send(*messages)
        replies = list(self.replies())
        for kind, body in replies:
            if kind == "E":
                raise Refusal(body)
        return [cells_of(body) for kind, body in replies if kind == "D"]

    def rows(self, sql):
        return [[cell and cell.decode() for cell in row] for row in self.fetch(query(sql))]

    def value(self, sql):
        [[value]] = self.rows(sql)
        return value

    def start(self, version=VERSION, **parameters):
        pairs = b"".join(text(name) + text(value) for name, value in parameters.items())
        self.send(packet(struct.pack("!i", version) + pairs + b"\0"))

    def prove(self, password, header="n,,", binding=b""):
        nonce = base64.b64encode(os.urandom(18)).decode()
        mechanism = "SCRAM-SHA-256" + "-PLUS" * header.startswith("p")
        self.send(message("p", text(mechanism) + datum(f"{header}n=,r={nonce}")))
        challenge = self.expect("R")[4:].decode()
        self.challenge = given = dict(part.split("=", 1) for part in challenge.split(","))
        assert given["r"].startswith(nonce) and len(given["r"]) > len(nonce)
        salt = base64.b64decode(given["s"])
        salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, int(given["i"]))
        last = f"c={base64.b64encode(header.encode() + binding).decode()},r={given['r']}"
        transcript = f"n=,r={nonce},{challenge},{last}".encode()
        key = hmac.digest(salted, b"Client Key", "sha256")
        signature = hmac.digest(hashlib.sha256(key).digest(), transcript, "sha256")
        proof = base64.b64encode(bytes(a ^ b for a, b in zip(key, signature)))
        self.send(message("p", last.encode() + b",p=" + proof))
        expected = hmac.digest(hmac.digest(salted, b"Server Key", "sha256"), transcript, "sha256")
        assert self.expect("R")[4:] == b"v=" + base64.b64encode(expected)

    def finish_login(self, password="secret", **scram):
        self.mechanisms = self.expect("R")[4:].decode().split("\0")[:-2]
        if self.mechanisms:
            self.prove(password, **scram)
            assert self.expect("R") == bytes(4)
        for kind, body in self.replies():
            if kind == "E":
                raise Refusal(body)
            if kind == "K":
                self.process, self.key = struct.unpack("!ii", body)
            if kind == "S":
                name, value = body[:-1].decode().split("\0")
                self.settings[name] = value
        return self

    def login(self, user="ann", password="secret", database="ingot", scram={}, **parameters):
        self.start(user=user, database=database, **parameters)
        return self.finish_login(password, **scram)

    def cancel(self, key):
        other = Client(self.port)
        other.send(packet(struct.pack("!iii", CANCEL, self.process, key)))
        assert other.receive() is None
        other.close()
