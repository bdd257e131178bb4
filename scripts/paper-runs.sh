#!/usr/bin/env bash
# Train the runs that the published study is made of, at low priority: first those of the paper's size, and then the
# small ones that ask where the helix's period comes from.
#
#   scripts/paper-runs.sh path/to/ted_pt_en WORK [JOBS [THREADS]]
#
# Each of the two sets trains from an installed copy of a fixed commit, so that its runs pair with each other whatever
# the checkout holds. WORK gets the copies, and WORK/runs gets the runs. The same command goes on after any
# interruption. Published runs are not trained again.
set -euo pipefail

# A line is the start of a run's name, its seed and its options, in the order of training. No seed is added or dropped
# because of a result. The other seeds and weights of this size are a GPU's, in gpu-runs.txt.
PAPER_COMMIT=8655164
PAPER="
paper-add 0 --combiner add
paper-weighted-w0.3 0 --combiner weighted --w 0.3
paper-weighted-w0.1 0 --combiner weighted --w 0.1
paper-weighted-w0.5 0 --combiner weighted --w 0.5
paper-linear-add 1 --combiner linear-add
paper-linear-add 2 --combiner linear-add
paper-add 1 --combiner add
paper-weighted-w0.3 1 --combiner weighted --w 0.3
"

# The control's seeds 0 to 2 are published without weights, so they can't be measured.
PERIOD_COMMIT=7a9e157
CONTROLS="
small-linear-add 3
small-linear-add 4
"
VARIANTS="
small-linear-add-sines-without-25-to-100 3 --without-periods 25,100
small-linear-add-sines-without-25-to-100 4 --without-periods 25,100
small-max_length40-linear-add 3 --max-length 40
small-max_length40-linear-add 4 --max-length 40
small-linear-add-learned 3 --positions learned
small-linear-add-learned 4 --positions learned
small-linear-add-shuffled 3 --positions shuffled
small-linear-add-shuffled 4 --positions shuffled
small-linear-add-rotary 3 --positions rotary
small-linear-add-rotary 4 --positions rotary
small-linear-add-none 3 --positions none
small-linear-add-none 4 --positions none
"

if [ $# -lt 2 ]; then
  echo "usage: $0 path/to/ted_pt_en WORK [JOBS [THREADS]]" >&2
  exit 2
fi
project=$(cd "$(dirname "$0")/.." && pwd)
data=$(cd "$1" && pwd)
mkdir -p "$2/logs"
cd "$2"
jobs=${3:-2}
export threads=${4:-1}
export HELIX_CACHE="$PWD/cache" published="$project/experiments/published" data

# Train from here on with the commit $1, which is installed in the folder $2.
use() {
  export bin="$2/venv/bin"
  if [ ! -x "$bin/helix" ]; then
    mkdir -p "$2/src"
    git -C "$project" archive "$1" | tar -x -C "$2/src"
    python3 -m venv "$2/venv"
    "$bin/pip" install --quiet "$2/src"
  fi
  "$bin/helix" prepare --data "$data"
}

train() {
  compgen -G "$published/$1-seed$2-*" >/dev/null && return
  "$bin/helix" train --preset "${1%%-*}" --seed "$2" "${@:3}" --data "$data" --runs runs --device cpu \
    --threads "$threads" >>"logs/$1-seed$2.log" 2>&1
}
export -f train

queue() {
  echo "$1" | nice -n 19 xargs -L 1 -P "$jobs" bash -c 'train "$@"' train
}

# Without a helix in each control there is no period to explain.
need_helices() {
  "$bin/python" - "$published" "$CONTROLS" <<'PYTHON'
import sys
from pathlib import Path

from experiments import HelixError
from experiments.claims.origins import Curve, need_helices
from experiments.measurements import Measurements

for name, seed in map(str.split, sys.argv[2].strip().splitlines()):
    folder = next(Path(sys.argv[1]).glob(f"{name}-seed{seed}-*/measurements"), None)
    if folder is None:
        sys.exit(f"Publish {name}-seed{seed} with --measurements brief, and run this command again.")
    try:
        need_helices({int(seed): Curve.of(Measurements.open(folder))})
    except HelixError as error:
        sys.exit(f"{error} The variants are not trained.")
PYTHON
}

use "$PAPER_COMMIT" "$PWD"
queue "$PAPER"
use "$PERIOD_COMMIT" "$PWD/period"
queue "$CONTROLS"
need_helices
queue "$VARIANTS"
