"""urpack repo and GnuPG: which keys sign, with no terminal, and what rpm makes of it."""

import json
import re
import time
from pathlib import Path

import pytest

from support import need, run
from support.sites import Keyring, clock_at, pack


def rpm_check(site, package, status=0):
    need("rpmkeys")
    rpm = ["rpmkeys", "--dbpath", Path("database").resolve(), "--define", "_pkgverify_level all"]
    run(*rpm, "--import", site / "key.asc")
    return run(*rpm, "--checksig", "--verbose", package, status=status).stdout


def only_rpm(directory):
    (package,) = Path(directory).glob("*.rpm")
    return package


def fingerprints(keyring, path):
    shown = keyring.gpg("--with-colons", "--show-keys", path).stdout
    return re.findall(r"^pub:.*\nfpr:+(\w+):", shown, re.M)


def test_a_passphrase_comes_from_a_file_and_never_from_a_prompt(site):
    pack("dist")
    with Keyring() as site.keyring:
        site.keyring.key = site.keyring.new_key(
            "Locked <locked@example.org>", passphrase="pass wörd %0A"
        )
        site.keyring.stop_agent()
        assert "--passphrase-file" in site.refuses("dist", "No passphrase", timeout=30).stderr
        Path("secret").write_text("wrong\n")
        site.refuses("dist", "Bad passphrase", "--passphrase-file", "secret")
        site.refuses("dist", "cannot read missing", "--passphrase-file", "missing")
        Path("secret").write_bytes("\ufeffpass wörd %0A\r\n".encode())
        site.publish("dist", "--passphrase-file", "secret")
        assert len(site.views()) == 3
        site.keyring.stop_agent()
        site.publish("dist", "--passphrase-file", "/dev/stdin", input="pass wörd %0A")


def test_a_key_that_some_clients_refuse_must_be_meant(site, keyring):
    curve = keyring.new_key("Curve <curve@example.org>", "ed25519")
    pack("dist", formats="deb")
    site.publish("dist", keys=[curve])
    pack("dist", formats="rpm")
    site.refuses("dist", f"RHEL 8 cannot verify key {curve}", keys=[curve])
    assert "harm: RHEL 8" in site.publish("dist", "--force", keys=[curve]).stdout
    assert re.search(r"EdDSA/SHA\d+ Signature.*: OK", rpm_check(site, only_rpm(site / "packages")))
    assert site.publish_again("dist").stderr == ""

    short = keyring.new_key("Short <short@example.org>", "rsa1024")
    refused = site.refuses("dist", "RHEL 8 and apt 3 cannot verify", keys=[curve, short])
    assert "RSA of 1024 bits" in refused.stderr
    subkey = keyring.add_subkey(short, "ed25519")
    site.refuses("dist", f"{subkey}, which is EdDSA", keys=[curve, subkey])


def test_a_subkey_signs(site, keyring):
    pack("dist")
    primary = keyring.new_key("Offline <offline@example.org>", usage="cert")
    site.refuses("dist", "not for signing", keys=[primary])
    keyring.gpg("--quick-add-key", primary, "rsa2048", "sign")
    assert site.publish("dist", keys=["offline@example.org"]).stderr == ""
    assert re.search(r"RSA/SHA\d+ Signature.*: OK", rpm_check(site, only_rpm(site / "packages")))
    assert len(site.views()) == 3


def signer_of(site, *keys, options=(), env=None):
    """The key or subkey that urpack says has signed, after checking that it did; and its remarks."""
    result = site.publish("dist", "--json", *options, keys=keys or None, env=env)
    (said,) = json.loads(result.stdout)["signed_with"]
    verdict = site.keyring.gpg("--status-fd=1", "--verify", site / "SHA256SUMS.asc").stdout
    assert f"VALIDSIG {said} " in verdict
    return said, result.stderr + "".join(json.loads(result.stdout)["effects"])


