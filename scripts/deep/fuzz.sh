# shellcheck shell=bash disable=SC2154
# Part of scripts/check-deep.

# Each corpus stays in build-fuzz, so a later run goes on from it.
fuzz_one() {
  local folder=build-fuzz/runs/$1
  mkdir -p "$folder/corpus"
  # Archives are restored into stores that sync every write, which is quick only in memory.
  [[ ! -w /dev/shm ]] || export TMPDIR=/dev/shm
  # The driver has its own limit on an input's CPU time.
  if ! "build-fuzz/bin/fuzz_$1" -max_len=8192 -timeout=3600 -report_slow_units=3600 -rss_limit_mb=4096 \
    -entropic_scale_per_exec_time=1 -print_final_stats=1 -artifact_prefix="$folder/" "$folder/corpus" \
    >"$folder/log" 2>&1; then
    tail -n 60 "$folder/log" >&2
    echo "$1 failed. Fix it, and copy the input to tests/fuzz/cases/$1." >&2
    return 1
  fi
  echo "$1: $(sed -n 's/stat::number_of_executed_units: *//p' "$folder/log") inputs, no fault" >&2
}

check_fuzz() {
  local targets
  read -ra targets <<<"${TERRANE_FUZZ_TARGETS:-$(sed -n 's/^terrane_fuzzer(\([a-z_]*\).*/\1/p' tests/fuzz/CMakeLists.txt | xargs)}"
  build fuzz "${targets[@]/#/fuzz_}"
  export -f fuzz_one
  # shellcheck disable=SC2016
  printf '%s\n' "${targets[@]}" | TERRANE_FUZZ_SECONDS=${TERRANE_FUZZ_SECONDS:-600} \
    xargs -n 1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" bash -c 'fuzz_one "$1"' _
}
