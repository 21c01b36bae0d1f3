// Each pattern is named only if the whole output is what that mistake gives.
#include "patterns.h"

#include <glib.h>
#include <string.h>

#include "grader/sets/compare.h"
#include "reference_calc.h"

// A handful of keys in the wrong order fits too many stories.
enum { FEWEST_KEYS_FOR_A_BIT = 8, FEWEST_KEYS_FOR_MANY_BITS = 200 };

static bool same(const unsigned *a, const unsigned *b, size_t count)
{
    return memcmp(a, b, count * sizeof *a) == 0;
}

// Whether the keys ascend once they are cut down to `mask`, and the bits of `flip` are inverted.
static bool ascends(const unsigned *keys, size_t count, unsigned mask, unsigned flip)
{
    for (size_t i = 1; i < count; i++) {
        if (((keys[i - 1] & mask) ^ flip) > ((keys[i] & mask) ^ flip))
            return false;
    }
    return true;
}

// `keys` in the order of a stable sort that sees only the bits of `mask`. The caller frees it.
static unsigned *sorted_by_bits(const unsigned *keys, size_t count, unsigned mask)
{
    g_autofree unsigned *seen = g_memdup2(keys, count * sizeof *keys);
    g_autofree unsigned *sorted_seen = g_new(unsigned, count);
    unsigned *sorted = g_new(unsigned, count);
    for (size_t i = 0; i < count; i++)
        seen[i] &= mask;
    radix_sort_reference(seen, keys, sorted_seen, sorted, count);
    return sorted;
}

static size_t count_lost_keys(const struct sort_result *sort)
{
    g_autofree unsigned *got = sorted_by_bits(sort->got_keys, sort->count, ~0U);
    size_t lost = 0, next = 0;
    for (size_t i = 0; i < sort->count; i++) {
        while (next < sort->count && got[next] < sort->sorted_keys[i])
            next++;
        if (next < sort->count && got[next] == sort->sorted_keys[i])
            next++;
        else
            lost++;
    }
    return lost;
}

// How many of the output's pairs are not pairs of the input. A pair that comes twice counts once.
static size_t count_false_pairs(const struct sort_result *sort)
{
    bool *taken = g_new0(bool, sort->count);
    unsigned first = sort->positions[0];
    size_t false_pairs = 0;
    for (size_t i = 0; i < sort->count; i++) {
        // Every case numbers its positions up from 0, or down from the first.
        size_t origin = first == 0 ? sort->got_positions[i] : first - sort->got_positions[i];
        if (origin < sort->count && !taken[origin] && sort->keys[origin] == sort->got_keys[i])
            taken[origin] = true;
        else
            false_pairs++;
    }
    g_free(taken);
    return false_pairs;
}

// The bits without which a stable sort gives exactly this output, or 0 if there are none.
static unsigned find_skipped_bits(const struct sort_result *sort)
{
    unsigned used = 0;
    for (unsigned bit = 1U << 31; bit; bit >>= 1) {
        if (ascends(sort->got_keys, sort->count, used | bit, 0))
            used |= bit;
    }
    g_autofree unsigned *supposed = sorted_by_bits(sort->keys, sort->count, used);
    return same(supposed, sort->got_keys, sort->count) ? ~used : 0;
}

static bool explain_skipped_bits(const struct sort_result *sort, struct mismatch *mismatch)
{
    unsigned skipped = sort->count >= FEWEST_KEYS_FOR_A_BIT ? find_skipped_bits(sort) : 0;
    if (skipped == 0)
        return false;
    int lowest = g_bit_nth_lsf(skipped, -1), highest = g_bit_nth_msf(skipped, -1);
    const char *hint = "the passes must cover bits 0 to 31, and the last pass's result must end up "
                       "in the output arrays.";
    const char *also = count_false_pairs(sort) == 0
                           ? ""
                           : ". Apart from that, the positions did not travel with their keys";
    if (lowest == highest) {
        mismatch_explain(mismatch, "bit_skipped", hint,
                         "the keys are sorted as if bit %d did not exist%s", lowest, also);
    } else if (sort->count >= FEWEST_KEYS_FOR_MANY_BITS) {
        mismatch_explain(mismatch, "bits_skipped", hint,
                         "the keys are sorted as if %d of their bits, from bit %d to bit %d, did "
                         "not exist (mask 0x%08x)%s",
                         __builtin_popcount(skipped), lowest, highest, skipped, also);
    } else {
        return false;
    }
    return true;
}

