"""The scripts of specs/, as they are shipped: with their holes filled."""

import pytest

from support import need, run
from support.packages import files_of, rpm_query
from support.placement import NAME

RPM_SCRIPTS = ("POSTIN", "POSTUN", "FILETRIGGERSCRIPTS", "TRANSFILETRIGGERSCRIPTS")


@pytest.mark.slow
def test_every_script_as_it_is_shipped(packed, tmp_path):
    need("shellcheck")
    control = files_of(packed()["deb"], "--ctrl-tarfile")
    run("tar", "-xf", packed()["tar"])
    scripts = {
        "installer": packed()["sh"].read_text().split("\nexit\n__PAYLOAD")[0],
        "env": (tmp_path / NAME / "env.sh").read_text(),
        **{name: control[name].decode() for name in ("postinst", "postrm")},
        **{tag: rpm_query(packed()["rpm"], "--queryformat", f"%{{{tag}}}") for tag in RPM_SCRIPTS},
    }
    for name in ("postinst", "postrm", *RPM_SCRIPTS):
        assert scripts[name].count("\n") < 25, f"{name} is no longer a few lines"
    for name, text in scripts.items():
        assert text.count("\n") > 3, name
        (tmp_path / name).write_text(text)
    run("shellcheck", "--shell=sh", "--format=gcc", *scripts)
