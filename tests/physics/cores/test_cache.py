"""The cache never spoils a verdict, and gives out only code that its owner wrote."""

import errno
import json
import os
import subprocess
import sys
import time

import pytest

from racereferee.physics.cores import portable
from racereferee.physics.cores.cache import CachedCode
from scripts.golden.pins import FOLDER, fault_in, pinned_hashes

RACE = "drag-race.race"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and limits")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("REFEREE_CORE", "portable")
    return tmp_path / "cache"


@pytest.fixture
def cached(root):
    code = CachedCode("test", b"source", "target")
    code.write(b"code")
    assert code.read() == b"code"
    return code


def verifies_afresh():
    portable._compiled.cache_clear()
    return fault_in(RACE, pinned_hashes()[RACE]) is None


def start_verifying(before=""):
    program = f"{before}\nimport sys\nfrom racereferee.cli import main\nsys.exit(main())"
    command = [sys.executable, "-c", program, "verify", FOLDER / RACE, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def verdict_of(process):
    return json.loads(process.communicate()[0])["verdict"]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:-1] + b"x"])
def test_a_damaged_file_counts_as_absent(cached, damage):
    cached.path.write_bytes(damage(cached.path.read_bytes()))
    assert cached.read() is None


def test_code_for_another_target_is_not_taken_under_this_name(cached):
    other = CachedCode("test", b"source", "another target")
    cached.path.rename(other.path)
    assert other.read() is None


@posix_only
@pytest.mark.parametrize(
    ("up", "mode"), [(0, 0o620), (0, 0o602), (1, 0o770), (1, 0o1777), (2, 0o777)]
)
def test_code_that_another_user_could_write_is_not_read(cached, up, mode):
    [cached.path, *cached.path.parents][up].chmod(mode)
    assert cached.read() is None


@posix_only
def test_another_users_cache_is_neither_read_nor_written(cached, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: cached.path.stat().st_uid + 1)
    assert cached.read() is None
    CachedCode("other", b"").write(b"code")
    assert not cached.claim(60)
    assert list(cached.path.parent.iterdir()) == [cached.path]


@posix_only
def test_the_cache_works_under_any_umask(root):
    before = os.umask(0)
    try:
        (code := CachedCode("test", b"")).write(b"code")
    finally:
        os.umask(before)
    assert code.read() == b"code"


def test_one_builder_holds_the_claim_until_it_is_stale(cached, monkeypatch):
    assert [cached.claim(60), cached.claim(60)] == [True, False]
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert cached.claim(60)


def test_a_damaged_cache_gives_the_right_verdict_and_is_mended(root):
    assert verifies_afresh()
    (file,) = root.glob("cores/*")
    size = file.stat().st_size
    file.write_bytes(file.read_bytes()[: size // 2])
    assert verifies_afresh()
    assert file.stat().st_size == size


def test_code_that_wasmtime_refuses_is_made_again(root, monkeypatch):
    monkeypatch.setattr(CachedCode, "read", lambda _: b"from another version")
    assert verifies_afresh()


def test_a_cache_that_cannot_be_made_gives_the_right_verdict(root):
    root.write_text("a file, where the folder should be")
    assert verifies_afresh()


def test_a_full_disk_gives_the_right_verdict_and_leaves_nothing(root, monkeypatch):
    create = CachedCode._create

    def until_full(path, content):
        create(path, content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(CachedCode, "_create", staticmethod(until_full))
    assert verifies_afresh()
    assert list(root.glob("cores/*")) == []


def test_two_first_runs_at_once_both_verify_and_leave_one_file(root):
    assert [verdict_of(run) for run in [start_verifying(), start_verifying()]] == ["verified"] * 2
    assert len(list(root.glob("cores/*"))) == 1


@posix_only
def test_a_limit_on_address_space_gives_the_right_verdict(root):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))"
    assert verdict_of(start_verifying(limit)) == "verified"
