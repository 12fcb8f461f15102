#!/bin/sh
# Times each gradient beside its function as clang -O2 compiles it, and prints the table of docs/performance.md.
# Fails if a gradient is wrong or takes more than 4 times as long. Usage: run.sh [NAME]..., with backlight on PATH.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
[ $# -gt 0 ] || set -- mixture bundle lstm ode
flags="-O2 -lm -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free"

status=0
echo "| Benchmark | Function | Gradient | Ratio | Peak tape |"
echo "|---|---|---|---|---|"
for name in "$@"; do
    # shellcheck disable=SC2086
    backlight cc --clang main.c "$name.c" $flags -o "$work/function"
    # shellcheck disable=SC2086
    backlight cc -DGRADIENT main.c "$name.c" $flags -o "$work/gradient"
    for _ in 1 2 3 4 5; do echo "$("$work/function") $("$work/gradient")"; done | awk -v name="$name" '
        NR == 1 || $1 < plain { plain = $1 }
        NR == 1 || $4 < gradient { gradient = $4 }
        { tape = $5 - $2; wrong = wrong || !$6 }
        END {
            printf "| %s | %.2f ms | %.2f ms | %.1f | %.1f MiB |%s\n", name, 1e3 * plain, 1e3 * gradient,
                   gradient / plain, tape / 2^20, wrong ? " WRONG" : ""
            exit wrong || gradient > 4 * plain
        }' || status=1
done
exit $status
