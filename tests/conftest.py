import os
import re
import sys

import pytest

if sys.version_info < (3, 9):  # noqa: UP036
    raise pytest.UsageError(
        "the tests need Python 3.9; name one, as in make check PYTHON=python3.11"
    )

# The modules that define fixtures.
pytest_plugins = ["support.sample", "support.loaders", "support.machine", "support.sites"]

# These files test the hooks, the adapter, package managers, compilers and the page. No sanitizer
# reaches those, and tests/cli runs the code of urpack's that makes them.
UNSANITIZED = (
    r"install/(?!test_install\.py)|mends/|guard/(?!test_agreement|test_build_fit)"
    r"|cli/test_(setup|manual|flags_projects|flags_objects|flags_build_tools|repo_page)"
    r"|cli/test_(flags_tuning|build_hip|build_mends)"
)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--exhaustive", action="store_true", help="run every test")
    parser.addoption("--sanitized", action="store_true", help="only tests that run urpack's C")


def is_wanted(config, item):
    if config.getoption("--sanitized") and re.match(UNSANITIZED, item.nodeid):
        return False
    if config.getoption("--exhaustive"):
        return True
    if item.get_closest_marker("exhaustive"):
        return False
    return config.getoption("--slow") or not item.get_closest_marker("slow")


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(config, item)])
    items[:] = [item for item in items if is_wanted(config, item)]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """CI has everything installed, so there a skip is a failure."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("URPACK_TEST_STRICT"):
        report.outcome = "failed"
        report.longrepr = f"skipped, which URPACK_TEST_STRICT forbids: {report.longrepr[2]}"


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
