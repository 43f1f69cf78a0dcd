"""The parts of src/hooks and specs/hooks share variables, so they are checked as whole scripts."""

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
        "command": packed().command.read_text(),
        "installer": packed()["sh"].read_text().split("\nexit\n__PAYLOAD")[0],
        "paths": (tmp_path / NAME / "libexec" / f"{NAME}-paths").read_text(),
        "env": (tmp_path / NAME / "env.sh").read_text(),
        **{name: control[name].decode() for name in ("postinst", "postrm")},
        **{tag: rpm_query(packed()["rpm"], "--queryformat", f"%{{{tag}}}") for tag in RPM_SCRIPTS},
    }
    for tag, name in ("POSTIN", "postinst"), ("POSTUN", "postrm"):
        assert "#!/bin/sh\n" + scripts.pop(tag) == scripts[name]
    for name, text in scripts.items():
        assert text.count("\n") > 3, name
        (tmp_path / name).write_text(text)
    # SC2317 takes a function that is called by its name, as each visitor is, for unreachable.
    run("shellcheck", "--shell=sh", "--format=gcc", "--exclude=SC2317", *scripts)
