#!/usr/bin/env bash
# Build the wheel from the source distribution, install it alone, and run its self-test far from
# the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."
uv() { python3 -m uv "$@"; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
uv build --quiet --out-dir "$scratch"
uv export --quiet --locked --no-default-groups --no-emit-project --output-file "$scratch/requirements.txt"
uv venv --quiet "$scratch/env"
uv pip install --quiet --python "$scratch/env" -r "$scratch/requirements.txt" "$scratch"/*.whl
cd "$scratch"
QT_QPA_PLATFORM=offscreen env/bin/srviewer --self-test
