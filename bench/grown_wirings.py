"""The ways to repeat a motif. Each returns the model's outputs."""

from collections.abc import Callable

from grown_program import Program
from grown_steps import append, concat, new_array, rows

Motif = Callable[[int], int]
Wiring = Callable[[Program, Motif], list[int]]


def in_a_row(p: Program, motif: Motif) -> list[int]:
    last = p.input
    for _ in range(p.repeats):
        last = motif(last)
    return [last]


def as_outputs(p: Program, motif: Motif) -> list[int]:
    return [motif(p.input) for _ in range(p.repeats)]


def from_own_inputs(p: Program, motif: Motif) -> list[int]:
    return [motif(p.data(f"x{i}", p.rows)) for i in range(p.repeats)]


def summed_in_turn(p: Program, motif: Motif) -> list[int]:
    return in_a_row(p, lambda last: p.add("add", last, motif(p.input)))


def summed_at_once(p: Program, motif: Motif) -> list[int]:
    return [p.add("add_n", p.join(as_outputs(p, motif)))]


def joined_in_turn(p: Program, motif: Motif) -> list[int]:
    return in_a_row(p, lambda last: concat(p, [last, motif(p.input)]))


def joined_at_once(p: Program, motif: Motif) -> list[int]:
    return [concat(p, as_outputs(p, motif))]


def one_result_repeated(p: Program, motif: Motif) -> list[int]:
    result = motif(p.input)
    return [concat(p, [result] * p.repeats), result]


def selected(p: Program, motif: Motif) -> list[int]:
    return [p.add("select_input", p.index, *as_outputs(p, motif))]


def on_slices(p: Program, motif: Motif) -> list[int]:
    whole = p.data("whole", [p.repeats, p.width])
    return [concat(p, [motif(rows(p, whole, i, 1)) for i in range(p.repeats)])]


def on_split_parts(p: Program, motif: Motif) -> list[int]:
    sections = p.ints(*[1] * (p.repeats - 1), -1)
    parts = p.several("split", p.input, sections, p.ints(0), kinds=[p.tensor()] * p.repeats)
    return [concat(p, [motif(part) for part in parts])]


def on_unstacked_parts(p: Program, motif: Motif) -> list[int]:
    whole = p.data("whole", [p.repeats, *p.rows])
    return [motif(part) for part in p.several("unstack", whole, kinds=[p.tensor()] * p.repeats, axis=0)]


def in_one_branch(p: Program, motif: Motif) -> list[int]:
    return p.branch(lambda: as_outputs(p, motif), lambda: [p.input] * p.repeats)


def carried_by_one_loop(p: Program, motif: Motif) -> list[int]:
    return p.loop([p.input] * p.repeats, lambda carried: [motif(x) for x in carried])


def filled_array(p: Program, motif: Motif) -> int:
    array = new_array(p)
    for _ in range(p.repeats):
        array = append(p, array, motif(p.input))
    return array


def appended(p: Program, motif: Motif) -> list[int]:
    return [p.add("array_to_tensor", filled_array(p, motif), axis=0, use_stack=False)]


def read_at_run_time(p: Program, motif: Motif) -> list[int]:
    array = filled_array(p, motif)
    places = [p.add("add", p.index, p.ints(i), kind=p.types[p.index]) for i in range(p.repeats)]
    return [p.add("array_read", array, place) for place in places]


def read_after_each_write(p: Program, motif: Motif) -> list[int]:
    array, last = new_array(p), p.input
    for _ in range(p.repeats):
        array = append(p, array, motif(p.input))
        last = p.add("add", last, p.add("array_read", array, p.index))
    return [last]


def arrays_of_one_branch(p: Program, motif: Motif) -> list[int]:
    def arrays(motif: Motif) -> list[int]:
        return [append(p, new_array(p), x) for x in as_outputs(p, motif)]

    results = p.branch(lambda: arrays(motif), lambda: arrays(lambda x: x))
    return [p.add("array_read", array, p.index) for array in results]


WIRINGS: list[Wiring] = [
    in_a_row,
    as_outputs,
    from_own_inputs,
    summed_in_turn,
    summed_at_once,
    joined_in_turn,
    joined_at_once,
    one_result_repeated,
    selected,
    on_slices,
    on_split_parts,
    on_unstacked_parts,
    in_one_branch,
    carried_by_one_loop,
    appended,
    read_at_run_time,
    read_after_each_write,
    arrays_of_one_branch,
]
