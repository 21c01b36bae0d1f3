#include "grader/sets/scans.h"

#include "grader/sets/compare.h"

// Whether every run of `block` elements is a scan of its own that starts from 0, or with
// `adds_neighbour` from the total of the one run before it.
static bool restarts_every(size_t block, bool adds_neighbour, const struct argument *sums)
{
    const unsigned *expected = sums->expected, *got = sums->got;
    for (size_t i = 0; i < sums->count; i++) {
        size_t start = i - i % block;
        if (adds_neighbour && start > 0)
            start -= block;
        if (got[i] != expected[i] - expected[start])
            return false;
    }
    return true;
}

// One missing element could have been lost anywhere, so it takes two.
static bool totals_lack_last(size_t block, const struct argument *sums)
{
    const unsigned *expected = sums->expected, *got = sums->got;
    unsigned lost = 0, losses = 0;
    for (size_t i = 0; i < sums->count; i++) {
        if (i > 0 && i % block == 0) {
            lost += expected[i] - expected[i - 1];
            losses += expected[i] != expected[i - 1];
        }
        if (got[i] != expected[i] - lost)
            return false;
    }
    return losses >= 2;
}

// The size of such blocks, or 0. The first totals are right if what they leave out is 0.
static size_t find_short_totals(const struct argument *sums, size_t first_wrong)
{
    enum { SMALLEST_BLOCK = 8, LARGEST_BLOCK = 8192 };
    for (size_t block = LARGEST_BLOCK; block >= SMALLEST_BLOCK; block--)
        if (first_wrong >= block && first_wrong % block == 0 && totals_lack_last(block, sums))
            return block;
    return 0;
}

void scan_explain_blocks(const struct argument *sums, struct mismatch *mismatch)
{
    size_t first = mismatch->first_wrong, block = find_short_totals(sums, first);
    if (block) {
        mismatch_explain(mismatch, "total_lacks_last",
                         "the last sum of an exclusive scan leaves out the last element. A block's "
                         "total is that sum plus that element.",
                         "the total of each block of %zu elements lacks the block's last element",
                         block);
    } else if (first >= 8 && restarts_every(first, false, sums)) {
        mismatch_explain(mismatch, "first_block_only",
                         "each block must add the total of all blocks before it: see that those "
                         "totals are scanned, and that each block adds its own.",
                         "only the first block is right: the sum starts again from 0 every %zu "
                         "elements",
                         first);
    } else if (first >= 16 && restarts_every(first / 2, true, sums)) {
        mismatch_explain(mismatch, "block_totals_not_scanned",
                         "add up the totals of all earlier blocks, as a scan of the totals does.",
                         "each block of %zu elements adds the total of the one block before it, "
                         "not of all blocks before it",
                         first / 2);
    }
}
