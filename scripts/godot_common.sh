# shellcheck shell=bash
# What the scripts that run the Godot project share. Source it after common.sh.

: "${root:?}"

# Godot learns a project's class names when it imports it.
import_project() {
  local log
  log=$("$root/scripts/godot" --headless --path "$root/client/godot" --import 2>&1) || die "$log"
}

# It replaces the shell, so run it in the background or in a subshell.
run_godot() {
  exec "$root/scripts/godot" --path "$root/client/godot" "$@"
}

# Serves the bundled worlds on free ports, from a store that goes with the script, as do all of the script's jobs.
start_server() {
  local announcement
  if [[ -z ${TERRANE_BIN:-} ]]; then
    install_packages build
    build release terrane-server terrane
    TERRANE_BIN=$root/build/bin
  fi
  "$root/scripts/godot" --version >/dev/null # It may have to be installed, which is worth seeing.
  import_project
  scratch=$(mktemp -d)
  trap 'jobs -rp | xargs -r kill; wait; rm -rf "$scratch"' EXIT
  admin_token=$(head -c 24 /dev/urandom | base64)
  mkfifo "$scratch/announcement"
  TERRANE_ADMIN_TOKEN=$admin_token "$TERRANE_BIN/terrane-server" --data "$scratch/data" --disk-cache 0 --log-level warning \
    --listen 127.0.0.1:0 --http 127.0.0.1:0 >"$scratch/announcement" &
  read -r announcement <"$scratch/announcement" || die "The server did not start."
  read -r _ _ _ TERRANE_SERVER _ _ _ TERRANE_HTTP_SERVER <<<"$announcement"
  export TERRANE_SERVER TERRANE_HTTP_SERVER
}

# Usage: new_token RIGHTS
new_token() {
  TERRANE_TOKEN=$admin_token "$TERRANE_BIN/terrane" token create --rights "$1" --world continent 2>/dev/null
}
