# shellcheck shell=bash disable=SC2154
# Part of scripts/check-deep.

check_cluster() {
  build dev terrane-server terrane terrane_c
  TERRANE_SOAK_SECONDS=${TERRANE_SOAK_SECONDS:-1800} "$python" -m pytest -q -s tests/e2e/test_cluster_load.py
}
