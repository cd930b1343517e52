#!/usr/bin/env bash
# Installs what the tests, the linter and the lab need into a cache outside the checkout.
# Each part is installed once, and again when its version here changes.
#
#   install.sh control-plane | promtool | lint | actionlint | govulncheck | check-lab | lab | clients | stores | traefik | stock-function | provider-kubernetes | kwok | sysbench | patroni | crossplane-cli
set -euo pipefail

kubernetes=1.34.3
# The version that the default catalog picks for "10.11", and any more that a test wants.
mariadb="10.11.19 ${LAB_MARIADB:-}"
postgresql="18.6 ${LAB_POSTGRESQL:-}"
# The version that the end-to-end tests use, and any more that a test wants.
opensearch="2.19.1 ${LAB_OPENSEARCH:-}"
connector_j=9.4.0
here=$(cd "$(dirname "$0")" && pwd)
cache=${HOLDFAST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/holdfast}
export CGO_ENABLED=0

fail() {
	echo "$*" >&2
	exit 1
}

# once NAME VERSION COMMAND... runs the command unless that version of NAME is installed.
once() {
	local name=$1 version=$2 stamp=$cache/installed/$1 began=$SECONDS
	shift 2
	mkdir -p "$cache/installed"
	(
		if command -v flock >/dev/null; then flock 9; fi
		[ "$(cat "$stamp" 2>/dev/null)" != "$version" ] || exit 0
		echo "Installing $name into $cache"
		"$@"
		echo "$version" >"$stamp"
		echo "Installed $name in $((SECONDS - began)) s"
	) 9>"$stamp.lock"
}

# conda NAME PACKAGE... puts the packages' programs in $cache/NAME/bin.
conda() {
	local name=$1
	shift
	once "$name" "$*" create_environment "$cache/$name" "$@"
}

create_environment() {
	command -v micromamba >/dev/null ||
		fail "micromamba is not on PATH, and is needed to install ${*:2}. See docs/lab.md."
	rm -rf "$1"
	micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# host COMMAND=PACKAGE... installs the Debian package of each missing command. None of them holds a service.
host() {
	local pair missing=()
	for pair; do
		command -v "${pair%=*}" >/dev/null || missing+=("${pair#*=}")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	echo "Installing Debian packages: ${missing[*]}"
	apt-get -qq update
	DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}" >/dev/null
}

