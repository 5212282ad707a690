#!/usr/bin/env bash
# Serves a small chat model on loopback with llama.cpp, for tests and trials.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/recollect
models=$cache/models
dir=${RECOLLECT_TEST_LLM_DIR:-$cache/llama-server}
hub=${HF_ENDPOINT:-https://huggingface.co}
wanted=${RECOLLECT_TEST_LLM_GGUF:-}

# Tried in order. The last resort is converted here, as its makers publish no GGUF.
candidates=(
	Qwen/Qwen2.5-1.5B-Instruct-GGUF/qwen2.5-1.5b-instruct-q4_0.gguf
	Qwen/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q8_0.gguf
	HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF/smollm2-1.7b-instruct-q4_k_m.gguf
)
last_resort=HuggingFaceTB/SmolLM2-135M-Instruct
converted=$models/$last_resort/SmolLM2-135M-Instruct-q8_0.gguf

usage() {
	cat <<'USAGE'
usage: scripts/model.sh start|stop

  start  start the server unless it runs, and print its base URL as the last line
  stop   stop it; downloads are kept in ~/.cache/recollect

The model is served under the name "local".

  RECOLLECT_TEST_LLM_GGUF     a GGUF file, or OWNER/REPOSITORY/FILE on Hugging Face
  RECOLLECT_TEST_LLM_DIR      the instance's folder (~/.cache/recollect/llama-server)
  RECOLLECT_TEST_LLM_PORT     the port (a free one)
  RECOLLECT_TEST_LLM_CONTEXT  the context window, in tokens (8192)
  RECOLLECT_TEST_LLM_ARGS     more flags for llama-server

The exit status is 3 if llama.cpp or a model is missing and cannot be fetched.
USAGE
}

say() { echo "model.sh: $*" >&2; }

die() {
	say "$2"
	exit "$1"
}

# Sets server to a llama-server, installing one if need be.
find_server() {
	server=$(command -v llama-server) && return
	server=$cache/llama.cpp/bin/llama-server
	[[ -x $server ]] && return
	local installer
	installer=$(command -v micromamba || command -v mamba || command -v conda) ||
		die 3 "llama-server is not on PATH: install llama.cpp (brew install llama.cpp), or micromamba, mamba or conda to fetch it"
	say "installing llama.cpp to $cache/llama.cpp"
	"$installer" create -y -q -p "$cache/llama.cpp" --override-channels -c conda-forge 'llama.cpp=*=cpu*' >&2 ||
		die 3 "could not install llama.cpp: put llama-server on PATH"
}

# Fetches OWNER/REPOSITORY/FILE to the same path under $models.
download() {
	local owner repository file target=$models/$1
	[[ -f $target ]] && return
	IFS=/ read -r owner repository file <<<"$1"
	say "downloading $1"
	if ! curl -fsSL --retry 2 --connect-timeout 20 --create-dirs -o "$target.$$" "$hub/$owner/$repository/resolve/main/$file"; then
		rm -f "$target.$$"
		return 1
	fi
	mv "$target.$$" "$target"
}

convert_last_resort() {
	local file venv=$cache/gguf-venv
	for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
		download "$last_resort/$file" || die 3 "no model could be downloaded: set RECOLLECT_TEST_LLM_GGUF to a GGUF file"
	done
	if ! "$venv/bin/python" -c 'import gguf' 2>/dev/null; then
		{ python3 -m venv "$venv" && "$venv/bin/pip" install -q gguf; } >&2 ||
			die 3 "converting $last_resort needs python3 with venv and pip; or set RECOLLECT_TEST_LLM_GGUF to a GGUF file"
	fi
	say "converting $last_resort"
	"$venv/bin/python" "$here/../internal/model/llm/llmtest/togguf.py" "$models/$last_resort" "$converted.$$" >&2
	mv "$converted.$$" "$converted"
}

# Sets model to a GGUF file: the one asked for, else the best one at hand, else
# the best one to be had.
find_model() {
	local name
	if [[ -n $wanted ]]; then
		model=$wanted
		[[ -f $model ]] && return
		[[ $wanted =~ ^[[:alnum:]][^/]*/[^/]+/.+\.gguf$ && $wanted != *..* ]] ||
			die 2 "RECOLLECT_TEST_LLM_GGUF is neither a file nor OWNER/REPOSITORY/FILE.gguf: $wanted"
		model=$models/$wanted
		download "$wanted" || die 3 "could not download $wanted"
		return
	fi
	for model in "${candidates[@]/#/$models/}" "$converted"; do
		[[ -f $model ]] && return
	done
	for name in "${candidates[@]}"; do
		model=$models/$name
		download "$name" && return
	done
	convert_last_resort
	model=$converted
}

# The number in a stale file may belong to another process by now.
running() {
	pid=$(cat "$dir/pid" 2>/dev/null) && [[ $(ps -ww -o args= -p "$pid") == *llama-server*--alias\ local* ]]
}

stop() {
	if running; then
		kill "$pid"
		for _ in {1..50}; do
			running || break
			sleep 0.2
		done
		if running; then kill -9 "$pid"; fi
	fi
	rm -f "$dir/pid"
}

launch() {
	local more
	find_server
	find_model
	say "serving $model"
	mkdir -p "$dir"
	: >"$dir/log"
	read -ra more <<<"${RECOLLECT_TEST_LLM_ARGS:-}"
	# Its threads wait for each other, so on all cores it crawls as soon as anything else runs.
	local threads=$((($(getconf _NPROCESSORS_ONLN) + 1) / 2))
	# In builds without AVX, as conda-forge's is, flash attention makes replies ten times slower.
	# Greedy sampling makes runs repeatable; the penalty keeps small models out of loops.
	nohup "$server" --alias local --model "$model" --host 127.0.0.1 --port "${RECOLLECT_TEST_LLM_PORT:-0}" \
		--ctx-size "${RECOLLECT_TEST_LLM_CONTEXT:-8192}" --parallel 1 --cache-ram 512 --temp 0 --repeat-penalty 1.1 \
		--threads "$threads" --flash-attn off --cache-type-k f32 --cache-type-v f32 \
		--jinja --reasoning-budget 0 ${more[@]+"${more[@]}"} </dev/null >>"$dir/log" 2>&1 &
	echo $! >"$dir/pid"
}

start() {
	local url
	command -v curl >/dev/null || die 3 "curl is needed: install it"
	running || launch
	for _ in {1..360}; do
		url=$(sed -n 's|.*listening on \(http://127.0.0.1:[0-9]*\).*|\1|p' "$dir/log" | tail -n 1)
		if [[ -n $url ]] && curl -fs --noproxy '*' --max-time 5 -o /dev/null "$url/health"; then
			echo "$url/v1"
			return
		fi
		sleep 0.5
		running || break
	done
	tail -n 20 "$dir/log" >&2
	stop
	die 1 "llama-server did not start: see $dir/log"
}

case ${1:-} in
start) start ;;
stop) stop ;;
-h | --help) usage ;;
*)
	usage >&2
	exit 2
	;;
esac