// The length of the runs, if the output is a row of sorted runs as long as a block; otherwise 0.
static size_t find_sorted_runs(const struct sort_result *sort)
{
    size_t run = 1;
    while (run < sort->count && sort->got_keys[run - 1] <= sort->got_keys[run])
        run++;
    if (run % 32 != 0)
        return 0;
    for (size_t start = 0; start < sort->count; start += run) {
        size_t length = MIN(run, sort->count - start);
        g_autofree unsigned *supposed = sorted_by_bits(sort->keys + start, length, ~0U);
        if (!same(supposed, sort->got_keys + start, length))
            return 0;
    }
    return run;
}

// For an output that has every key, in the wrong order.
static void explain_order(const struct sort_result *sort, struct mismatch *mismatch)
{
    const unsigned *got = sort->got_keys, top_bit = 1U << 31;
    size_t count = sort->count, run = find_sorted_runs(sort);
    if (count < FEWEST_KEYS_FOR_A_BIT)
        return;

    if (same(got, sort->keys, count)) {
        // Keys that came reversed, or differ in one bit, are left so by other mistakes too.
        unsigned skipped = find_skipped_bits(sort);
        if (!ascends(got, count, ~0U, ~0U) && __builtin_popcount(skipped) > 1)
            mismatch_explain(mismatch, "input_copied",
                             "check that each pass reads what the pass before it wrote.",
                             "the keys are still in the order in which they came");
    } else if (ascends(got, count, ~0U, ~0U)) {
        mismatch_explain(mismatch, "descending", "in each pass, keys whose bit is 0 go first.",
                         "the keys are sorted from largest to smallest");
    } else if (ascends(got, count, ~0U, top_bit)) {
        mismatch_explain(mismatch, "sorted_as_signed",
                         "keep the keys unsigned: with int, >> and < treat bit 31 as a sign.",
                         "keys of 2^31 and above come first, as if they were negative");
    } else if (run) {
        mismatch_explain(mismatch, "first_block_only",
                         "a key's place depends on the keys of all blocks, so the scan must run "
                         "over the whole array.",
                         "each block of %zu keys is sorted by itself, and no key left its block",
                         run);
    } else if (explain_skipped_bits(sort, mismatch)) {
        return;
    } else if (count >= FEWEST_KEYS_FOR_MANY_BITS && ascends(got, count, top_bit, 0) &&
               (got[0] ^ got[count - 1]) & top_bit) {
        mismatch_explain(
            mismatch, "earlier_passes_undone",
            "each pass must read the previous pass's result, and keep the order of keys "
            "with the same digit. Places handed out by atomicAdd do not keep it.",
            "every key is there and the top bit is in order, but the lower bits are not");
    }
}

void sort_explain_keys(const struct sort_result *sort, struct mismatch *mismatch)
{
    size_t lost = count_lost_keys(sort);
    if (lost == 0) {
        explain_order(sort, mismatch);
    } else if (!mismatch->pattern) {
        mismatch_explain(
            mismatch, "keys_lost",
            "in each pass every key needs a place of its own: after the zeros before it, or for a "
            "one, after all the zeros and the ones before it. The last sum of an exclusive scan "
            "leaves out the last key, so it is no total, of all the keys or of a block.",
            "the output lacks %zu of the input's keys: this is more than a wrong order", lost);
        mismatch->is_symptom = true;
        mismatch->explains_collisions = true;
    }
}

void sort_explain_positions(const struct sort_result *sort, struct mismatch *mismatch)
{
    size_t false_pairs = count_false_pairs(sort);
    if (false_pairs == 0) {
        mismatch_explain(
            mismatch, "not_stable",
            "every pass must keep the order of keys with the same digit. Places from a scan do, "
            "and places from atomicAdd do not.",
            "the keys are sorted, but the sort is not stable: equal keys changed their order");
    } else if (!mismatch->pattern && sort->sorted_keys[0] != sort->sorted_keys[sort->count - 1]) {
        // Equal keys are sorted however many of them are lost.
        mismatch_explain(mismatch, "positions_left_behind",
                         "in every pass, move each position with its key, and swap the position "
                         "arrays whenever you swap the key arrays.",
                         "the keys are sorted, but the positions did not travel with them: %zu are "
                         "beside a key that is not theirs",
                         false_pairs);
    }
}
