"""Kills writers at random moments while a reader queries. SWEEP_EFFORT=100 makes 1,000 kills."""
# modes: default

import random
import subprocess
import threading
import time

from payments import EFFORT, RUN, attempt, environment, expected, ingot, land, some_rows, state

chooser = random.Random(EFFORT)
rows = some_rows(0, 200, 0)
land("0000", rows)
started = time.monotonic()
ingot(*RUN)
span = time.monotonic() - started
published = [expected(rows)]
finished = threading.Event()
strange = []


def read():
    # Each query is one statement, so it sees one commit.
    query = """SELECT (SELECT sum(amount) FROM silver.payments)
                    = (SELECT sum(total) FROM gold.accounts) AS agree"""
    while not finished.wait(0.02):
        done = attempt("sql", query)
        if done.stdout.split() != ["agree", "true"]:
            strange.append((done.stdout, done.stderr))


reader = threading.Thread(target=read, daemon=True)
reader.start()
kills = 0
while kills < 10 * EFFORT:
    words = chooser.choice([RUN, RUN, RUN, ("compact",), ("vacuum", "--keep", "0")])
    if words == RUN:
        more = some_rows(chooser.randrange(300), 20, len(published))
        land(f"{len(published):04}", more)
        rows += more
        published.append(expected(rows))
    before = state()
    writer = subprocess.Popen(["ingot", *words], env=environment(), stdout=subprocess.DEVNULL)
    time.sleep(chooser.uniform(0.2, 1) * span)
    writer.kill()
    assert writer.wait() in (0, -9), words
    kills += writer.returncode != 0
    span *= 1.05 if writer.returncode else 0.9
    assert state() in (before, published[-1] if words == RUN else before), (words, kills)
ingot(*RUN)
finished.set()
reader.join()
assert not strange, strange[0]
assert state() == published[-1]
ingot("verify")
