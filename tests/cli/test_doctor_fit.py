"""The verdict on fit as doctor tells it, and doctor with an adapter that carries the guard."""

import re
import shlex
import shutil

import pytest

from support import URPACK
from support.libraries import loader, tables_of
from support.machine import FILE, SONAME, checks, findings, link, share, stubs, write
from support.sample import NO_MENDS, working_sample

MODES = pytest.mark.parametrize("mode", [[], ["--static"]], ids=["live", "static"])


@pytest.fixture
def guarded(machine, bench):
    machine.place(bench.adapter().library)
    return machine


def use_2025_2(machine):
    lib = machine.add_runtime("2025.2")
    shutil.rmtree(machine.umf)
    machine.path[:2] = [lib, machine.root / "umf/0.11/lib"]
    return lib


def place_one_built_by_hand(machine, **options):
    """The loader goes by its own layout once it has a second adapter, or with this variable."""
    machine.env["UR_ENABLE_LOADER_INTERCEPT"] = "1"
    machine.place(machine.parts.build_adapter(machine.top / "new" / FILE, by_hand=True), **options)


class TestGuarded:
    @pytest.mark.parametrize("trouble", ["nothing", "no link", "stubs", "a copy"])
    def test_what_the_guard_copes_with_is_no_finding(self, guarded, trouble):
        plain = guarded.driver / "libcuda.so"
        if trouble == "no link":
            plain.unlink()
        elif trouble == "stubs":
            guarded.path.insert(0, stubs())
        elif trouble == "a copy":
            write(plain, plain.read_bytes())
        assert guarded.gpus_in_sycl_ls() == 1
        assert findings(guarded.doctor()) == findings(guarded.doctor("--static")) == []

    def test_a_stub_with_the_drivers_name_is_still_a_failure(self, guarded):
        stub = write(guarded.top / "stubs/libcuda.so.1", (stubs() / "libcuda.so").read_bytes())
        guarded.path.insert(0, stub.parent)
        guarded.cure("stub-library", stub, "see no GPU")

    @pytest.mark.parametrize(
        "name, value, check, words",
        [
            ("MOCK_ERROR", 803, "driver-start", "kernel module"),
            ("MOCK_FAULT", "prohibited", "compute-mode", "GPU 0"),
            ("MOCK_FAULT", "context-full", "gpu-state", "GPU 0 has no free memory"),
            ("MOCK_FAULT", "context-crash", "gpu-state", "crashed (Aborted)"),
            ("CUDA_VISIBLE_DEVICES", "", "visible-devices", "hides every GPU"),
            ("UR_CUDA_MAX_LOCAL_MEM_SIZE", "max", "local-memory", "not a positive number"),
        ],
    )
    def test_a_fault_that_the_guard_softens_is_still_found(
        self, guarded, name, value, check, words
    ):
        guarded.env[name] = value
        assert guarded.gpus_in_sycl_ls() == 0
        assert "run '" not in guarded.diagnose(check, words)["cause"]

    def test_a_missing_library_is_still_found(self, guarded):
        shutil.rmtree(guarded.umf)
        assert guarded.gpus_in_sycl_ls() == 0
        guarded.diagnose("library-missing", "libumf.so.1")

    def test_umf_and_hwloc_off_the_path_are_no_fault(self, guarded):
        """The adapter finds them in oneAPI's own tree, as it must under EasyBuild's module."""
        guarded.path = [guarded.lib, guarded.driver]
        link(guarded.root / "tcm/latest", "1.4")
        assert guarded.gpus_in_sycl_ls() == 1
        assert findings(guarded.doctor()) == findings(guarded.doctor("--static")) == []
        guarded.path = [guarded.driver]
        (guarded.root / "easybuild").mkdir()
        assert checks(guarded.doctor("--oneapi-root", guarded.root), "failure") == []

    def test_a_login_node(self, guarded):
        guarded.env = {}
        assert checks(guarded.doctor(status=3)) == ["no-gpu"]

    @MODES
    def test_it_knows_its_release_without_a_receipt(self, guarded, bench, mode):
        guarded.place(bench.adapter().library, use_2025_2(guarded), receipt=False)
        guarded.remove_adapter()
        (finding,) = findings(guarded.doctor(*mode, status=1), "failure")
        assert finding["check"] == "adapter-release"
        assert "built for oneAPI 2025.3" in finding["cause"] and "declines" in finding["cause"]


