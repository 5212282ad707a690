#!/usr/bin/env bash
# Runs a throwaway Neo4j Community server on loopback, without Docker.
set -euo pipefail

version=5.26.30
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/recollect/neo4j
jars=$cache/$version
dir=${RECOLLECT_TEST_NEO4J_DIR:-$cache/instance}
[[ $dir == /* ]] || dir=$PWD/$dir
home=$dir/neo4j-home
password=${RECOLLECT_TEST_NEO4J_PASSWORD:-}

usage() {
	cat <<'USAGE'
usage: scripts/neo4j.sh start|restart|stop|cached

  start    start the server unless it runs, and print its URL as the last line
  restart  stop and start it, keeping its data and its port
  stop     stop it and delete its data
  cached   succeed if start would download nothing

  RECOLLECT_TEST_NEO4J_DIR        the instance's folder (~/.cache/recollect/neo4j/instance)
  RECOLLECT_TEST_NEO4J_PORT       the Bolt port (a free one)
  RECOLLECT_TEST_NEO4J_HEAP       the largest heap (1g)
  RECOLLECT_TEST_NEO4J_PAGECACHE  the page cache (512m)
  RECOLLECT_TEST_NEO4J_PASSWORD   require this password of the user neo4j (none)
  RECOLLECT_TEST_NEO4J_JAVA_OPTS  more JVM flags

The exit status is 3 if Java 17 or later, or Maven, is missing.
USAGE
}

say() { echo "neo4j.sh: $*" >&2; }

die() {
	say "$2"
	exit "$1"
}

has_java() {
	local major
	major=$(java -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p') || return 1
	((${major:-0} >= 17))
}

fetch() {
	[[ -d $jars ]] && return
	command -v mvn >/dev/null || die 3 "Maven is needed to download Neo4j: install it (apt install maven, brew install maven)"
	say "downloading Neo4j $version to $jars"
	mkdir -p "$cache"
	local work
	work=$(mktemp -d "$cache/download.XXXXXX")
	cp "$here/neo4j.pom.xml" "$work/pom.xml"
	if ! mvn --batch-mode --quiet --file "$work/pom.xml" dependency:copy-dependencies \
		-Dneo4j.version="$version" -DincludeScope=runtime -DoutputDirectory="$work/$version" >&2; then
		rm -rf "$work"
		die 1 "Maven could not download Neo4j: see its messages above"
	fi
	# The jars appear all at once. Another run may have got there first.
	mv "$work/$version" "$cache/" 2>/dev/null || [[ -d $jars ]]
	rm -rf "$work"
}

# The process id alone proves nothing: it may have been reused since.
running() {
	[[ -f $home/pid && $(ps -ww -o args= -p "$(<"$home/pid")") == *"--home-dir=$home "* ]]
}

configure() {
	local port=$1 auth=false
	mkdir -p "$home/conf"
	if [[ -n $password && ! -d $home/data ]]; then
		NEO4J_HOME=$home NEO4J_CONF=$home/conf java -cp "$jars/*" org.neo4j.cli.AdminTool \
			dbms set-initial-password "$password" >&2
		touch "$home/auth"
	fi
	[[ -f $home/auth ]] && auth=true
	cat >"$home/conf/neo4j.conf" <<CONF
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:$port
server.bolt.advertised_address=127.0.0.1:$port
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size=${RECOLLECT_TEST_NEO4J_PAGECACHE:-512m}
dbms.security.auth_enabled=$auth
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
CONF
}

launch() {
	local extra
	read -ra extra <<<"${RECOLLECT_TEST_NEO4J_JAVA_OPTS:-}"
	: >"$home/console.log"
	# Job control gives the server a process group of its own, so it outlives the caller's.
	# The parallel collector has no background threads to compete for a small machine's cores.
	set -m
	nohup java "-Xmx${RECOLLECT_TEST_NEO4J_HEAP:-1g}" -XX:+UseParallelGC -XX:-UsePerfData \
		-XX:+ExitOnOutOfMemoryError ${extra[@]+"${extra[@]}"} -cp "$jars/*" \
		--add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED \
		--add-opens=java.base/sun.nio.ch=ALL-UNNAMED org.neo4j.server.CommunityEntryPoint \
		--home-dir="$home" --config-dir="$home/conf" --console-mode </dev/null >>"$home/console.log" 2>&1 &
	echo $! >"$home/pid"
	disown
	set +m
}

await() {
	local deadline=$((SECONDS + 600))
	until grep -q 'INFO  *Started\.' "$home/console.log"; do
		sleep 0.5
		running && ((SECONDS < deadline)) || return 1
	done
}

fail() {
	grep -v '^[[:space:]]' "$home/console.log" | tail -n 15 >&2
	halt KILL
	die 1 "the server did not start: its log is $home/console.log"
}

start() {
	local port=${RECOLLECT_TEST_NEO4J_PORT:-} tries
	[[ -f $home/port ]] && port=$(<"$home/port")
	if running; then
		await || fail
	else
		has_java || die 3 "Java 17 or later is needed to run Neo4j: install it (apt install openjdk-17-jre-headless, brew install openjdk@17)"
		fetch
		# Neo4j does not report a port that the system chose, so draw one below the ephemeral range.
		for tries in 1 2 3 4 5; do
			configure "${port:-$((20000 + RANDOM % 12000))}"
			launch
			await && break
			if [[ -n $port ]] || ((tries == 5)) || ! grep -q 'already in use' "$home/console.log"; then
				fail
			fi
		done
	fi
	sed -n 's/^server.bolt.listen_address=.*://p' "$home/conf/neo4j.conf" >"$home/port"
	echo "neo4j://127.0.0.1:$(<"$home/port")"
}

# halt ends the server with a signal, and by force if that takes over a minute.
halt() {
	local deadline=$((SECONDS + 60))
	running || return 0
	kill "-${1:-TERM}" "$(<"$home/pid")"
	while running; do
		((SECONDS < deadline)) || kill -KILL "$(<"$home/pid")" || true
		sleep 0.2
	done
}

case ${1:-} in
start) start ;;
restart)
	halt
	start
	;;
stop)
	halt KILL
	rm -rf "$home"
	rmdir "$dir" 2>/dev/null || true
	;;
cached) [[ -d $jars ]] && has_java ;;
-h | --help | help) usage ;;
*)
	usage >&2
	exit 2
	;;
esac
