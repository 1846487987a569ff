"""Writes small Delta tables by hand, and says what a log holds."""

import json
import os
import struct
import sys
import zlib
from pathlib import Path
from urllib.parse import quote

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "parquet"))
import build  # noqa: E402

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
VECTORS = "deletion_vector_00000000-0000-0000-0000-000000000000.bin"


def field(name, kind="long", physical=None, number=None):
    about = {"delta.columnMapping.physicalName": physical, "delta.columnMapping.id": number}
    return {"name": name, "type": kind, "nullable": True, "metadata": about if physical else {}}


def protocol(*features, reader=3):
    writer = {"minWriterVersion": 7, "writerFeatures": features}
    return {"protocol": {"minReaderVersion": reader, "readerFeatures": features} | writer}


def metadata(*fields, table="one", by=(), **mapping):
    schema = json.dumps({"type": "struct", "fields": fields or [field("v")]})
    settings = {f"delta.columnMapping.{key}": str(value) for key, value in mapping.items()}
    about = {"id": table, "partitionColumns": by, "configuration": settings}
    return {
        "metaData": about
        | {"schemaString": schema, "format": {"provider": "parquet", "options": {}}}
    }


def add(name, values=None, change=True, **more):
    """With `values`, it also writes the file d/NAME. Its one column is `v`, with the id 7."""
    if values is not None:
        os.makedirs(os.path.dirname(f"d/{name}"), exist_ok=True)
        build.column(f"d/{name}", build.INT64, len(values), build.pack("q", *values), {9: 7})
    size = os.path.getsize(f"d/{name}")
    about = {"path": quote(name), "size": size, "dataChange": change}
    return {"add": about | {"partitionValues": {}, "modificationTime": 0} | more}


def remove(name, change=True, **more):
    return {"remove": {"path": quote(name), "dataChange": change} | more}


def commit(version, *actions, ending="json"):
    os.makedirs("d/_delta_log", exist_ok=True)
    lines = "".join(json.dumps(action) + "\n" for action in actions)
    Path(f"d/_delta_log/{version:020}.{ending}").write_text(lines)


def bitmap(*rows, runs=False):
    """One container. With `runs`, the rows are pairs: a first, and how many follow."""
    head = struct.pack("<IQI", 1681511377, 1, 0)
    if runs:
        count = sum(rows[1::2]) + len(rows) // 2
        head += struct.pack("<HHBHHH", 12347, 0, 1, 0, count - 1, len(rows) // 2)
    else:
        head += struct.pack("<IIHHI", 12346, 1, 0, len(rows) - 1, 16)
    return head + build.pack("H", *rows)


def vector(data, count, stored=False):
    about = {"sizeInBytes": len(data), "cardinality": count}
    if stored:
        framed = struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
        Path("d", VECTORS).write_bytes(b"\1pad" + framed)
        return about | {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 4}
    words = [word for (word,) in struct.iter_unpack(">I", data + bytes(-len(data) % 4))]
    text = "".join(Z85[word // 85**place % 85] for word in words for place in range(4, -1, -1))
    return about | {"storageType": "i", "pathOrInlineDv": text}


def actions(folder):
    for path in sorted(Path(folder, "_delta_log").glob("*.json")):
        lines = map(json.loads, path.read_text().splitlines())
        yield int(path.name[:20]), [next(iter(line.items())) for line in lines]


def describe(kind, action):
    if kind == "add":
        deleted = action.get("deletionVector", {}).get("cardinality")
        return f"+{json.loads(action['stats'])['numRecords']}" + (f"-{deleted}" if deleted else "")
    if kind == "protocol":
        return f"protocol {action['minReaderVersion']}/{action['minWriterVersion']}"
    return kind


if __name__ == "__main__":
    for version, found in actions(sys.argv[1]):
        print(version, *(describe(*a) for a in found if a[0] not in ("commitInfo", "txn")))
