"""Tasks for a worker process, which must be able to import them."""

import multiprocessing
import os
import time


def execute(script, _reporter):
    exec(script)


def start_a_child(_reporter):
    child = multiprocessing.Process(target=os.getpid)
    child.start()
    child.join()
    return child.exitcode


def say_hello_and_sleep(reporter):
    reporter.send("working")
    time.sleep(999)
