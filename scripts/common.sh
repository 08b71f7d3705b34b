# shellcheck shell=bash
# What the brokers' scripts share. Each sets name, and then reads this.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
variable=TRACEKIT_$(echo "$name" | tr '[:lower:]' '[:upper:]')
setting() { printenv "${variable}_$1" || true; }
dir=$(setting DIR)
dir=${dir:-$root/.tools/$name/cluster}
[[ $dir = /* ]] || dir=$PWD/$dir

# TRACEKIT_JAVA has more options for the brokers that run on Java.
read -ra java <<<"java ${TRACEKIT_JAVA:-}"

die() { echo "$name: $*" >&2; exit 1; }
listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# claim PORT makes a range of ports this folder's for as long as it has a broker's data. Ports
# that are merely silent may belong to a broker that is starting, or that has been killed.
claim() {
	local claims link owner
	claims=${TMPDIR:-/tmp}/tracekit-ports-$(id -u)
	link=$claims/$1
	mkdir -p "$claims" "$dir"
	owner=$(readlink "$link" || true)
	[ "$owner" != "$dir/claim" ] || rm -f "$link"
	[ -z "$owner" ] || [ -e "$owner" ] || rm -f "$link"
	touch "$dir/claim"
	ln -sn "$dir/claim" "$link" 2>/dev/null
}

# free_base FIRST OFFSET... claims and prints a port from which all the offsets are free.
free_base() {
	local candidate offset
	for candidate in $(seq "$1" 100 $(($1 + 2000))); do
		for offset in "${@:2}"; do
			listening $((candidate + offset)) && continue 2
		done
		claim "$candidate" || continue
		echo "$candidate"
		return
	done
	die "no free ports from $1 on: stop some brokers"
}

certificates() {
	local key=(-newkey rsa:2048 -nodes -days 365 -x509) signed=(-CA "$dir/ca.pem" -CAkey "$dir/ca.key" -addext basicConstraints=CA:FALSE)
	mkdir -p "$dir"
	{
		openssl req "${key[@]}" -subj /CN=authority -keyout "$dir/ca.key" -out "$dir/ca.pem" &&
			openssl req "${key[@]}" "${signed[@]}" -subj /CN=client -keyout "$dir/client.key" -out "$dir/client.pem" &&
			openssl req "${key[@]}" "${signed[@]}" -subj /CN=broker -addext subjectAltName=IP:127.0.0.1 -keyout "$dir/broker.key" -out "$dir/broker.crt"
	} 2>"$dir/openssl.log" || die "could not make certificates, which takes OpenSSL 3: see $dir/openssl.log"
	cat "$dir/broker.crt" "$dir/broker.key" >"$dir/broker.pem"
}

# A process has a folder with its pid and log, which its command line names: a stale pid may be somebody else's.
is_running() { [ -f "$1/pid" ] && [[ $(ps -ww -o args= -p "$(cat "$1/pid")" 2>/dev/null) = *"$1/"* ]]; }

launch_in() {
	: >"$1/log"
	set -m # a process group of its own, so that Ctrl-C in this terminal leaves it running
	nohup "${@:2}" </dev/null >>"$1/log" 2>&1 &
	echo $! >"$1/pid"
	disown
	set +m
}

# await_in FOLDER COMMAND... waits until the command succeeds.
await_in() {
	local deadline=$((SECONDS + 180))
	until "${@:2}"; do
		sleep 0.2
		is_running "$1" || die "it ended: $(grep -m 3 -E 'ERROR|Error|Exception' "$1/log") (all in $1/log)"
		[ $SECONDS -lt $deadline ] || die "it does not serve after three minutes: see $1/log"
	done
}

# kill_in FOLDER [SIGNAL] waits until the process has ended.
kill_in() {
	is_running "$1" || return 0
	kill -s "${2:-KILL}" "$(cat "$1/pid")"
	while is_running "$1"; do sleep 0.05; done
}

# serve is the whole command line of a broker with one node, in $node, on four ports from $base.
# Its script gives first_port, and the functions configure, launch, ready and address.
serve() {
	node=$dir/node base= secure=
	[ ! -f "$node/ports" ] || read -r base secure <"$node/ports"
	case "$*" in
	start)
		"$root/scripts/install" "$name"
		if [ -z "$base" ]; then
			base=$(free_base "$first_port" 0 1 2 3) secure=$(setting SECURE)
			mkdir -p "$node"
			[ -z "$secure" ] || certificates
			configure
			echo "$base $secure" >"$node/ports"
		fi
		is_running "$node" || launch
		await_in "$node" ready
		address plain
		;;
	stop)
		kill_in "$node"
		[ -z "$base" ] || rm -rf "$node" "$dir/claim"
		;;
	kill) kill_in "$node" ;;
	term) kill_in "$node" TERM ;;
	"address plain" | "address tls")
		[ -n "$base" ] || die "it is not running: see scripts/$name start"
		address "$2"
		;;
	*)
		cat >&2 <<-EOF
			usage: scripts/$name start          start it, or start it again, and print its address
			       scripts/$name stop           end it and delete its data
			       scripts/$name kill           kill -9 it, and keep its data
			       scripts/$name term           shut it down cleanly, and keep its data
			       scripts/$name address KIND   print the address for plain or tls

			${variable}_DIR holds its data and log (default .tools/$name/cluster). With
			${variable}_SECURE=1 a new one also serves TLS, signed by ca.pem in that folder,
			and lets in only the user tracekit, with the password tracekit-secret.
		EOF
		exit 2
		;;
	esac
}