def test_a_key_is_found_however_it_is_named_and_the_one_that_signs_is_told(site):
    pack("dist", formats="sh")
    with Keyring() as site.keyring:
        ring = site.keyring
        ring.new_key("Former <old-hpc@example.org>", "ed25519")
        key = ring.new_key("Site <hpc@example.org>", "ed25519", extra=ring.LONG_AGO)
        older = ring.add_subkey(key, "ed25519", extra=ring.LONG_AGO)
        newer = ring.add_subkey(key, "ed25519")
        as_on_the_page = " ".join(re.findall("....", key))
        for name, signer in {
            "hpc@example.org": newer,
            f" {as_on_the_page} ": newer,
            f"0x{key[-16:].lower()}": newer,
            f"{key}!": key,
            older: older,
            f"{older[-16:]}!": older,
        }.items():
            assert signer_of(site, name)[0] == signer, name
        assert f"signed by {key} (subkey {older})\n" in site.publish("dist", keys=[older]).stdout
        assert f"(subkey {older})" in site.publish_again("dist").stdout
        site.refuses("dist", "gpg --import", keys=[site / "key.asc"])


@pytest.mark.parametrize("usage", ["sign", "cert"])
def test_when_a_subkey_expires_every_rpm_still_verifies(site, usage):
    pack("dist", formats="rpm")
    with Keyring() as site.keyring:
        key = site.keyring.key = site.keyring.new_key_with_subkey(usage)
        first, _ = signer_of(site)
        published = only_rpm(site / "packages")
        second = site.keyring.replace_subkey(key)
        site.refuses("dist", f"pass --sign-key {key}", keys=[first])

        # Clients have the primary key, and not the new subkey.
        if usage == "cert":
            site.refuses("dist", f"no valid copy of key {second}")
        signer, _ = signer_of(site, options=["--force"] * (usage == "cert"))
        assert signer == (key if usage == "sign" else second)
        assert signer_of(site) == (signer, "")
    assert not published.exists() and len(site.views(unversioned=True)["dnf"]) == 3
    for package in site.path.rglob("*.rpm"):
        assert f"key ID {signer[-8:].lower()}: OK" in rpm_check(site, package)


def test_a_new_subkey_waits_until_nodes_have_had_time_to_upgrade(site):
    def after(days):
        return clock_at(time.time() + days * 86400)

    pack("dist", formats="deb")
    with Keyring() as site.keyring:
        ring = site.keyring
        key = ring.key = ring.new_key("Site <hpc@example.org>", "ed25519", usage="cert")
        first = ring.add_subkey(key, "ed25519", expires="60d")
        assert signer_of(site) == (first, "")
        site.refuses("dist", f"key {first} expires on", env=after(31))
        second = ring.add_subkey(key, "ed25519")
        site.refuses("dist", f"publish with --sign-key {key} first", keys=[second])

        signer, remarks = signer_of(site, env=after(31))
        assert signer == first and "The keys change" in remarks and "Publish again" in remarks
        assert signer_of(site, env=after(38))[0] == first
        signer, remarks = signer_of(site, env=after(46))
        assert signer == second and f"{second} signs from now on" in remarks


def test_a_key_that_is_extended_too_late_is_new_to_its_clients(site):
    pack("dist", formats="deb")
    with Keyring() as site.keyring:
        ring = site.keyring
        ring.key = ring.new_key("Site <hpc@example.org>", "ed25519", expires="60d")
        site.publish("dist")
        time.sleep(1)  # gpg dates its signatures in seconds
        ring.gpg("--quick-set-expire", ring.key, "2y")
        site.refuses("dist", "take the keys by hand", env=clock_at(time.time() + 61 * 86400))
        assert "The keys change" in signer_of(site)[1]
        site.publish("dist", env=clock_at(time.time() + 61 * 86400))


def test_a_key_whose_signing_secret_is_elsewhere_is_explained(site):
    pack("dist", formats="sh")
    with Keyring() as site.keyring:
        key = site.keyring.key = site.keyring.new_key("Card <card@example.org>", "ed25519", "cert")
        subkey = site.keyring.add_subkey(key, "ed25519")
        site.keyring.gpg("--yes", "--delete-secret-keys", f"{subkey}!")
        site.refuses("dist", f"the secret of {subkey}")


