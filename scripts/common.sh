# shellcheck shell=bash
# What the scripts share. They source it, and stay in the caller's directory.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Debian's python3-* packages are for this interpreter, which need not be the first on PATH.
python=${TERRANE_PYTHON:-/usr/bin/python3}
export PATH="$root/.tools/bin:$PATH"

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$*"
  exit 1
}

# Installs what is missing from the named lists in scripts/packages.
install_packages() {
  local list package wanted=() missing=() sudo=()
  for list in "$@"; do
    mapfile -t -O "${#wanted[@]}" wanted < <(grep -v -e '^#' -e '^$' "$root/scripts/packages/$list.txt")
  done
  if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
    say "This is not Debian 12, so nothing is installed. You need your system's versions of: ${wanted[*]}"
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "There is no sudo here. As root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  say "Installing with apt-get: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq >&2 || say "Trying with the package lists that are here."
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Makes sure of a program that Debian does not have, by putting conda-forge's in .tools. Fails if it cannot.
# Usage: install_tool NAME VERSION [PACKAGE]
install_tool() {
  command -v "$1" >/dev/null && return
  command -v micromamba >/dev/null || return 1
  say "Installing $1 from conda-forge into .tools"
  micromamba create -y -q -p "$root/.tools/$1" -c conda-forge "${3:-$1}=$2" >&2 || return 1
  mkdir -p "$root/.tools/bin"
  ln -sf "../$1/bin/$1" "$root/.tools/bin/$1"
}

# The same for programs of a Debian package that would start a service if it were installed.
# Usage: unpack_tools PACKAGE NAME...
unpack_tools() {
  local package=$1 folder=$root/.tools/$1 name
  shift
  type "$@" >/dev/null 2>&1 && return
  say "Unpacking $* from Debian's $package into .tools"
  rm -rf "$folder"
  mkdir -p "$folder" "$root/.tools/bin"
  (
    cd "$folder" || exit
    apt-get download -qq "$package" || { apt-get update -qq && apt-get download -qq "$package"; } || exit
    dpkg-deb --extract ./*.deb . && rm ./*.deb
  ) >&2 || return 1
  for name in "$@"; do ln -sf "../$package/usr/bin/$name" "$root/.tools/bin/$name"; done
}

# Prints how this machine's apt reaches its mirror, for an apt that does not read this machine's settings.
mirror_settings() {
  apt-config dump --no-empty Acquire::Check-Valid-Until Acquire::Check-Date Acquire::http::Proxy
}

# Unpacks packages of one of Debian's later suites into a new folder, with all that they need.
# Usage: unpack_suite SUITE FOLDER PACKAGE,...
unpack_suite() {
  local settings
  mapfile -t settings < <(mirror_settings)
  rm -rf "$2"
  # Not --quiet, which hides the cause of a failure too.
  mmdebstrap --variant=extract --mode=chrootless "${settings[@]/#/--aptopt=}" --include="$3" "$1" "$2" >&2
}

# Installs the locked npm packages of a folder, unless they are up to date.
install_node_packages() {
  # Node.js from elsewhere brings its own npm, which Debian's would conflict with.
  command -v npm >/dev/null || install_packages node
  [[ ! $root/$1/node_modules/.package-lock.json -nt $root/$1/package-lock.json ]] || return 0
  say "Installing npm packages into $1/node_modules"
  npm ci --prefix "$root/$1" --ignore-scripts --no-audit --no-fund >&2
}

# Usage: build PRESET [TARGET]...
build() {
  local preset=$1 jobs memory_jobs
  shift
  # A compiler may take a gigabyte.
  jobs=$(nproc 2>/dev/null || echo 2)
  memory_jobs=$(awk '/^MemTotal/ { print int($2 / 1000000) + 1 }' /proc/meminfo 2>/dev/null || echo "$jobs")
  ((jobs <= memory_jobs)) || jobs=$memory_jobs
  (
    cd "$root" || exit
    cmake --preset "$preset" --log-level=WARNING >/dev/null &&
      cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}" ${1:+--target "$@"} >&2
  )
}

# Runs the C++ tests of a preset, and then the end-to-end tests against its programs.
# Usage: run_tests PRESET BUILD_DIRECTORY
run_tests() {
  (
    cd "$root" || exit
    ctest --preset "$1" --parallel "$(nproc 2>/dev/null || echo 2)" --no-tests=error &&
      TERRANE_BIN="$root/$2/bin" "$python" -m pytest -q -rs --numprocesses 2 --dist loadfile tests/e2e
  )
}
