"""A user sees what the role's policy allows today, also in a transaction and in a tag."""

# modes: default
from pathlib import Path

from client import refusal
from support import ROLES, add_user, ingot, make_lake, serving

RULES = "rows: {gold.t: id > user_attribute('least')}, hide: {gold.t: [name]}"

make_lake()
ingot("tag", "before")
add_user("ann", "--attribute", "least=1")
add_user("bob")
with serving() as server:
    clients = [server.connect(), server.connect(database="before")]
    assert clients[0].value("BEGIN; SELECT sum(id) FROM gold.t") == "6"
    Path("roles.yaml").write_text(ROLES.replace("read: [gold]", f"read: [gold], {RULES}", 1))
    ingot("run", "roles.yaml")
    for client in clients:
        assert client.value("SELECT sum(id) FROM gold.t") == "5"
        assert refusal(client.rows, "SELECT name FROM gold.t").code == "42703"
    assert refusal(clients[1].rows, "SELECT * FROM other.one").code == "42P01"
    assert refusal(server.connect("bob").rows, "SELECT * FROM gold.t").code == "42501"
