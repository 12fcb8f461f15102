"""Signals, threads, fork and exit. Each runs in a process of its own."""

import textwrap

import pytest
from devices import BACKEND, ON_CARD

PRELUDE = f"""
import os, signal, threading, time
import drjit as dr
from drjit.{BACKEND}.ad import Float, UInt32

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored

def endless():
    return dr.while_loop((dr.arange(Float, 50_000),), lambda x: x >= 0, lambda x: (x + 1,))[0].numpy()

def works(size=1_000_000):
    return dr.max(dr.arange(UInt32, size) ^ 1)[0] == size - 1
"""

SCRIPTS = {
    "ctrl_c_stops_a_kernel_that_let_another_thread_run": """
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            endless()
        except KeyboardInterrupt:
            print(works())
    """,
    "a_signal_handler_may_raise_what_it_likes": """
        def handler(*_):
            raise TimeoutError
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        try:
            endless()
        except TimeoutError:
            print(works())
    """,
    "exit_does_not_wait_for_a_daemons_kernel": """
        threading.Thread(target=endless, daemon=True).start()
        time.sleep(0.5)
        print(threading.active_count() == 2)
    """,
    "exit_is_safe_while_a_daemon_compiles": """
        def compile_for_ever():
            x = dr.arange(Float, 100_000)
            while True:
                x = dr.sin(x)
                dr.eval(x * 2)
        threading.Thread(target=compile_for_ever, daemon=True).start()
        time.sleep(0.3)
        print(works())
    """,
    "a_child_forked_beside_a_busy_thread_works": """
        def spin():
            while works(): pass
        threading.Thread(target=spin, daemon=True).start()
        statuses = []
        for _ in range(5):
            time.sleep(0.03)
            child = os.fork()
            if child == 0:
                signal.alarm(30)
                raise SystemExit(0 if works(2_000_000) else 1)
            statuses.append(os.waitpid(child, 0)[1])
        print(not any(statuses))
    """,
    "threads_may_share_one_object": """
        from concurrent.futures import ThreadPoolExecutor
        shared = dr.zeros(Float, 100_000)
        def work(k):
            for _ in range(30):
                dr.scatter_add(shared, 1.0, dr.arange(UInt32, 100_000))
                assert shared.numpy()[k] >= 1
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        print(set(shared) == {120})
    """,
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_survives(run_script, name):
    if ON_CARD and "forked" in name:
        pytest.skip("a forked child cannot use its parent's card")
    assert run_script(PRELUDE + textwrap.dedent(SCRIPTS[name])).stdout == "True\n"
