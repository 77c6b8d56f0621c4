"""`earmark score` beside sed_eval and psds_eval, on the same files, as whole processes.

FOLDER holds validation.tsv, validation_durations.tsv, student_predictions0.5.csv and
student_operating_points.tar.xz. PYTHON has sed_eval and psds_eval, which need older libraries.
"""

import argparse
import json
import shutil
import subprocess
import time
from pathlib import Path

from commands import EARMARK, fresh_workspace

PEERS = Path(__file__).with_name("scoring_peers.py")


def timed(*command: object) -> tuple[dict[str, float], float]:
    start = time.perf_counter()
    output = subprocess.check_output(list(map(str, command)))
    return json.loads(output), time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("python", type=Path)
    arguments = parser.parse_args()
    truth, durations = (arguments.folder / f"validation{x}.tsv" for x in ("", "_durations"))
    result = {}
    with fresh_workspace() as scratch:
        shutil.unpack_archive(arguments.folder / "student_operating_points.tar.xz", scratch / "all")
        estimates = {"f1": arguments.folder / "student_predictions0.5.csv", "psds": scratch / "all"}
        for name, estimate in estimates.items():
            theirs, peer_s = timed(arguments.python, PEERS, truth, estimate, durations)
            ours, own_s = timed(
                EARMARK, "score", truth, estimate, "--durations", durations, "--json"
            )
            result[name] = {
                "earmark_s": round(own_s, 2),
                "peers_s": round(peer_s, 2),
                "times_as_fast": round(peer_s / own_s, 1),
                "largest_difference": max(abs(ours[key] - theirs[key]) for key in theirs),
            }
    print(json.dumps(result))
