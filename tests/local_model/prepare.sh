#!/usr/bin/env bash
# Put llama.cpp and a small model in FOLDER, for the test beside this script. Needs micromamba and python3.
set -euo pipefail
mkdir -p "${1:?usage: prepare.sh FOLDER}"
folder=$(cd "$1" && pwd)

[ -x "$folder/llama/bin/llama-server" ] ||
    micromamba create -y -q -p "$folder/llama" --override-channels -c conda-forge 'llama.cpp=*=cpu*'
[ -d "$folder/venv" ] || python3 -m venv "$folder/venv"
"$folder/venv/bin/pip" install -q gguf numpy huggingface_hub
"$folder/venv/bin/python" "$(dirname "$0")/convert.py" "$folder/model.gguf"

printf 'PATH="$PATH":%q PUPITRE_TEST_GGUF=%q .venv/bin/pytest -s tests/local_model\n' "$folder/llama/bin" "$folder/model.gguf"
