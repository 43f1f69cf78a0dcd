"""The example's weekly job, with Intel's real runtime in a wheel and a git server on loopback."""

import shutil
import zipfile
from pathlib import Path

import pytest

from support import BUILD, TOP, conda_prefix, need, oneapi_prefix, run, write_json
from support.loaders import RUNTIME_FILES
from support.sample import working_sample
from support.sites import Keyring
from support.upstream import Server, commit_all, git_backend

WORKFLOW = TOP / "examples/github-workflow.yml"
GIT = ("git", "-c", "user.name=urpack tests", "-c", "user.email=tests@urpack.invalid")
RELEASE, RUNTIME = "2026.2", "2026.2.1"


def test_the_workflow_passes_actionlint():
    run(conda_prefix("actionlint") / "bin/actionlint", WORKFLOW)


def runtime_wheel(directory):
    """Intel's files as one wheel, where pip would get several."""
    prefix, name = oneapi_prefix(RUNTIME), f"intel_sycl_rt-{RUNTIME}"
    patterns = ["include/**/*", *(f"lib/{name}" for name in [*RUNTIME_FILES, "libhwloc.so*"])]
    directory.mkdir()
    with zipfile.ZipFile(directory / f"{name}-py3-none-any.whl", "w") as wheel:
        for path in {path for pattern in patterns for path in prefix.glob(pattern)}:
            if path.is_file():
                wheel.write(path, f"{name}.data/data/{path.relative_to(prefix)}")
        for file, text in {
            "METADATA": f"Metadata-Version: 2.1\nName: intel-sycl-rt\nVersion: {RUNTIME}\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
            "RECORD": "",
        }.items():
            wheel.writestr(f"{name}.dist-info/{file}", text)
    return directory


@pytest.fixture
def tag_upstream(tmp_path):
    """Writes a manifest that pins the sample. tag_upstream(TAG, CODE) adds code to the source."""
    need("git")
    source = working_sample(tmp_path / "upstream/llvm", RUNTIME)

    def tag(name, code=""):
        with open(source / "unified-runtime/source/common/pool.cpp", "a") as file:
            file.write(f"// {name}\n{code}\n")
        run(*GIT, "-C", source, "commit", "-qam", name)
        run(*GIT, "-C", source, "tag", name)

    with Server(fallback=git_backend(source.parent)) as server:
        pin = {"tag": "v0.1.0", "commit": commit_all(source), "git": f"{server.url}/llvm"}
        items = [{"backend": "cuda", "oneapi_version": RELEASE}]
        release = {"source": pin, "mends": {"off": ["all"]}}
        write_json(Path("manifest.json"), {"items": items, "releases": {RELEASE: release}})
        yield tag


def run_workflow(runner, env):
    """Runs the named steps until one fails, and stands in for the actions. Gives their results."""
    jobs = pytest.importorskip("yaml").safe_load(WORKFLOW.read_text())["jobs"]
    assert jobs["publish"]["needs"] == "build"
    results = []
    for name, job in jobs.items():
        top = runner / name
        run("git", "clone", "main.git", top)
        run("git", "clone", "pages.git", top / "site")
        (top / "build").symlink_to(BUILD)
        (top / "tests").symlink_to(TOP / "tests")
        if name == "publish":
            (top / "pins").mkdir()
            shutil.copy(runner / "build/manifest.json", top / "pins")
            if any((runner / "build").glob("dist/*")):
                shutil.copytree(runner / "build/dist", top / "dist")
            shutil.rmtree(runner / "build/runtimes")
        for step in (step for step in job["steps"] if "name" in step):
            shell = ["bash", "-eo", "pipefail", "-c", step["run"]]
            results.append(run(*shell, cwd=top, env=env, status=None))
            if results[-1].returncode:
                return results
    return results


@pytest.mark.slow
def test_a_new_tag_a_quiet_week_and_a_tag_that_breaks(site, keyring, tag_upstream, kit, tmp_path):
    need("jq", "dpkg-deb")
    pytest.importorskip("ensurepip")
    key = keyring.new_key("Runner <runner@example.org>", passphrase="secret")
    for name in ("main", "pages"):
        run("git", "init", "--bare", f"{name}.git")
    run("git", "clone", "main.git", "own")
    shutil.copy("manifest.json", "own")
    for words in ("add .", "commit -m manifest", "push"):
        run(*GIT, "-C", "own", *words.split())
    tag_upstream("v0.1.1")
    tag_upstream("v0.2.0")
    env = {
        "SITE_URL": site.url,
        "FINGERPRINT": key,
        "KEY": keyring.gpg("--armor", "--export-secret-keys", key, passphrase="secret").stdout,
        "PASSPHRASE": "secret",
        "GITHUB_ACTOR": "runner",
        "XDG_CACHE_HOME": tmp_path / "cache",
        "CUDAToolkit_ROOT": kit / "cuda",
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": runtime_wheel(tmp_path / "wheels"),
    }

    def week(number):
        with Keyring() as empty:
            variables = {**env, **empty.env, "GITHUB_RUN_NUMBER": number}
            return run_workflow(tmp_path / f"run-{number}", variables)

    for number, opened in ((1, 2), (2, 0)):
        results = week(number)
        assert results[-1].returncode == 0, results[-1].stderr
        printed = "".join(result.stdout for result in results)
        assert "\n::warning::v0.2.0 is likely oneAPI" in printed
        assert printed.count("opens with the libsycl in") == opened

    # It compiles and passes the audit, and only a program that loads it can tell.
    tag_upstream("v0.1.2", "#include <cstdlib>\nstatic int stop = (std::_Exit(7), 0);")
    last = week(3)[-1]
    assert last.returncode and "a SYCL program ends with status 7" in last.stderr

    run("git", "clone", "pages.git", site.path)
    attested = {path.name: path.read_bytes() for path in Path("run-1/publish/new").iterdir()}
    served = [path for path in site.path.glob("packages/**/*") if path.is_file()]
    assert attested == {path.name: path.read_bytes() for path in served}
    views = site.views(unversioned=True)
    assert set(attested) == views["sums"] and len(attested) == 11 and len(views["pip"]) == 1
    assert not any(Path("run-2/publish/new").iterdir())
    for name, commits in (("main", "2"), ("pages", "1")):
        counted = run("git", "-C", f"{name}.git", "rev-list", "--count", "HEAD")
        assert counted.stdout.split() == [commits]
    assert '"v0.1.1"' in run("git", "-C", "main.git", "show", "HEAD:manifest.json").stdout


@pytest.mark.slow
def test_an_adapter_that_declines_does_not_pass_for_opened(bench):
    package = bench.adapter("2026.1").deb
    said = run(TOP / "tests/smoke/open-packages", oneapi_prefix(RUNTIME), package, status=1).stderr
    assert "shows 0 GPUs, not 1" in said
