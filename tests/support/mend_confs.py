"""The mends as src/adapter/mends describes them, for tests that cover whichever there are."""

import re

from support import TOP


def read_conf(path):
    """Each paragraph as a dictionary, with each value as a list of words."""
    text = re.sub(r"^#.*\n", "", path.read_text(), flags=re.M)
    return [
        {name: value.split() for name, value in re.findall(r"^(\S+):(.*(?:\n .*)*)", part, re.M)}
        for part in text.split("\n\n")
    ]


CONFS = {path.parent.name: read_conf(path) for path in TOP.glob("src/adapter/mends/*/mend.conf")}


def field(mend, name):
    return CONFS[mend][0].get(name, [])


def mends_of(backend):
    return sorted(mend for mend in CONFS if backend in field(mend, "Backends"))
