# shellcheck shell=bash disable=SC2154
# Part of scripts/check-deep.

# Unpacks the Blender of one of Debian's later suites, with all that it needs, and prints a program that runs it.
unpack_blender() {
  local folder=$root/.tools/blender-$1
  if [[ ! -x $folder/blender ]]; then
    unpack_suite "$1" "$folder" blender,python3-cattr,python3-numpy,python3-requests
    # Its /usr stands in for this system's, for that process alone. No package has been set up, so BLAS has no links.
    cat >"$folder/blender" <<'END'
#!/bin/sh
usr=$(dirname "$0")/usr
exec unshare --map-root-user --mount sh -ec 'mount --bind "$0" /usr
  LD_LIBRARY_PATH=$(printf %s: /usr/lib/*/blas /usr/lib/*/lapack)/usr/lib exec /usr/bin/blender "$@"' "$usr" "$@"
END
    chmod +x "$folder/blender"
  fi
  echo "$folder/blender"
}

check_blender() {
  local suite
  install_packages godot
  build dev terrane terrane-server
  for suite in trixie sid; do
    BLENDER=$(unpack_blender "$suite")
    "$BLENDER" --version | sed -n 1p
    BLENDER=$BLENDER "$python" -m pytest -q -rs tests/e2e/test_blender.py
  done
}
