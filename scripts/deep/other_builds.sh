# shellcheck shell=bash disable=SC2154
# Part of scripts/check-deep.

check_fetched() {
  build dev terrane-server
  TERRANE_BUILD_FETCHED=1 "$python" -m pytest -q tests/e2e/test_install.py -k fetches
}

# The tests are those that lean on how gRPC and Protobuf behave.
check_current() {
  local newer=("$root"/.tools/current/lib/lib{stdc++.so.6,crypto.so.3,ssl.so.3})
  micromamba create -y -q -p "$root/.tools/current" -c conda-forge libcurl libgrpc
  install_tool grpcurl 1
  install_tool buf 1
  build current
  # Python loads the C library, whose gRPC and curl need a later C++ library and OpenSSL than Debian's.
  # Not LD_PRELOAD, which the programs that the tests start would inherit.
  TERRANE_BIN=$root/build-current/bin ld.so --preload "${newer[*]}" "$python" -m pytest -q -rs \
    tests/e2e/test_{api,cli,client_limits,cluster_faults,http,promises,server,stream,streamer,tls,worlds}.py
}

# Runs a command in a root folder. Its mounts and processes end with it.
# Usage: in_root FOLDER COMMAND
in_root() {
  # shellcheck disable=SC2016
  unshare --mount --pid --fork bash -ec 'mount --rbind /dev "$1/dev"; mount -t proc proc "$1/proc"
    exec chroot "$1" env -i PATH=/usr/sbin:/usr/bin HOME=/root NODE_EXTRA_CA_CERTS=/trusted.crt bash -ec "$2"' _ "$@"
}

# It takes the last commit, so nothing else in or beside the checkout can help.
check_fresh() {
  local folder=$root/build-fresh
  rm -rf --one-file-system "$folder"
  debootstrap --variant=minbase bookworm "$folder" >/dev/null
  # npm and apt should reach their mirrors as this machine does.
  cp /etc/ssl/certs/ca-certificates.crt "$folder/trusted.crt"
  mirror_settings >"$folder/etc/apt/apt.conf.d/99mirror"
  # A local clone may borrow objects from folders that are outside the root.
  git clone -q --no-local "$root" "$folder/src"
  # shellcheck disable=SC2016
  in_root "$folder" 'cd /src
    exec 3< <(scripts/run --listen 127.0.0.1:0 --http 127.0.0.1:0)
    read -r _ _ _ address _ <&3
    build/bin/terrane map --server "$address" -o world.png
    grep -q WebGL build/client/web/viewer.js'
  say "scripts/run served the bundled worlds in a fresh Debian 12."
  in_root "$folder" /src/scripts/test
}
