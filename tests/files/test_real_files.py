"""Banks' exports load to the figures in their index, and csv-spectrum to its JSON."""
# suite: data
# modes: default

import csv
import json
import os
import re
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

DATA = Path(os.environ["SHARED_DATA"])
OFX_TIME = "yyyyMMddHHmmss'[0:GMT]'"


def run(*stages: dict) -> subprocess.CompletedProcess:
    shutil.rmtree("lake", ignore_errors=True)
    table = {"stages": [*stages, "append"]}
    pipeline = {"pipeline": "p", "tables": {"bronze.t": table}}
    Path("p.yaml").write_text(json.dumps(pipeline, ensure_ascii=False))
    return subprocess.run(["ingot", "run", "-q", "p.yaml"], capture_output=True, text=True)


def load(*stages: dict) -> list[dict]:
    result = run(*stages)
    assert result.returncode == 0, (stages, result.stderr)
    query = "SELECT * EXCEPT (_source_file, _source_line) FROM bronze.t"
    output = subprocess.check_output(["ingot", "sql", "--format", "json", query])
    return json.loads(output, parse_float=Decimal)


def check_export(entry: dict[str, str]) -> None:
    """The reader is told the encoding and whether there is a header; it finds the rest."""
    reader = {
        "path": str(DATA / "bank_exports" / entry["file"]),
        "encoding": entry["encoding"].removesuffix("+BOM"),
        "header": entry["header_line"] != "0",
    }
    names = list(load({"read_csv": reader})[0])
    amount, *others = [names[int(n) - 1] for n in re.findall(r"\b\d+\b", entry["amount_column"])]
    debit = others[0] if "minus" in entry["amount_column"] else None
    types = {name: "decimal(12,2)" for name in (amount, debit) if name}
    cast = {"cast": {"columns": types, "decimal_mark": entry["decimal_mark"]}}

    def amounts(rows: list[dict]) -> list[Decimal]:
        return [
            (Decimal(row[amount] or 0) - Decimal(row.get(debit) or 0))
            * (-1 if others and not debit and "Dr" in row[others[0]] else 1)
            for row in rows
            if any(row[name] is not None for name in types)
        ]

    found = amounts(load({"read_csv": reader}, cast))
    assert len(found) == int(entry["data_rows"]), (entry["file"], len(found))
    assert sum(found) == Decimal(entry["amount_sum"]), (entry["file"], sum(found))

    date, spelling = names[int(entry["date_column"].split()[0]) - 1], entry["date_format"]
    dates = {
        "columns": {date: "timestamp"},
        "date_order": {"d": "dmy", "m": "mdy", "Y": "ymd"}[spelling[1]],
        "formats": {date: OFX_TIME} if "GMT" in spelling else {},
    }
    dated = amounts(load({"read_csv": reader}, cast, {"cast": dates}))
    assert len(dated) == len(found) - int(entry["non_date_rows"]), (entry["file"], len(dated))

    flags = ["--encoding", reader["encoding"], *([] if reader["header"] else ["--no-header"])]
    written = subprocess.check_output(["ingot", "new", "pipeline", reader["path"], *flags])
    Path("new.yaml").write_bytes(written)
    subprocess.run(["ingot", "run", "-q", "new.yaml"], check=True)


def main() -> None:
    with (DATA / "bank_exports/INDEX.tsv").open() as index:
        entries = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(entries) == 26
    for entry in entries:
        check_export(entry)

    samples = sorted((DATA / "csv_spectrum/csvs").iterdir())
    assert len(samples) == 11
    for sample in samples:
        expected = json.loads((DATA / "csv_spectrum/json" / f"{sample.stem}.json").read_text())
        assert load({"read_csv": str(sample)}) == expected, sample

    torn = run({"read_csv": str(DATA / "berka/torn_trans.asc")})
    assert torn.returncode == 1 and "torn_trans.asc ends inside a quote" in torn.stderr, torn


main()
