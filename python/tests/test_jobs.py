"""A job as a process: how it is found, started, shown, limited and stopped."""
import os
import signal
import subprocess
import sys
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from jupyter_client.manager import start_new_kernel

import bdgraph
from bdgraph.process import find_command
from support import is_alive, open_files_in, opened, random_graph, values

OPEN = "import bdgraph; graph = bdgraph.open({'a': [1, 2, 3], 'b': [2, 3, 1]}, ranks=2)\n"
ENDLESS = "graph.pagerank(iterations=4_000_000_000)\n"

# After an interrupt it goes on, as a notebook does, and stays until its input ends.
INTERRUPTED = """
import multiprocessing, psutil, signal, sys
multiprocessing.set_start_method("forkserver")  # As from Python 3.14.
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    {}
except KeyboardInterrupt:
    print("interrupted", psutil.Process().children(), graph.bfs(1)["hops"].to_pylist(), flush=True)
sys.stdin.read()
"""


@contextmanager
def script(code, make_stderr=os.openpty):
    reading, writing = make_stderr()
    if os.isatty(writing):
        termios.tcsetwinsize(writing, (24, 80))
    streams = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=writing)
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **streams) as python:
        os.close(writing)
        python.stderr = open(reading, "rb")
        try:
            yield python
        finally:
            python.kill()


def read_stderr_until(python, text):
    seen = b""
    while text not in seen:
        piece = b""
        with suppress(OSError):  # A terminal ends with EIO.
            piece = python.stderr.read1()
        assert piece, seen.decode()
        seen += piece
    return seen


def wait_for_bar(python, text):
    """Returns the job's processes."""
    read_stderr_until(python, text)
    return psutil.Process(python.pid).children(recursive=True)


def wait_until(condition):
    """CTest's limit ends a wait that never does."""
    while not condition():
        time.sleep(0.02)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to python", "to the group"])
def test_an_interrupt_stops_the_job_and_leaves_the_graph_usable(send, scratch):
    with script(OPEN + INTERRUPTED.format(ENDLESS)) as python:
        job = wait_for_bar(python, b"pagerank: iteration")
        assert [process.name() for process in job].count("bdgraph") == 2
        send(python.pid, signal.SIGINT)
        assert python.stdout.readline() == b"interrupted [] [0, 1, 2]\n"
        assert list(filter(is_alive, job)) == []
        assert len(open_files_in(scratch, python.pid)) == 1


def test_an_interrupt_stops_an_import(tmp_path, scratch):
    os.mkfifo(tmp_path / "edges")
    call = f"bdgraph.open('{tmp_path}/edges', store='{tmp_path}/g.bdg')"
    with script(OPEN + INTERRUPTED.format(call)) as python, open(tmp_path / "edges", "w") as edges:
        print(1, 2, file=edges, flush=True)
        job = wait_for_bar(python, b"import")
        python.send_signal(signal.SIGINT)
        assert python.stdout.readline() == b"interrupted [] [0, 1, 2]\n"
        assert job and list(filter(is_alive, job)) == []
    assert os.listdir(tmp_path) == ["edges"]


@pytest.mark.parametrize("stage", ["import", "pagerank"])
def test_the_job_dies_with_python(stage, tmp_path):
    # An import that waits for its input says nothing, so no broken pipe would end it.
    os.mkfifo(tmp_path / "edges")
    with script(OPEN + (ENDLESS if stage == "pagerank" else f"bdgraph.open('{tmp_path}/edges')")) as python:
        job = wait_for_bar(python, stage.encode())
    assert job
    wait_until(lambda: not any(map(is_alive, job)))


def test_a_job_that_is_killed_is_an_error():
    caught = f"try: {ENDLESS}except bdgraph.Error as error: print(type(error).__name__, error)"
    with script(OPEN + caught) as python:
        job = wait_for_bar(python, b"pagerank: iteration")
        next(process for process in job if process.name() == "bdgraph").kill()
        said = python.stdout.read().decode()
    assert said.startswith("Error ") and "rank" in said and "SIGKILL" in said


def test_jupyter_shows_progress_and_interrupts(tmp_path):
    manager, client = start_new_kernel(env=dict(os.environ, IPYTHONDIR=str(tmp_path)))
    try:
        job = []

        def interrupt_at_the_bar(message):
            if not job and "pagerank: iteration" in str(message["content"].get("text")):
                job.extend(psutil.Process(manager.provisioner.pid).children(recursive=True))
                manager.interrupt_kernel()

        reply = client.execute_interactive(OPEN + ENDLESS, output_hook=interrupt_at_the_bar,
                                           stop_on_error=False)
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        assert job and list(filter(is_alive, job)) == []
        reply = client.execute_interactive("", user_expressions={"hops": "graph.bfs(1)['hops'].to_pylist()"})
        assert reply["content"]["user_expressions"]["hops"]["data"]["text/plain"] == "[0, 1, 2]"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


