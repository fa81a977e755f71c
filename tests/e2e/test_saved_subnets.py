"""`topology --from`: the output of ibnetdiscover, as clusters print it and as people save it."""

import re
from pathlib import Path

import pytest
from harness import ROOT, fabcheck, mentions, refusal
from ib_fabrics import add_aggregation_nodes, fat_tree
from ibsim import checked, links_of, problems

# Written for these tests, with the oddities of real clusters.
SAMPLE = (ROOT / "tests/fuzz/corpus/subnet/cluster.txt").read_text()


def read(data, *words, status=0):
    Path("saved").write_bytes(data if isinstance(data, bytes) else data.encode())
    return checked(fabcheck("topology", "--from", "saved", "--json", *words, status=status).stdout)


def causes(report):
    return [each["cause"] for each in report["findings"]]


@pytest.mark.parametrize("options", [[], ["--grouping"], ["--full"]])
def test_saved_output_has_the_cables_and_findings_of_the_subnet(start_subnet, options):
    add_aggregation_nodes(fabric := fat_tree(parallel=2))
    narrow = fabric.set_mode(fabric.between("leaf1", "spine2"), "1xEDR")
    subnet = start_subnet(fabric)
    subnet.pull(fabric.between("leaf3", "spine1")[0])
    subnet.sweep()
    live, saved = subnet.topology(status=1), read(subnet.tool("ibnetdiscover", *options), status=1)
    assert links_of(saved) == links_of(live)
    assert problems(fabric, saved) == [("link-degraded", narrow), ("miscabled", "leaf3")]
    again = read(subnet.fabcheck("topology", "--json", status=1).stdout, status=1)
    assert (again["links"], problems(fabric, again)) == (live["links"], problems(fabric, live))


def test_a_real_clusters_oddities():
    report = read(SAMPLE)
    assert {each["name"] for each in report["switches"]} == {
        "leaf-a",
        "leaf-b",
        None,
        "core/S01/U1",
    }
    assert not report["findings"] and set(links_of(report).values()) == {"4xNDR"}
    names = [link["from"]["name"] for link in report["links"] if "cable" not in link]
    assert sorted(names, key=str) == [None, None, 'a "quoted" #name HCA-1', "gpu01 mlx5_0"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.expandtabs(),
        lambda text: re.sub("(?m)^", "    ", text),
        lambda text: re.sub("\n+", "\n", text).strip(),
        lambda text: f"[root@gpu01 ~]# ibnetdiscover\n{text}[root@gpu01 ~]# exit\n",
        lambda text: text.replace("\n\n", "\nibwarn: [4242] mad_rpc: _do_madrpc failed\n\n"),
        lambda text: text + text,
    ],
)
def test_a_file_as_people_save_it_gives_the_same(change):
    assert read(change(SAMPLE)) == read(SAMPLE)


def test_a_file_that_is_cut_short_is_refused_wherever_it_ends():
    lines = SAMPLE.strip().splitlines(keepends=True)
    for count in range(len(lines)):
        Path("saved").write_text("".join(lines[:count]))
        assert re.search("cut short|is empty|no block", refusal("topology", "--from", "saved"))


@pytest.mark.parametrize(
    "old, new, words",
    [
        ('[2]\t"H-', '[77]\t"H-', "no port of this number"),
        ('[2]\t"H-', '[1]\t"H-', "twice"),
        ('[2]\t"H-', '[2]\t"', "damaged"),
        ("Switch\t65", "Switch\t99999999999999999999", "254"),
        ('65 "S-', '65 "leaf', "GUID"),
    ],
)
def test_damage_is_named_with_its_line(old, new, words):
    Path("saved").write_text(SAMPLE.replace(old, new, 1))
    line = SAMPLE[: SAMPLE.index(old)].count("\n") + 1
    told = refusal("topology", "--from", "saved")
    assert told.startswith(f"saved:{line}:") and words in told


@pytest.mark.parametrize(
    "data, words",
    [
        (b"\x1f\x8b\x08\0\0\0", "compressed"),
        (b"CA 1 1 0x0002c90300000001 4x EDR - SW 2 1 0x0002c90200000000\n", "without -p"),
        (b'{"format": 1, "switches": []}', "no InfiniBand subnet"),
        (b'{"subnets": [{"nodes": [', "cut short"),
        (b'{"subnets": [{"nodes": [{}]}]}', "lacks"),
        (
            "".join(f'Switch 254 "S-{n + 1:x}"\n[1] "S-1"[1]\n' for n in range(2000)).encode(),
            "500000",
        ),
    ],
    ids=range(6),
)
def test_another_kind_of_file_is_told_what_to_be(data, words):
    Path("saved").write_bytes(data)
    assert words in refusal("topology", "--from", "saved")


def test_what_saved_output_shows_to_be_wrong():
    assert causes(read(SAMPLE.replace("# lid 11 ", "# lid 0 "), status=1)) == ["port-down"]
    twins = SAMPLE.replace("0002c90300000030", "0002c90300000020")
    assert causes(read(twins, status=1)) == ["duplicate-address"]


def test_separate_subnets_come_in_one_file_or_in_several():
    other = SAMPLE.replace("0002c9", "0002ca").replace("2c903", "2ca03").replace("leaf-", "rail2-")
    Path("other").write_text(other)
    joined, apart = read(SAMPLE + other), read(SAMPLE, "--from", "other")
    assert links_of(joined) == links_of(apart) and len(apart["switches"]) == 8


def test_descriptions_stay_text_on_the_terminal():
    Path("saved").write_bytes(
        SAMPLE.replace("gpu01", "\x1b[2J%s%n").encode().replace(b"leaf-a", b"\xff")
    )
    told = fabcheck("topology", "--from", "saved").stdout
    assert "\x1b" not in told and mentions(told, "%s%n mlx5_0".replace("%s", "?[2J%s"))