# Unpacked, not installed: the containerd package would start a service and displace Docker's.
unpack_runtime() {
	local deb dir=$cache/runtime
	rm -rf "$dir"
	mkdir -p "$dir"
	apt-get -qq update
	(cd "$dir" && apt-get -qq -o APT::Sandbox::User=root download "$@")
	for deb in "$dir"/*.deb; do
		dpkg-deb --extract "$deb" "$dir"
		rm "$deb"
	done
}

# conda-forge's Prometheus has no promtool. Debian's is unpacked, with package lists of its own, which needs no root.
unpack_promtool() {
	local dir=$cache/promtool package=promtool
	local apt=(-o "Dir::State::Lists=$dir/apt/lists" -o "Dir::Cache=$dir/apt" -o APT::Sandbox::User=root)
	rm -rf "$dir"
	mkdir -p "$dir/bin"
	if command -v promtool >/dev/null; then
		cp "$(command -v promtool)" "$dir/bin"
		return
	fi
	command -v apt-get >/dev/null || fail "The tests need promtool on PATH. It comes with Prometheus."
	mkdir -p "$dir/apt/lists/partial"
	apt-get -qq "${apt[@]}" update
	# Older releases have it in the server's package.
	[ -n "$(apt-cache "${apt[@]}" show "$package" 2>/dev/null)" ] || package=prometheus
	(cd "$dir/apt" && apt-get -qq "${apt[@]}" download "$package" && dpkg-deb --extract ./*.deb root)
	mv "$dir/apt/root/usr/bin/promtool" "$dir/bin"
	rm -rf "$dir/apt"
}

# in_module DIR COMMAND... runs a command in a tools module, with the Go toolchain that the module asks for.
in_module() { (cd "$here/$1" && shift && GOTOOLCHAIN=auto GOWORK=off "$@"); }

build_crossplane() {
	local module=github.com/crossplane/crossplane/v2 dir=$cache/crossplane source version
	echo "Compiling Crossplane takes several minutes, once"
	in_module crossplane go mod download "$module"
	read -r source version < <(in_module crossplane go list -m -f '{{.Dir}} {{.Version}}' "$module")
	rm -rf "$dir"
	mkdir -p "$dir/root"
	# Package version constraints are checked against the version that is linked in.
	in_module crossplane go build -o "$dir/root/usr/local/bin/crossplane" -gcflags=all=-dwarf=false \
		-ldflags "-s -w -X github.com/crossplane/crossplane-runtime/v2/pkg/version.version=$version" "$module/cmd/crossplane"
	cp -r --no-preserve=mode "$source/cluster/crds" "$source/cluster/webhookconfigurations" "$dir/root"
	cp -r --no-preserve=mode "$source/cluster/charts/crossplane" "$dir/chart"
	chmod -R a+rX "$dir/root"
	tar -C "$dir/root" -c . | gzip -1 >"$dir/image.tar.gz"
	rm -rf "$dir/root"
	echo "$version" >"$dir/version"
}

# build NAME PACKAGE@VERSION puts a Go program in $cache/NAME/bin.
build() { once "$1" "${2#*@}" env GOTOOLCHAIN=auto GOBIN="$cache/$1/bin" go install "$2"; }

# kwok does nothing without stages, and its own are in its module.
kwok() {
	local version=v0.8.0 stage
	build kwok "sigs.k8s.io/kwok/cmd/kwok@$version"
	for stage in node/fast/node-initialize node/heartbeat-with-lease/node-heartbeat-with-lease pod/fast/pod-ready pod/fast/pod-delete; do
		echo ---
		cat "$(go env GOMODCACHE)/sigs.k8s.io/kwok@$version/kustomize/stage/$stage.yaml"
	done >"$cache/kwok/stages.yaml"
}

# A hub uses only its namespaced kinds.
provider_kubernetes() {
	local module=github.com/crossplane-contrib/provider-kubernetes version=v1.2.1
	build provider-kubernetes "$module/cmd/provider@$version"
	install -D -m 644 -t "$cache/provider-kubernetes/crds" "$(go env GOMODCACHE)/$module@$version"/package/crds/kubernetes.m.*
}

# The real MySQL Connector/J, and a client that cancels through it.
jdbc_client() {
	local dir=$cache/jdbc
	rm -rf "$dir"
	mkdir -p "$dir"
	(cd "$dir" && mvn --quiet --batch-mode -Dmaven.repo.local="$cache/images/maven" \
		org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy -Dartifact="com.mysql:mysql-connector-j:$1" -DoutputDirectory="$dir")
	javac -d "$dir" "$here/CancellingClient.java"
}

clients() {
	host mmdebstrap=mmdebstrap mvn=maven npm=npm pip3=python3-pip
	once clients "$(cksum <"$here/clients-root.sh")" "$here/clients-root.sh" "$cache/clients" "$cache/images/maven"
}

# The stock age, and Microsoft's and a community's emulators of two stores.
stores() {
	conda age age=1.3.1
	host npm=npm
	once azurite 3.37.0 npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$cache/azurite" azurite@3.37.0
	build fake-gcs github.com/fsouza/fake-gcs-server@v1.56.1
}

patroni() {
	host pip3=python3-pip
	once patroni "$(cksum <"$here/patroni-image.sh")" "$here/patroni-image.sh" "$cache/images" 18.6
}

control_plane() { conda control-plane "kubernetes-server=$kubernetes" etcd=3.4.16; }

check_lab() {
	local other="To try Holdfast on a cluster that you already have, see docs/install.md."
	[ "$(uname -s)" = Linux ] || fail "The lab needs Linux. $other"
	[ "$(id -u)" = 0 ] || fail "The lab needs root, for it runs kubelets. $other"
	command -v micromamba >/dev/null || fail "The lab needs micromamba on PATH, to install Kubernetes. $other"
	command -v apt-get >/dev/null || fail "The lab needs Debian's apt-get, to install containerd and MariaDB. $other"
}

lab() {
	check_lab
	once crossplane "$(cksum <"$here/crossplane/go.mod")" build_crossplane &
	local compile=$! version
	host ip=iproute2 iptables=iptables conntrack=conntrack ipset=ipset nsenter=util-linux mmdebstrap=mmdebstrap mariadb=mariadb-client-core \
		mvn=maven javac=default-jdk-headless unzip=unzip curl=curl openssl=openssl cc=build-essential
	control_plane
	conda node "kubernetes-node=$kubernetes" "kubernetes-client=$kubernetes" coredns=1.8.4 kubernetes-helm=4.2.0
	once netpol "$(cat "$here"/netpol/{go.mod,main.go} | cksum)" in_module netpol go build -o "$cache/netpol/bin/netpol" .
	conda s3 seaweedfs=4.18
	conda psql postgresql=18.6
	once runtime 1 unpack_runtime containerd runc containernetworking-plugins
	for version in $mariadb; do
		once "mariadb-$version" "$(cksum <"$here/mariadb-image.sh")" "$here/mariadb-image.sh" "$cache/images" "$version"
	done
	for version in $postgresql; do
		once "postgresql-$version" "$(cksum <"$here/postgresql-image.sh")" "$here/postgresql-image.sh" "$cache/images" "$version"
	done
	for version in $opensearch; do
		once "opensearch-$version" "$(cksum <"$here/opensearch-image.sh")" "$here/opensearch-image.sh" "$cache/images" "$version"
	done
	if [ -n "${FABRIC_BIN:-}" ]; then
		once couchdb "$(cksum <"$here/couchdb-image.sh")" "$here/couchdb-image.sh" "$cache/images" 3.4.3
	fi
	once jdbc "$connector_j $(cksum <"$here/CancellingClient.java")" jdbc_client "$connector_j"
	wait "$compile"
}

case ${1:-} in
control-plane) control_plane ;;
promtool) once promtool 1 unpack_promtool ;;
lint) conda lint golangci-lint=2.12.2 ;;
actionlint) conda actionlint actionlint=1.7.12 ;;
check-lab) check_lab ;;
lab) lab ;;
clients) clients ;;
stores) stores ;;
traefik) conda traefik traefik=3.7.1 ;;
stock-function) once stock-function "$(cksum <"$here/stock-function/go.mod")" in_module stock-function env GOBIN="$cache/stock-function/bin" go install tool ;;
provider-kubernetes) provider_kubernetes ;;
kwok) kwok ;;
sysbench) host sysbench=sysbench ;;
patroni) patroni ;;
govulncheck) build govulncheck golang.org/x/vuln/cmd/govulncheck@v1.10.0 ;;
crossplane-cli) build crossplane-cli github.com/crossplane/cli/v2/cmd/crossplane@v2.5.0 ;;
*) fail "usage: $0 control-plane | promtool | lint | actionlint | govulncheck | check-lab | lab | clients | stores | traefik | stock-function | provider-kubernetes | kwok | sysbench | patroni | crossplane-cli" ;;
esac
