#!/usr/bin/env bash
# Train the runs of the paper's size that the published study is made of, at low priority.
#
#   scripts/paper-runs.sh path/to/ted_pt_en WORK [JOBS]
#
# WORK gets an installed copy of one fixed commit, so that the runs pair with each other whatever the checkout holds,
# and WORK/runs gets the runs. The same command goes on after any interruption. Published runs are not trained again.
set -euo pipefail

COMMIT=8655164
# Combiner, semantic weight and seed, in the order of training. No seed is added or dropped because of a result.
QUEUE="
add 1 0
weighted 0.3 0
weighted 0.1 0
weighted 0.5 0
linear-add 1 1
linear-add 1 2
add 1 1
weighted 0.3 1
add 1 2
weighted 0.3 2
weighted 0.03 0
weighted 2 0
"

if [ $# -lt 2 ]; then
  echo "usage: $0 path/to/ted_pt_en WORK [JOBS]" >&2
  exit 2
fi
project=$(cd "$(dirname "$0")/.." && pwd)
data=$(cd "$1" && pwd)
mkdir -p "$2/logs"
work=$(cd "$2" && pwd)
jobs=${3:-2}

if [ ! -x "$work/venv/bin/helix" ]; then
  mkdir -p "$work/src"
  git -C "$project" archive "$COMMIT" | tar -x -C "$work/src"
  python3 -m venv "$work/venv"
  "$work/venv/bin/pip" install --quiet "$work/src"
fi

cd "$work"
export HELIX_CACHE="$work/cache" project data
venv/bin/helix prepare --data "$data"

train() {
  local name=$1 weight=()
  if [ "$1" = weighted ]; then
    name=weighted-w$2
    weight=(--w "$2")
  fi
  compgen -G "$project/experiments/published/paper-$name-seed$3-*" >/dev/null && return
  venv/bin/helix train --preset paper --combiner "$1" "${weight[@]}" --seed "$3" --data "$data" --runs runs \
    --device cpu --threads 1 >>"logs/$name-seed$3.log" 2>&1
}
export -f train
echo "$QUEUE" | nice -n 19 xargs -L 1 -P "$jobs" bash -c 'train "$@"' train
