#!/usr/bin/env bash
# Gradescope runs this once, with a network, to build the image.
set -euo pipefail
cd "$(dirname "$0")"

new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }
install() { apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y "$@"; }

python=python3
new_enough "$python" || { python=python3.11; install python3.11; }
command -v git >/dev/null || install git

if [ -f requirements-graph.txt ]; then
    "$python" -c 'import ensurepip' 2>/dev/null || install "$python-venv"
    "$python" -m venv .venv
    .venv/bin/python -m pip install --quiet -c constraints.txt -r requirements-graph.txt
else
    "$python" -m venv --without-pip .venv
fi
.venv/bin/python -m compileall -q project
