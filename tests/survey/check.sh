#!/bin/bash
# Compiles kernels.cu once, and surveys each of its parts as if the others were not the user's.
set -euo pipefail
nvcc=$1 survey=$2
source=$(dirname "$0")/kernels.cu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$nvcc" -G -w -ptx -arch=compute_75 "$source" -o "$work/all.ptx"
failed=0
while read -r part; do
    grep -q "\"/foreign/$part\"" "$work/all.ptx"
    sed "s|\"/foreign/$part\"|\"own.cu\"|" "$work/all.ptx" > "$work/part.ptx"
    found=$("$survey" "$work/part.ptx" / | paste -sd+)
    if [[ ${found:-nothing} != "${part%%/*}" ]]; then
        echo "$part: found ${found:-nothing}"
        failed=1
    fi
done < <(sed -n 's|^#line 1 "/foreign/\(.*\)"|\1|p' "$source")

echo "not PTX" > "$work/other.ptx"
if "$survey" "$work/other.ptx" || "$survey" "$work/absent.ptx"; then
    failed=1
fi
exit $failed
