#!/usr/bin/env bash
# cs344 profile --report, in a real browser.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

test_pictures_in_a_browser() {
    command -v chromium >/dev/null || exit 77
    local folder=$root/tests/profile_page name='<img src=x onerror=alert(1)>.cu'
    cp "$folder/pictures.cu" "$name"
    cp "$folder/pictures.cuh" .
    sed 's|^title = .*|title = <b>"Mine"</b>|' "$root/grader/model/cards/t4.ini" >card.ini

    expect 0 profile "$name" --card card.ini --report crowd.html -- 2100
    expect 0 profile "$name" --card card.ini --report program.html --json
    cp "$scratch/out" program.json
    expect 0 profile transpose "$root/reference/transpose/steps/3_shared_tile.cu" --report set.html
    python3 -B "$folder/check_pages.py" || fail "a page is wrong"
}

run_test "$@"
