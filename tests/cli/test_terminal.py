"""The shell, cut results, live progress and Ctrl-C, on a pseudo-terminal."""
# modes: default

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import unittest
from pathlib import Path

ENDLESS = "SELECT sum(id % 7) AS n FROM range(1000000000000)"


class Terminal:
    def __init__(self, *arguments):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 60, 0, 0))
            os.environ.update(TERM="xterm", XDG_STATE_HOME=os.getcwd())
            os.execvp("ingot", ["ingot", *arguments])
        self.unread = b""

    def until(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.fd], [], [], 60)[0], (text, self.unread)
            self.unread += os.read(self.fd, 65536)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def answer(self, prompt, text):
        """Types once the line editor has taken over the terminal."""
        self.until(prompt)
        while termios.tcgetattr(self.fd)[3] & termios.ICANON:
            select.select([], [], [], 0.01)
        self.type(text)

    def type(self, text):
        os.write(self.fd, text.encode())

    def status(self):
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.close(self.fd)
        return status


class TerminalTest(unittest.TestCase):
    def test_the_shell_goes_on_after_errors_and_interrupts(self):
        shell = Terminal("sql", "--format", "csv")
        shell.answer("ingot> ", "SELECT 6 *\n")
        shell.answer("...> ", "7 AS answer;\n")
        shell.until("answer\r\n42\r\n")
        shell.answer("ingot> ", "SELECT 1 / 0;\n")
        shell.until("zero")
        shell.answer("ingot> ", f"SELECT 1 AS first; {ENDLESS};\n")
        shell.until("first\r\n1\r\n")
        shell.type("\x03")
        shell.until("interrupted")
        shell.answer("ingot> ", "SELECT 5 * 5 AS again;\n")
        shell.until("again\r\n25\r\n")
        shell.answer("ingot> ", "\x04")
        self.assertEqual(shell.status(), 0)
        self.assertEqual(Path("ingot_history").stat().st_mode & 0o077, 0)

        shell = Terminal("sql", "--format", "csv")
        shell.answer("ingot> ", "\x10\n")
        shell.until("again\r\n25\r\n")
        shell.answer("ingot> ", "quit\n")
        self.assertEqual(shell.status(), 0)

    def test_a_result_is_cut_on_a_terminal_only(self):
        query = "SELECT id, lpad('x', 200, 'y') AS long FROM range(500)"
        screen = Terminal("sql", query)
        lines = screen.until("(100 of 500 rows").splitlines()
        self.assertEqual(screen.status(), 0)
        self.assertEqual(len(lines), 102)
        self.assertEqual(lines[-1], "99  " + "y" * 55 + "…")
        piped = subprocess.check_output(["ingot", "sql", query], text=True).splitlines()
        self.assertEqual(piped[-1], "499  " + "y" * 199 + "x")

    def test_a_run_shows_progress_and_ends_cleanly(self):
        Path("pipeline.yaml").write_text(
            f"tables:\n  gold.n:\n    stages:\n    - sql: {ENDLESS}\n    - overwrite\n"
        )
        run = Terminal("run", ".")
        run.until("\rgold.n: ")
        run.type("\x03")
        run.until("interrupted")
        self.assertEqual(run.status(), 1)
        tables = subprocess.check_output(["ingot", "tables", "--format", "csv"], text=True)
        self.assertNotIn("gold.n", tables)


unittest.main()
