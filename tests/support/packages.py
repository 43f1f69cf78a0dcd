"""Makes packages with urpack pack, and reads them back with rpm's and dpkg's own programs."""

import io
import tarfile
from pathlib import Path

from support import need, run, urpack_json, write_json

NAME = "oneapi-ur-cuda-2025.3"
FILE = "libur_adapter_cuda.so.0.12.0"
KINDS = ("rpm", "deb")

# Special to a spec, a control file, a shell, JSON or a template, and not ASCII.
HOSTILE = "'\" %{name} %(touch ran) %% $(touch ran) `touch ran` ${Newline} @NAME@ \\n # é 日本"


def pack(library, *flags, output="dist", manifest=None, **options):
    """The files that were made, by format. `manifest` is the manifest's JSON value."""
    if manifest is not None:
        flags += ("--manifest", write_json(Path(f"{output}.json"), manifest))
    if not {"sh", "tar"} & set(",".join(map(str, flags)).split(",")):
        # It would not be in the result, and takes longer than all the rest.
        flags += ("--no-node-program",)
    made = urpack_json("pack", "--library", library, "--output", output, *flags, **options)
    return {file["format"]: Path(file["path"]).resolve() for file in made["files"]}


def rpm_query(package, *arguments):
    need("rpm")
    # With a database of its own, so that it makes none in the home directory.
    database = Path("empty-rpm-database").resolve()
    return run("rpm", "--dbpath", database, "--query", "--package", *arguments, package).stdout


def rpm_tag(package, tag):
    return rpm_query(package, "--queryformat", f"%{{{tag}}}")


def rpm_tags(package, tag):
    return rpm_query(package, "--queryformat", f"[%{{{tag}}}\n]").splitlines()


def deb_field(package, field):
    need("dpkg-deb")
    return run("dpkg-deb", "--field", package, field).stdout.removesuffix("\n")


def archive_of(package, part="--fsys-tarfile"):
    """A package's payload as an open tar file; with --ctrl-tarfile, a deb's control files."""
    if package.suffix == ".rpm":
        need("rpm2archive")
        data = run("rpm2archive", "-", input=package.read_bytes(), text=False).stdout
    else:
        need("dpkg-deb")
        data = run("dpkg-deb", part, package, text=False).stdout
    return tarfile.open(fileobj=io.BytesIO(data))


def files_of(package, part="--fsys-tarfile"):
    """By path from the top: a file's bytes, a link's target, or None for a directory."""
    with archive_of(package, part) as archive:
        return {
            member.name.removeprefix(".").removeprefix("/"): (
                archive.extractfile(member).read() if member.isfile() else member.linkname or None
            )
            for member in archive
            if member.name != "."
        }


def scripts_of(package):
    """The hooks and triggers as text; empty for a package without any."""
    if package.suffix == ".rpm":
        return rpm_query(package, "--scripts", "--triggers", "--filetriggers")
    control = files_of(package, "--ctrl-tarfile")
    return "".join(
        f"{name}:\n{text.decode()}"
        for name, text in control.items()
        if name not in ("control", "remover")
    )
