"""Reads the document out of a report's page. As a program, prints what the pipeline declared."""

import json
import re
import sys
from pathlib import Path


def read(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(path).read_text(), re.DOTALL)[1])


if __name__ == "__main__":
    for item in read(sys.argv[1])["pipelines"][0]["items"]:
        result = item.get("error") or " | ".join(",".join(row) for row in item["rows"])
        print(f"{item['title']} ({item['description']}): {result}")
