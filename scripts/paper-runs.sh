#!/usr/bin/env bash
# Train the runs that the published study is made of, at low priority: first those of the paper's size, and then the
# small controls of the question on the helix's period.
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

use "$PAPER_COMMIT" "$PWD"
queue "$PAPER"
use "$PERIOD_COMMIT" "$PWD/period"
queue "$CONTROLS"
