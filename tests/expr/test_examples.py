"""Each line of examples.txt gives its value, type or error."""

# modes: default
import csv
import os
import subprocess
import sys
from pathlib import Path


def query(items):
    return subprocess.run(
        ["ingot", "sql", "--format", "csv", "SELECT " + ", ".join(items)],
        env=os.environ | {"INGOT_HASH_KEY": "Jefe"},
        capture_output=True,
        text=True,
        check=False,
    )


lines = (Path(__file__).parent / "examples.txt").read_text().splitlines()
examples = [line.split(" => ") for line in lines if line and not line.startswith("#")]
values = [(text, wanted) for text, wanted in examples if not wanted.startswith("error: ")]
faults = []

result = query(
    f"concat(nvl(string({text}), 'NULL'), ' :: ', typeof({text})) AS c{number}\n"
    for number, (text, _) in enumerate(values)
)
assert result.returncode == 0, result.stderr
_, row = csv.reader(result.stdout.splitlines())
for (text, wanted), got in zip(values, row, strict=True):
    if wanted not in (got, got.split(" :: ")[0]):
        faults.append(f"{text} gave {got}, not {wanted}")

for text, wanted in examples:
    if wanted.startswith("error: "):
        result = query([text])
        message = result.stderr.partition("\n")[0]
        if result.returncode not in (1, 2) or wanted.removeprefix("error: ") not in message:
            faults.append(f"{text} gave {result.stdout}{result.stderr}, not {wanted}")

sys.exit("\n".join(faults) or None)
