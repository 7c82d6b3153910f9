"""Compares our node counts at opset 16 with the fewest that another converter and onnxslim reach.

    python bench/node_counts.py PEER_RESULTS.tsv MODELS

The table has the columns `case` and `nodes_after_onnxslim`, and MODELS a folder for each case.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

CLIENT = Path(__file__).resolve().parents[1] / "build/release/bin/p2o-client"


def node_count(model: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            str(CLIENT),
            "convert",
            str(model),
            "-o",
            f"{folder}/model.onnx",
            "--opset",
            "16",
            "--json",
        ]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return int(report["node_count"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("models", type=Path)
    options = parser.parse_args()
    ratios = []
    for row in csv.DictReader(options.table.read_text().splitlines(), delimiter="\t"):
        if row["nodes_after_onnxslim"] != "-":
            ours, theirs = node_count(options.models / row["case"]), int(row["nodes_after_onnxslim"])
            ratios.append(ours / theirs)
            print(f"{row['case']:36} {ours:5} {theirs:5} {ratios[-1]:.2f}")
    print(
        f"geometric mean of {len(ratios)}: {statistics.geometric_mean(ratios):.3f}, worst {max(ratios):.3f}"
    )


if __name__ == "__main__":
    main()
