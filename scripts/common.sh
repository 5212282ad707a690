# shellcheck shell=bash
# Shared by the test and lint scripts, which source it from the project's root.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/recollect
mkdir -p "$cache"
omissions=()

# Notes something that this machine cannot run. Under CI=true that is a failure.
leave_out() {
	if [[ ${CI:-} == true ]]; then
		echo "CI must run $1" >&2
		exit 1
	fi
	omissions+=("$1")
}

report_omissions() {
	((${#omissions[@]} == 0)) || printf 'Left out: %s\n' "${omissions[@]}"
}
