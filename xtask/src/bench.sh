#!/bin/sh
# Runs the benchmarks, and writes bench.csv into the current folder. `--help` lists the options.
set -eu
bin=$(mktemp -d)
trap 'rm -rf "$bin"' EXIT
tar -xzf "$(dirname "$0")/programs.tar.gz" -C "$bin" ./bench
"$bin/bench" "$@"
