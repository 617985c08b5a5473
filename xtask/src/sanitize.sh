#!/bin/sh
# Runs the GPU tests and the examples under compute-sanitizer, a process on each core. Any report is a failure.
#
#   DIR/sanitize [TOOL...]    memcheck, racecheck and synccheck if none is named
#   ONLY=TEXT DIR/sanitize    runs only the tests and examples that have TEXT in their name
#   LIMIT=600 DIR/sanitize    gives each process that many seconds, instead of 120
set -u
bin=$(mktemp -d) || exit
trap 'rm -rf "$bin"' EXIT
tar -xzf "$(dirname "$0")/programs.tar.gz" -C "$bin" && cd "$bin" || exit

command -v compute-sanitizer >/dev/null || { echo "compute-sanitizer, of the CUDA toolkit, is not on the PATH"; exit 1; }
./suite --ignored --exact --quiet runtime::there_is_a_gpu >probe 2>&1 || { cat probe; exit 1; }

# A process takes seconds to start under a tool, so each gets many tests. They are dealt out in turn, since slow ones
# stand together. One is left out: it launches during another stream's capture, which the tools cannot bear.
./suite --ignored --list --skip leave_a_capture_of_cudarcs_whole -- "${ONLY:-}" | sed -n 's/: test$//p' >tests
split -n r/8 -e tests part.
grep -F -e "${ONLY:-}" examples.txt >examples
[ -s tests ] || [ -s examples ] || { echo "no test or example has ${ONLY:-} in its name"; exit 1; }
[ $# -gt 0 ] || set -- racecheck memcheck synccheck

cat >run <<'END'
#!/bin/sh
tool=$1 job=$2
# racecheck loses track of launches that several host threads make at once. Other tests run the same kernels.
[ "$tool" = racecheck ] && unbearable='sixteen_threads|no_failure_is_lost' || unbearable='^$'
case $job in
part.*) set -- ./suite --ignored --test-threads 1 --exact runtime::there_is_a_gpu $(grep -Ev "$unbearable" "$job") ;;
*) set -- "./$job" ;;
esac
# Two calls fail because tests ask for that. A tool's own errors do not show in its exit code, so the log decides.
harmless='COMPUTE-SANITIZER|SUMMARY|^=+ *$|COOPERATIVE_LAUNCH_TOO_LARGE|OUT_OF_MEMORY.* cuMemAlloc'
WARPPROOF_TEST_SMALL=1 timeout -k 5 "${LIMIT:-120}" compute-sanitizer --tool "$tool" --show-backtrace device \
    --max-connections 100 --log-file "$tool.$job.report" "$@" >"$tool.$job.output" 2>&1
status=$?
reports=$(grep -Ev "$harmless" "$tool.$job.report")
[ $status = 0 ] && [ -z "$reports" ] && exit
[ $status = 124 ] && status="124: out of time"
printf 'FAILED: %s under %s, with status %s\n%s\n%s\n' "$job" "$tool" "$status" "$(cat "$tool.$job.output")" "$reports"
exit 1
END

for job in $(find . -name 'part.*' | cut -c3-) $(cat examples); do
    printf "%s $job\n" "$@"
done | xargs -n 2 -P "$(nproc)" sh run || exit 1
echo "$(wc -l <tests) tests and $(wc -l <examples) examples passed under $*"
