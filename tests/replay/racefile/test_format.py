import hashlib
import random
import struct

import pytest
import zstandard

from racereferee import BadInputError, Referee
from racereferee.replay.racefile.format import MAGIC, read_race_file, write_race_file


def with_checksum(content):
    return content + hashlib.sha256(content).digest()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The bytes of a two-second race."""
    folder = tmp_path_factory.mktemp("tiny")
    rows = [f"{frame},A,0,{frame % 7 / 7},0" for frame in range(120)]
    (folder / "in.csv").write_text("\n".join(["frame,driver,steer,throttle,brake", *rows]))
    Referee(folder / "s.db").run(inputs=folder / "in.csv", export_to=folder / "tiny.race")
    return (folder / "tiny.race").read_bytes()


def test_any_changed_byte_is_damage(tiny, tmp_path):
    path = tmp_path / "changed.race"
    for at in range(len(tiny)):
        path.write_bytes(tiny[:at] + bytes([tiny[at] ^ 1 << at % 8]) + tiny[at + 1 :])
        with pytest.raises(BadInputError, match=r"is damaged|not a \.race file"):
            Referee().verify(path)


@pytest.mark.parametrize("length", [0, 5, 8, 10, 41, 42, 500, -1])
def test_a_file_cut_short_exits_2(tiny, cli, tmp_path, length):
    (tmp_path / "cut.race").write_bytes(tiny[:length])
    for command in ("verify", "import"):
        ran = cli(command, "cut.race")
        assert (ran.status, ran.out) == (2, "")
        assert "cut.race" in ran.err
    assert not (tmp_path / "referee.db").exists()


def test_with_the_checksum_repaired_a_changed_byte_gets_a_verdict_or_a_message(tiny, tmp_path):
    path, chance = tmp_path / "changed.race", random.Random(1)
    outcomes = set()
    for at in [*range(8, 30), *chance.sample(range(len(tiny) - 32), 300), *range(-130, -32)]:
        changed = bytearray(tiny)
        changed[at] ^= 1 << chance.randrange(8)
        path.write_bytes(with_checksum(bytes(changed[:-32])))
        try:
            verdict = Referee().verify(path)
        except BadInputError:
            outcomes.add("damaged")
        else:
            outcomes.add(verdict.verdict)
    assert {"damaged", "mismatch"} <= outcomes


def test_a_later_format_cannot_be_verified(tiny, cli, tmp_path):
    (tmp_path / "later.race").write_bytes(with_checksum(MAGIC + b"\x03\x00" + tiny[10:-32]))
    assert cli("verify", "later.race").status == 3


def test_a_chunk_that_would_fill_the_memory_is_refused(cli, tmp_path):
    packed = zstandard.compress(bytes(9 << 20))
    chunk = struct.pack("<cI", b"E", len(packed)) + packed
    (tmp_path / "big.race").write_bytes(with_checksum(MAGIC + b"\x01\x00" + chunk))
    ran = cli("verify", "big.race")
    assert ran.status == 2
    assert "within its limit" in ran.err


def test_a_file_reads_back_and_writes_again_unchanged(short_race_folder, tmp_path):
    write_race_file(read_race_file(short_race_folder / "short.race"), tmp_path / "again.race")
    assert (tmp_path / "again.race").read_bytes() == (short_race_folder / "short.race").read_bytes()