AT_ONCE = """
import bdgraph, sys
bdgraph.progress.DELAY_SECONDS = 0
bdgraph.open(dict(a=[1], b=[2]), progress={}).wcc()
print("finished", file=sys.stderr)
"""


def test_progress_is_drawn_on_a_terminal():
    with script(AT_ONCE.format(True)) as python:
        assert b"copy" in read_stderr_until(python, b"finished")


@pytest.mark.parametrize("wanted, make_stderr", [(False, os.openpty), (True, os.pipe)], ids=["off", "log"])
def test_progress_is_not_drawn(wanted, make_stderr):
    with script(AT_ONCE.format(wanted), make_stderr) as python:
        assert read_stderr_until(python, b"finished").strip() == b"finished"
        assert python.stdout.read() == b""


# 12 million edges are 183 MiB as they are given.
STREAMED = """
import numpy as np, pyarrow as pa, sys, bdgraph
draw = np.random.default_rng(1)
schema = pa.schema({"a": pa.int64(), "b": pa.int64()})
batches = (pa.record_batch(list(draw.integers(100_000, size=(2, 100_000))), schema) for _ in range(120))
bdgraph.open({"a": [1], "b": [2]}).wcc()
print(flush=True)
sys.stdin.readline()
graph = bdgraph.open(pa.RecordBatchReader.from_batches(schema, batches), mem="32M", progress=False)
print(graph.edge_count, len(graph.wcc()))
"""


def anonymous_bytes(python):
    total = 0
    try:
        # Until it has called exec, a child shows its parent's memory.
        for process in [python, *(each for each in python.children(True) if each.exe() != python.exe())]:
            memory = process.memory_info()
            total += memory.rss - memory.shared
    except psutil.NoSuchProcess:
        pass
    return total


def test_a_stream_far_larger_than_the_budget_is_never_in_memory():
    with script(STREAMED, os.pipe) as python:
        python.stdout.readline()
        process = psutil.Process(python.pid)
        before = peak = anonymous_bytes(process)
        python.stdin.close()
        while python.poll() is None:
            peak = max(peak, anonymous_bytes(process))
            time.sleep(0.02)
        assert python.stdout.read() == b"12000000 100000\n", python.stderr.read()
    # The budget, and as much again for a batch in Python and in the program that reads Arrow.
    assert peak - before < 64 << 20


def launched_by(launcher):
    code = OPEN + "print(graph.bfs(1)['hops'].to_pylist())"
    return subprocess.run([launcher, "-n", "2", sys.executable, "-c", code], capture_output=True, text=True)


def test_python_may_itself_be_a_rank_of_mpich(monkeypatch):
    monkeypatch.setenv("BDMPI_RANK", "1")
    output = launched_by(os.environ["BDMPI_TEST_MPICH_MPIEXEC"])
    assert (output.returncode, output.stdout.count("[0, 1, 2]")) == (0, 2), output.stderr


def test_but_not_of_bdmpiexec():
    output = launched_by(Path(find_command()).with_name("bdmpiexec"))
    assert output.returncode != 0 and "start Python without bdmpiexec" in output.stderr


def test_nodes_hosts_and_threads_change_no_answer(tmp_path, monkeypatch):
    graph = opened(random_graph(directed=True))
    expected = graph.pagerank()
    with ThreadPoolExecutor(2) as threads:
        views = [graph.using(nodes=2, ranks=1, mem=64 << 20), graph.using(ranks=3)]
        assert list(threads.map(bdgraph.Graph.pagerank, views)) == [expected] * 2
    monkeypatch.setenv("HYDRA_LAUNCHER", "fork")  # With this launcher, every host is this one.
    with opened(random_graph(directed=True), hosts=["localhost", "127.0.0.1"], shared=tmp_path) as spread:
        assert spread.pagerank() == expected
        assert len(os.listdir(tmp_path)) == 1
    assert os.listdir(tmp_path) == []


def test_checkpoints_and_traces_go_to_their_folders(tmp_path):
    graph = bdgraph.open({"a": [1], "b": [2]}, trace=tmp_path / "trace")
    assert values(graph.using(checkpoint=tmp_path / "saved").bfs(1)) == {1: 0, 2: 1}
    assert os.listdir(tmp_path / "trace")
    (tmp_path / "file").touch()
    with pytest.raises(bdgraph.Error, match="file"):
        graph.using(checkpoint=tmp_path / "file" / "saved", trace=tmp_path / "second").pagerank()


def test_the_command_can_be_chosen(tmp_path, monkeypatch):
    monkeypatch.setenv("BDGRAPH", str(tmp_path / "absent"))
    with pytest.raises(bdgraph.Error, match="BDGRAPH is set to .*absent, which is not a program"):
        bdgraph.open({"a": [1], "b": [2]})
