"""Answers tools/dev/random_writer.py: a line of JSON on standard output for each on standard input.

    {"seed": 7, "folder": F}                                     records that seed's program in F
    {"original": O, "stage": 2, "number": 0, "folder": F}        records one that is smaller than O's

The answer is "recorded", "crashed", "end of stage" or "end of stages". Paddle is imported once, and a child
serves the requests, so that a crash costs only a fork.
"""

from __future__ import annotations

import json
import os
import pickle
import signal
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import paddle

from generator.drawing import draw_program
from generator.recording import record
from generator.shrinking import STAGES, smaller_programs

CPU_SECONDS_PER_REQUEST = 20
OWN_FAULT = 3  # The child's exit code for an error in the generator.


def answer(request: dict[str, Any]) -> str:
    if "seed" in request:
        program = draw_program(request["seed"])
    elif request["stage"] == len(STAGES):
        return "end of stages"
    else:
        original = pickle.loads(Path(request["original"], "program.pickle").read_bytes())
        programs = smaller_programs(original, request["stage"])
        if request["number"] == len(programs):
            return "end of stage"
        program = programs[request["number"]]
    record(program, Path(request["folder"]))
    return "recorded"


def serve(answers: TextIO) -> int:
    try:
        for line in sys.stdin:
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_PER_REQUEST)
            print(json.dumps(answer(json.loads(line))), file=answers, flush=True)
    except Exception:
        traceback.print_exc()
        return OWN_FAULT
    return 0


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    paddle.disable_signal_handler()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    traceback.extract_stack = lambda *_: []  # Paddle 2 would spend a fifth of its time on saving call stacks.
    while True:
        if os.fork() == 0:
            os._exit(serve(answers))
        if (code := os.waitstatus_to_exitcode(os.wait()[1])) in (0, OWN_FAULT):
            os._exit(code)
        print(json.dumps("crashed"), file=answers, flush=True)


if __name__ == "__main__":
    main()