class TestUnguarded:
    def test_slots_that_lie_differently(self, machine):
        place_one_built_by_hand(machine, receipt=False)
        assert machine.gpus_in_sycl_ls() == 0
        machine.diagnose("adapter-load", "built by hand")
        assert checks(machine.doctor("--static"), "warning") == ["adapter-unknown"]

    def test_the_needs_of_another_releases_adapter_are_not_the_fault(self, machine):
        machine.remove_adapter()
        machine.place(machine.parts.adapter(), use_2025_2(machine))
        (finding,) = findings(machine.doctor(status=1), "failure")
        assert finding["check"] == "adapter-release" and "umf" not in finding["remedy"]
        assert "the package oneapi-ur-cuda-2025.2 " in finding["remedy"]

    def test_in_a_release_that_has_no_package_it_is_taken_out(self, machine):
        old = loader(machine.root / "compiler/2025.1/lib", "2025.1", ["Global"]).parent
        machine.place(machine.parts.adapter(), old)
        (finding,) = findings(machine.doctor())
        machine.apply(re.match("run '([^']*)'", finding["remedy"])[1])
        assert findings(machine.doctor()) == [] and not (old / SONAME).exists()

    def test_a_fit_that_files_cannot_tell_is_said(self, machine):
        tables = tables_of("2025.3")
        lib = loader(machine.root / "compiler/2031.4/lib", "2031.4", tables).parent
        write(lib / SONAME, (machine.lib / FILE).read_bytes())
        machine.path[0] = lib
        (finding,) = findings(machine.doctor("--static"))
        assert (finding["check"], finding["severity"]) == ("adapter-unknown", "warning")
        assert "no guard" in finding["cause"]


@pytest.mark.slow
class TestTheInstallCommandsThatItPrints:
    @pytest.fixture(scope="class")
    def inputs(self, kit, tmp_path_factory):
        """In place of the downloads, and with one cache, so that the sample is compiled once."""
        top = tmp_path_factory.mktemp("inputs")
        words = ["--source", working_sample(top / "source"), "--cache", top / "cache"]
        return shlex.join(
            map(str, [*words, *NO_MENDS, "--cuda", kit / "cuda", "--umf", kit / "umf"])
        )

    @pytest.fixture
    def follow(self, machine, inputs):
        def run_printed(remedy, which=0):
            command = re.findall("'(urpack install [^']*)'", remedy)[which]
            command = command.replace("DIR", str(machine.top / "own"))
            machine.apply(f"{URPACK.parent}/{command} {inputs}")

        return run_printed

    def test_in_a_python_environment(self, machine, follow):
        venv = share(machine.parts.runtime("2025.3") / "compiler/2025.3", machine.top / "venv")
        machine.env["VIRTUAL_ENV"], machine.path[0] = venv, venv / "lib"
        follow(machine.diagnose("adapter-missing", venv)["remedy"])
        assert findings(machine.doctor()) == [] and machine.gpus_in_sycl_ls() == 1

    def test_over_a_misfit_that_a_package_placed(self, machine, follow):
        place_one_built_by_hand(machine)
        follow(machine.diagnose("adapter-load")["remedy"])
        assert findings(machine.doctor()) == [] and machine.gpus_in_sycl_ls() == 1

    def test_over_the_adapter_of_an_older_installer(self, machine, follow):
        machine.place(machine.parts.build_adapter(machine.top / "old" / FILE, build=None))
        receipt = machine.lib / ".oneapi-ur-cuda.receipt"
        write(receipt, receipt.read_text() + "placed_by=installer\n")
        (warning,) = findings(machine.doctor())
        follow(warning["remedy"])
        assert findings(machine.doctor()) == [] and machine.gpus_in_sycl_ls() == 1

    def test_with_no_right_to_write(self, machine, follow):
        machine.remove_adapter()
        machine.lib.chmod(0o555)
        follow(machine.diagnose("adapter-missing")["remedy"], which=1)
        machine.apply(f". {machine.top}/own/env.sh")
        assert findings(machine.doctor()) == [] and machine.gpus_in_sycl_ls() == 1

        write((machine.top / "own/lib" / SONAME).resolve(), "junk")
        follow(machine.diagnose("adapter-damaged")["remedy"])
        assert findings(machine.doctor()) == [] and machine.gpus_in_sycl_ls() == 1
