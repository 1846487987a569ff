"""Writes what the tests send into the working folder, as seeds for the fuzzer `wire`."""

from pathlib import Path

from client import bind, query
from conversations import CONVERSATIONS
from values import BOTH_WAYS, INWARD

messages = [bind(value) for _, *forms in BOTH_WAYS for value in forms]
messages += [bind(sent) for _, sent, *_ in INWARD]
for steps in CONVERSATIONS.values():
    for sent, _ in steps:
        messages += [query(sent)] if isinstance(sent, str) else sent
seeds = [message[:1] + message[5:] for message in messages]
seeds.append(b"\0\0\3\0\0user\0ann\0options\0-c timezone=UTC+2 --search-path=a\\ b\0\0")
seeds.append(b"\1n,,n=,r=nonce\np=" + b"A" * 43 + b"=")
for number, seed in enumerate(seeds):
    Path(f"seed{number}").write_bytes(seed)