def test_what_sha1_binds_is_refused_with_a_cure_that_works(site):
    def cure(key):
        refused = site.refuses("dist", "bound by SHA-1", keys=[key])
        (command,) = re.findall(r": gpg (--cert-digest-algo .*)", refused.stderr)
        return site.keyring.gpg("--status-fd=1", *command.replace("4096", "2048").split()).stdout

    pack("dist", formats="sh")
    with Keyring() as site.keyring:
        ring = site.keyring
        key = ring.new_key("Old <old@example.org>", expires="20y", extra=ring.WITH_SHA1)
        cure(key)
        assert signer_of(site, key) == (key, "")
        added = re.search(r"KEY_CREATED . (\w+)", cure(ring.add_subkey(key, extra=ring.WITH_SHA1)))
        assert signer_of(site, key)[0] == key
        assert signer_of(site, added[1])[0] == added[1]


def test_a_key_that_cannot_be_used_is_named(site, keyring):
    pack("dist", formats="deb")
    site.refuses("dist", "--sign-key nobody: gpg has no such secret key", keys=["nobody"])
    site.refuses("dist", "not the name of a key", keys=[" "], status=2)
    site.refuses("dist", "names a key again", keys=[keyring.key, "packages@example.org"], status=2)
    twins = [keyring.new_key(f"Twin {n} <twin@example.org>", "ed25519") for n in (1, 2)]
    site.refuses("dist", ", ".join(twins), keys=["twin@example.org"])
    long_ago = ["--faked-system-time=20200101T000000"]
    old = keyring.new_key("Old <old@example.org>", "ed25519", expires="1d", extra=long_ago)
    site.refuses("dist", "it has expired", keys=[old])


@pytest.mark.parametrize("line", ["digest-algo SHA1", "armor", "textmode"])
def test_gpg_conf_cannot_spoil_a_signature_unnoticed(site, keyring, line):
    pack("dist", formats="rpm")
    (keyring.home / "gpg.conf").write_text(line + "\n")
    try:
        site.refuses("dist", "gpg.conf")
    finally:
        (keyring.home / "gpg.conf").unlink()


@pytest.mark.parametrize("is_revoked", [False, True])
def test_a_key_is_announced_before_it_signs_and_then_the_former_one_is_gone(site, is_revoked):
    pack("dist")
    with Keyring() as site.keyring:
        ring = site.keyring
        old, new = ring.new_key("Old <hpc@example.org>"), ring.new_key("Next <next@example.org>")
        site.publish("dist", keys=[old])
        for keys in ([new], [new, old]):
            refused = site.refuses("dist", "could no longer verify", keys=keys)
            assert f"--sign-key {old} --sign-key {new}" in refused.stderr
        site.publish("dist", keys=[old, new])
        assert json.loads(site.publish_again("dist", "--json").stdout)["keys"] == [old, new]
        verdict = ring.gpg("--status-fd=1", "--verify", site / "dists/stable/InRelease").stdout
        assert verdict.count("VALIDSIG") == 2

        if is_revoked:
            ring.revoke(old)
        site.publish_again("dist", *([] if is_revoked else ["--sign-key", new]))
        for name in ("key.gpg", "key.asc", "repodata/repomd.xml.key"):
            assert fingerprints(ring, site / name) == [new]
    assert len(site.views(unversioned=True)["dnf"]) == 3
    for package in site.path.rglob("*.rpm"):
        assert f"key ID {new[-8:].lower()}: OK" in rpm_check(site, package)
    assert len(list(site.path.glob("packages/*/oneapi-ur-release*"))) == 2
    assert len(list(site.path.glob("repodata/*primary*"))) == 1


def test_rpmsign_and_urpack_each_take_the_others_package(site, keyring):
    need("rpmsign")
    other = keyring.new_key("Other <other@example.org>")
    pack("dist", formats="rpm")
    rpmsign = [
        "rpmsign",
        "--addsign",
        "--define",
        "__gpg /usr/bin/gpg",
        "--define",
        f"_gpg_name {other}",
    ]
    run(*rpmsign, only_rpm("dist"), env=keyring.env)
    site.publish("dist")
    published = only_rpm(site / "packages")
    assert re.findall(r"key ID (\w+): OK", rpm_check(site, published)) == [keyring.key[-8:].lower()]

    run(*rpmsign, published, env=keyring.env)
    assert f"key ID {other[-8:].lower()}: NOKEY" in rpm_check(site, published, status=1)
    (site / "key.asc").write_text(keyring.gpg("--armor", "--export", other).stdout)
    assert f"key ID {other[-8:].lower()}: OK" in rpm_check(site, published)
