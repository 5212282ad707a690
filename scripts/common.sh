# shellcheck shell=bash
# Shared by the test and lint scripts, which source it from the project's root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/recollect
mkdir -p "$cache"
omissions=()
export GOGC=${GOGC:-400} # the compiler and the linters trade memory for time

# Notes something that this machine cannot run. Under CI=true that is a failure.
leave_out() {
	if [[ ${CI:-} == true ]]; then
		echo "CI must run $1" >&2
		exit 1
	fi
	omissions+=("$1")
}

# Installs the Python linters, and what the client's tests and examples need, in $venv.
venv=$cache/python-tools
python_tools() {
	export PIP_DISABLE_PIP_VERSION_CHECK=1
	{ [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"; } &&
		"$venv/bin/pip" install --quiet --no-compile -r scripts/lint-requirements.txt -r clients/python/requirements-dev.txt
}

report_omissions() {
	((${#omissions[@]} == 0)) || printf 'Left out: %s\n' "${omissions[@]}"
}
