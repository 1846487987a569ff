"""Follows docs/tutorial.md: writes its files, runs its commands and checks what they print."""

# modes: default

import os
import re
import sys
from pathlib import Path

from run import run_transcript

tutorial = Path(os.environ["SOURCE"], "docs/tutorial.md").read_text()
transcript = ""
for info, body in re.findall(r"^```(.+?)\n(.*?)^```$", tutorial, re.MULTILINE | re.DOTALL):
    if info == "console":
        transcript += body
    else:
        action, name = re.fullmatch(r"\w+ (file|append)=(\S+)", info).groups()
        transcript += f"$ cat {'>' if action == 'file' else '>>'}{name} <<'END'\n"
        transcript += "".join(f"> {line}\n" for line in [*body.splitlines(), "END"])

assert transcript.count("$ ingot ") > 5
Path("tutorial.t").write_text(transcript)
sys.exit(run_transcript(Path("tutorial.t"), dict(os.environ)) or None)
