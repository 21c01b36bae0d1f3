#!/usr/bin/env bash
# What the tests of sets in folders share.
# shellcheck source=../classroom/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../classroom/common.sh"
export samples=$root/tests/authoring

# A copy of the sample set, as ./transpose.
take_transpose() {
    cp -r "$samples/transpose" .
}

# declare_set NAME ENTRY REST: writes the set.ini of ./NAME.
declare_set() {
    put "$1/set.ini" "[set]"$'\n'"entry = $2"$'\n'"$3"
}
