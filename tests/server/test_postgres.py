"""What the other tests expect of the server is what PostgreSQL does, and psql gets on with it."""

# suite: services
# modes: default

import os
import subprocess

import conversations
import values
from client import Client
from sources.support import postgres
from support import ROWS, serving

with postgres() as peer:
    peer(f"""CREATE SCHEMA gold;
        CREATE TABLE gold.t AS SELECT id::bigint, name FROM {ROWS};
        ALTER ROLE ingot SET default_transaction_read_only = on;
        ALTER ROLE ingot SET timezone = 'UTC'""")

    def connect():
        return Client(peer.port).login("ingot", database="postgres")

    found = conversations.differences(connect) + values.differences(connect())
    assert not found, "\n".join(found)

with serving() as server:
    command = [peer.psql[0], "-XAt", f"host=127.0.0.1 port={server.port} user=ann dbname=ingot"]
    script = "SELECT * FROM gold.t WHERE id = 1;\n\\copy gold.t TO STDOUT CSV\n"
    environment = os.environ | {"PGPASSWORD": "secret"}
    printed = subprocess.check_output(command, input=script, text=True, env=environment)
    assert printed == "1|one\n1,one\n2,two\n3,\n", printed
