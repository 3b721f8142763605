import subprocess
import sys
from pathlib import Path

from app.jobs.worker import Worker
from tests.app.tasks import start_a_child


def test_a_task_may_start_processes_as_a_gpu_data_loader_does():
    worker = Worker()
    assert worker.call(start_a_child, print) == 0
    worker.kill()


def test_a_worker_does_not_outlive_a_window_that_was_killed():
    script = """
import os
from app.jobs.worker import Worker
from tests.app.tasks import say_hello_and_sleep

Worker().call(say_hello_and_sleep, lambda message: (print(message, flush=True), os._exit(1)))
"""
    # The worker inherits the pipe, so this returns only once the worker has gone too.
    command, root = [sys.executable, "-c", script], Path(__file__).parents[2]
    ended = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, timeout=60)
    assert ended.stdout == "working\n"
