#!/usr/bin/python3
"""In place of Python for --cluster: does the tasks last to first, each killed once and then twice
in full. With DIE_AT_JOB it kills the driver once that job is done. A file `next.csv` takes the
place of `in/1.csv` after the first job."""

import contextlib
import os
import signal
import socket
import subprocess
import sys

from ingot.cluster import Processes, serve


class Unruly(Processes):
    jobs = 0

    def run(self, job, common, tickets):
        replies = []
        for own in reversed(tickets):
            with contextlib.suppress(subprocess.TimeoutExpired):
                command = [self.program, "task"]
                subprocess.run(command, input=common + own, capture_output=True, timeout=0.015)
            replies.insert(0, self.attempt(job, common + own))
            self.attempt(job, common + own)
        self.jobs += 1
        if os.path.exists("next.csv"):
            os.replace("next.csv", "in/1.csv")
        if self.jobs == int(os.environ.get("DIE_AT_JOB", 0)):
            os.kill(os.getppid(), signal.SIGKILL)
        return replies


serve(socket.socket(fileno=os.dup(0)), Unruly(sys.argv[-1]))
