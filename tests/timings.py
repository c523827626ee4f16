"""How long the tests took when they were last timed, which `pytest --record-timings` notes.

The longest files start first, so that the processes end together. A test that is noted as long
counts as slow, without a mark to keep up by hand.
"""

import json
from collections import Counter
from pathlib import Path
from time import perf_counter

import pytest

FILE = Path(__file__).with_suffix(".json")
SLOW_SECONDS = 1.5  # for all of a test's cases together, or for a fixture that it needs


def pytest_addoption(parser):
    parser.addoption("--record-timings", action="store_true", help=f"update {FILE.name}")


def pytest_configure(config):
    if config.getoption("--record-timings"):
        config.pluginmanager.register(Recorder())


def noted():
    return json.loads(FILE.read_text())


def place_of(node_id):
    file, _, test = node_id.partition("::")
    return file, test.partition("[")[0]


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(config, items):
    timings = noted()
    for item in items:
        file, test = place_of(item.nodeid)
        if "browser" in item.fixturenames or test in timings.get(file, {}).get("slow", ()):
            item.add_marker(pytest.mark.slow)
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: -timings.get(place_of(item.nodeid)[0], {}).get("seconds", 0))


class Recorder:
    def __init__(self):
        self.fixtures, self.tests, self.waits = Counter(), Counter(), Counter()

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef, request):
        started = perf_counter()
        value = yield
        if fixturedef.scope == "module":
            self.fixtures[request.path, fixturedef.argname] += perf_counter() - started
        return value

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        """Any test that needs a file's fixture would wait for it, if the others were left out."""
        report = yield
        report.wait = sum(self.fixtures[item.path, name] for name in item.fixturenames)
        return report

    def pytest_runtest_logreport(self, report):
        self.tests[place_of(report.nodeid)] += report.duration
        self.waits[place_of(report.nodeid)] = getattr(report, "wait", 0)

    def pytest_sessionfinish(self, session):
        if hasattr(session.config, "workerinput"):
            return
        root = session.config.rootpath
        timings = {file: own for file, own in noted().items() if (root / file).exists()}
        timings |= {file: {"seconds": 0, "slow": []} for file, _ in self.tests}
        for (file, test), seconds in sorted(self.tests.items()):
            timings[file]["seconds"] += seconds
            if max(seconds, self.waits[file, test]) >= SLOW_SECONDS:
                timings[file]["slow"].append(test)
        for own in timings.values():
            own["seconds"] = round(own["seconds"])
        FILE.write_text(json.dumps(timings, indent=1, sort_keys=True) + "\n")
