"""A pytest plugin for a run of NetworkX's own tests. It writes down which of them the backend answered."""
import functools
import inspect
import json
import os

import pytest

from _nx_bdgraph import FUNCTIONS
from bdgraph import graph, networkx_backend

# The expected values are for the very sources that NetworkX draws from the seed.
OTHER_SAMPLES = ("test_scale_with_k_on_star_graph", "test_scale_with_k_on_cycle_graph")

jobs = []
answered = set()
tests_by_function = {name: [] for name in FUNCTIONS}


def counting(run_job):
    def counted(title, *arguments):
        facts = run_job(title, *arguments)
        jobs.append(title)
        return facts
    return counted


def watched(name, function):
    """A call counts only if a job of the command has run for it."""
    @functools.wraps(function)
    def call(*args, **kwargs):
        before = len(jobs)
        result = function(*args, **kwargs)
        if inspect.isgenerator(result):
            result = iter(list(result))
        if len(jobs) > before:
            answered.add(name)
        return result
    return call


def pytest_configure():
    graph.run_job = counting(graph.run_job)
    for name in FUNCTIONS:
        setattr(networkx_backend, name, watched(name, getattr(networkx_backend, name)))


def pytest_collection_modifyitems(items):
    for item in items:
        if item.originalname in OTHER_SAMPLES:
            arguments = item.callspec.params
            if arguments["k"] is not None and not arguments["endpoints"]:
                item.add_marker(pytest.mark.xfail(reason="other samples", raises=AssertionError))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    answered.clear()


def pytest_runtest_logreport(report):
    if report.when == "call" and report.passed:
        for name in answered:
            tests_by_function[name].append(report.nodeid)


def pytest_sessionfinish():
    with open(os.environ["BDGRAPH_TEST_REPORT"], "w") as file:
        json.dump(tests_by_function, file)
