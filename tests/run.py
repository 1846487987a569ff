#!/usr/bin/env python3
"""Runs the tests: CUnit suites, transcripts (*.t) and Python scripts (test_*.py).

A transcript is shell commands with what they must print. `$ ` starts a command and `> ` continues
it. The lines up to the next command are its output and error output, then `[N]` if it exits with
status N. In them `...` stands for any text, and alone on a line for any lines. Lines that start
with `# ` are comments, and blank lines are ignored on both sides.

Each test runs in an empty folder with `ingot` on the PATH, and with SOURCE, BUILD and HERE set to
the checkout, the build folder and its own folder. It runs once in each of five modes, unless it has
the line `# modes: NAME...`. With `# suite: NAME` it runs only under `--suite NAME`.

Every ordinary test runs under a tiny memory limit: in a sixth mode, `cramped`, if its own lack
`spill`. `--mode cramped` runs every test so, those of a suite too.
"""

import argparse
import difflib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
MODES = {
    "default": {"INGOT_THREADS": "4"},
    "serial": {"INGOT_THREADS": "1"},
    "tiny": {"INGOT_THREADS": "4", "INGOT_BATCH_ROWS": "3"},
    "wire": {"INGOT_THREADS": "2", "INGOT_WIRE": "1"},
    "spill": {"INGOT_THREADS": "2", "INGOT_MEMORY": "64K", "INGOT_BATCH_ROWS": "100"},
    "cramped": {"INGOT_THREADS": "4", "INGOT_MEMORY": "64K"},
}
MARK = "@@status "
TIMEOUT = 300 * int(os.environ.get("SWEEP_EFFORT", "1"))


@dataclass
class Step:
    line: int
    command: str
    expected: list[str]


def parse_transcript(path: Path) -> list[Step]:
    steps: list[Step] = []
    for number, line in enumerate(path.read_text().split("\n"), 1):
        if line.startswith("$ "):
            steps.append(Step(number, line[2:], []))
        elif (line.startswith("> ") or line == ">") and not steps[-1].expected:
            steps[-1].command += "\n" + line[2:]
        elif line.strip() and not line.startswith("# "):
            steps[-1].expected.append(line.rstrip())
    return steps


def matches(expected: list[str], actual: list[str]) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in expected
    )
    return re.fullmatch(pattern, "".join(line + "\n" for line in actual)) is not None


def execute(command: list[str], env: dict[str, str]) -> tuple[int, str]:
    with tempfile.TemporaryDirectory(prefix="ingot-test-") as folder:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            output, _ = process.communicate(timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output = process.communicate()[0] + b"\ntimed out\n"
        return process.returncode, output.decode(errors="replace").replace(folder + "/", "")


def run_transcript(path: Path, env: dict[str, str]) -> str:
    steps = parse_transcript(path)
    script = "".join(f"{step.command}\nprintf '\\n{MARK}%d\\n' $?\n" for step in steps)
    _, output = execute(["bash", "-o", "pipefail", "-c", script], env)
    pieces = re.split(rf"\n{MARK}(\d+)\n", output)
    for step, text, status in zip(steps, pieces[::2], pieces[1::2]):
        actual = [line.rstrip() for line in text.split("\n") if line.strip()]
        exit_line = [] if status == "0" else [f"[{status}]"]
        stated = [line for line in step.expected[-1:] if re.fullmatch(r"\[\d+\]", line)]
        if stated != exit_line or not matches(step.expected, actual + exit_line):
            diff = difflib.unified_diff(
                step.expected, actual + exit_line, "expected", "actual", lineterm=""
            )
            return f"{path}:{step.line}: $ {step.command}\n" + "\n".join(diff)
    return "" if len(pieces) // 2 == len(steps) else f"{path}: ended early\n{pieces[-1]}"


def run_program(command: list[str], env: dict[str, str]) -> str:
    status, output = execute(command, env)
    return f"{output}exit status {status}" if status else ""


def declared(path: Path, key: str) -> list[str]:
    found = re.search(rf"^# {key}: (.*)$", path.read_text(), re.MULTILINE)
    return found[1].split() if found else []


def modes_to_run(own: list[str], args: argparse.Namespace) -> list[str]:
    if args.mode:
        return [mode for mode in args.mode if mode in own or mode == "cramped"]
    return own if args.suite or "spill" in own else [*own, "cramped"]


def environment(build: Path) -> dict[str, str]:
    env = {key: value for key, value in os.environ.items() if not key.startswith("INGOT_")}
    # libtool's wrapper script would double the time of a small test.
    env["PATH"] = f"{build}/.libs:{env['PATH']}"
    env["LD_LIBRARY_PATH"] = f"{build}/lib/.libs"
    env |= {"SOURCE": str(TESTS.parent), "BUILD": str(build), "PYTHON": sys.executable}
    env |= {"PYTHONPATH": str(TESTS), "PYTHONDONTWRITEBYTECODE": "1", "LC_ALL": "C.UTF-8"}
    # GCC 12's sanitizer can misjudge a plugin's thread-local storage, and crash in its leak check.
    env["ASAN_OPTIONS"] = "intercept_tls_get_addr=0:" + env.get("ASAN_OPTIONS", "")
    return env


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--mode", action="append", choices=MODES, help="default: all")
    parser.add_argument("--suite", help="run the tests of this suite, not the ordinary ones")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--skip", action="append", default=[], help="leave out paths with this")
    parser.add_argument("--slow", type=float, default=5, help="name tests that take more seconds")
    parser.add_argument("names", nargs="*", help="run the tests whose path holds one of these")
    args = parser.parse_args()
    build = args.build.resolve()
    env = environment(build)

    def chosen(name: str) -> bool:
        wanted = not args.names or any(part in name for part in args.names)
        return wanted and not any(part in name for part in args.skip)

    cases: list[tuple[str, Path | None, str]] = []
    unit = build / "tests/unit/unit"
    if not args.suite and (unit.exists() or not args.names):
        suites = subprocess.check_output([unit, "--list"], env=env, text=True).split()
        modes = modes_to_run(["default"], args) or ["default"]
        names = filter(chosen, (f"unit/{suite}" for suite in suites))
        cases += [(name, None, mode) for name in names for mode in modes]
    for path in sorted([*TESTS.rglob("*.t"), *TESTS.rglob("test_*.py")]):
        name = str(path.relative_to(TESTS))
        if chosen(name) and declared(path, "suite") == ([args.suite] if args.suite else []):
            own = declared(path, "modes") or [mode for mode in MODES if mode != "cramped"]
            cases += [(name, path, mode) for mode in modes_to_run(own, args)]

    def run(case: tuple[str, Path | None, str]) -> bool:
        name, path, mode = case
        started = time.monotonic()
        here = env | MODES[mode] | {"HERE": str(path.parent if path else TESTS / "unit")}
        if path is None:
            failure = run_program([str(unit), Path(name).name], here)
        elif path.suffix == ".t":
            failure = run_transcript(path, here)
        else:
            failure = run_program([sys.executable, str(path)], here)
        seconds = time.monotonic() - started
        if failure or seconds > args.slow:
            verdict = "FAIL" if failure else "slow"
            print(f"{verdict} {name} ({mode}, {seconds:.1f} s)\n{failure}".strip(), flush=True)
        return not failure

    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(pool.map(run, cases))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
