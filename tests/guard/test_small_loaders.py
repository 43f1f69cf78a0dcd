"""Loaders of our own stand for layouts that no release has yet, and for open-source builds."""

import json

import pytest

from support import oneapi_prefix, run
from support.loaders import small_loader, with_changes
from support.sample import real_tables

STEMS = """
    Create InstantiateGraph Destroy ExecutableGraphDestroy IsEmpty GetId SetDestructionCallback
    DumpContents GetNativeHandle ExecutableGraphGetNativeHandle
""".split()
GRAPH = [f"urGraph{stem}Exp" for stem in STEMS]
FIRST_GRAPH = [*GRAPH[:5], GRAPH[7]]
NONE = -1
ALL = list(range(10))


def tables_2026(graph=GRAPH, **changes):
    return with_changes(real_tables("2026.1.2"), **{"GraphExp": graph, **changes})


def meet(bench, built, tmp_path, tables, **options):
    program = small_loader(tmp_path / "loader", tables, **options)
    environment = bench.environment(
        tmp_path / "loader/lib", bench.driver, oneapi_prefix("2026.1") / "lib"
    )
    beside = run(program, built.library, env=environment)
    alone = run(program, built.library, env={**environment, "ALONE": "1"})
    said = dict.fromkeys((beside.stderr + alone.stderr).splitlines())
    return json.loads(beside.stdout), json.loads(alone.stdout), list(said)


@pytest.fixture
def later(bench):
    """For oneAPI 2026.1, from a source that has urGraphGetIdExp."""
    return bench.adapter("2026.1")


@pytest.mark.parametrize(
    "graph, slots",
    [
        (GRAPH, ALL),
        (FIRST_GRAPH, [*ALL[:5], 7]),
        (GRAPH[:2] + GRAPH[4:9], [0, 1, 4, 5, 6, 7, 8]),
    ],
)
def test_an_experimental_table_is_laid_out_by_the_loaders_exports(
    bench, later, tmp_path, graph, slots
):
    beside, alone, said = meet(bench, later, tmp_path, tables_2026(graph))
    assert beside == alone and said == []
    assert (beside["devices"], beside["GraphExp"], beside["DeviceExp"]) == (1, slots, [0])


@pytest.mark.parametrize("signature", ["2025.3", None])
@pytest.mark.parametrize("spare", [[None], []])
def test_one_adapter_serves_intels_spare_slot_and_the_open_source(
    bench, tmp_path, signature, spare
):
    enqueue = with_changes()["EnqueueExp"]
    tables = with_changes(EnqueueExp=[*enqueue[:6], *spare, enqueue[6]])
    beside, alone, said = meet(bench, bench.adapter(), tmp_path, tables, signature=signature)
    assert beside == alone and said == []
    assert beside["EnqueueExp"] == [*ALL[:6], *[NONE] * len(spare), 6]


def test_a_function_of_unknown_place_costs_its_table_alone(bench, later, tmp_path):
    tables = tables_2026([*GRAPH[:3], "urGraphNoveltyExp", *GRAPH[3:]])
    beside, alone, (line,) = meet(bench, later, tmp_path, tables)
    assert beside == alone and beside["devices"] == 1
    assert beside["GraphExp"] == [NONE] * 11 and beside["EnqueueExp"] == ALL
    assert "lack the functions of GraphExp" in line


def test_a_spare_slot_is_learnt_where_the_loader_shows_it_and_never_guessed(bench, later, tmp_path):
    beside, alone, (line,) = meet(bench, later, tmp_path, tables_2026([GRAPH[0], None, *GRAPH[1:]]))
    assert beside["GraphExp"] == [0, NONE, *ALL[1:]]
    assert alone["devices"] == 1 and alone["GraphExp"] == [NONE] * 11
    assert "lack the functions of GraphExp" in line


@pytest.mark.parametrize("linked_in", [False, True])
def test_no_gpu_is_offered_without_the_table_that_launches_kernels(
    bench, later, tmp_path, linked_in
):
    tables = tables_2026(EnqueueExp=["urEnqueueNoveltyExp", *tables_2026()["EnqueueExp"]])
    beside, alone, said = meet(bench, later, tmp_path, tables, linked_in=linked_in)
    assert beside["devices"] == alone["devices"] == 0
    assert len(said) == 1 and "has function tables of other sizes" in said[0]


@pytest.mark.parametrize("style", ["sysv", "gnu"])
def test_the_exports_are_found_by_either_kind_of_hash_table(bench, later, tmp_path, style):
    tables, flags = tables_2026(GRAPH[1:]), [f"-Wl,--hash-style={style}"]
    beside, alone, said = meet(bench, later, tmp_path, tables, flags=flags)
    assert beside == alone and beside["GraphExp"] == ALL[1:] and said == []


def other_layouts():
    queue = tables_2026()["Queue"]
    return {
        "a table more": tables_2026(EventExp=["urEventSampleExp"]),
        "a table less": tables_2026(GraphExp=None),
        "a core function more": tables_2026(Queue=["urQueueNovelty", *queue]),
        "a core function less": tables_2026(Queue=queue[1:]),
        "a spare core slot": tables_2026(Queue=[None, *queue]),
    }


@pytest.mark.parametrize("linked_in", [False, True])
def test_another_release_or_core_table_is_declined(bench, later, tmp_path, linked_in):
    cases = [(name, tables, None) for name, tables in other_layouts().items()]
    for name, tables, signature in [*cases, ("another signature", tables_2026(), "2026.0")]:
        beside, alone, said = meet(
            bench, later, tmp_path, tables, signature=signature, linked_in=linked_in
        )
        assert beside["devices"] == alone["devices"] == 0, name
        assert len(said) == 1 and "the adapter is for oneAPI 2026.1" in said[0], name


def test_a_loader_that_is_linked_in_is_served_by_the_sizes_of_its_tables(bench, later, tmp_path):
    beside, alone, said = meet(bench, later, tmp_path, tables_2026(), linked_in=True)
    assert beside == alone and beside["GraphExp"] == ALL and said == []
    beside, alone, (line,) = meet(bench, later, tmp_path, tables_2026(FIRST_GRAPH), linked_in=True)
    assert beside["GraphExp"] == [*ALL[:5], 7] and alone["devices"] == 0
    assert "lays its function tables out in an unknown way" in line
