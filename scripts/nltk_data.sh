#!/bin/sh
# Usage: scripts/nltk_data.sh PYTHON NAME...    See nltk_data.py.
set -eu
python=${1:?usage: $0 PYTHON NAME...}
shift
exec "$python" "$(dirname "$0")/nltk_data.py" "$@"
