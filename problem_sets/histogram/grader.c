// The histogram's values, and the mistakes that can be recognised in its counts.
#include <glib.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "reference_calc.h"

enum { VALUES, BINS };
// In the order of `variants` in set.ini.
enum variant { UNIFORM, NORMAL, ONE_BIN, END_BINS };

void grader_make(struct call *call, struct random *random)
{
    const struct test_case *test_case = call->test_case;
    unsigned *values = call->arguments[VALUES].contents;
    unsigned bins = test_case->size[1], chosen = random_below(random, bins);
    float mean = (float)bins / 2 + random_between(random, -16, 16);
    for (size_t i = 0; i < test_case->size[0]; i++) {
        switch (test_case->variant) {
        case NORMAL: {
            float value = mean + 100 * random_normal(random);
            values[i] = (unsigned)CLAMP(value, 0, (float)(bins - 1));
            break;
        }
        case ONE_BIN:
            values[i] = chosen;
            break;
        case END_BINS:
            values[i] = random_below(random, 2) * (bins - 1);
            break;
        default:
            values[i] = random_below(random, bins);
        }
    }
}

const char *grader_refuse(const struct call *call)
{
    for (size_t i = 0; i < call->arguments[VALUES].count; i++)
        if (((const unsigned *)call->arguments[VALUES].contents)[i] >= call->arguments[BINS].count)
            return "every value is less than numBins. Ask for more bins, as in --input "
                   "numBins=1024.";
    return call->arguments[BINS].count > 4096 ? "there are at most 4096 bins." : NULL;
}

// What the submission's counts have in common.
struct tally {
    size_t total;
    size_t used_bins; // that are not 0
    size_t end;       // one past the last of those
    bool none_too_high;
};

static struct tally take_tally(const struct argument *bins)
{
    const unsigned *got = bins->got, *expected = bins->expected;
    struct tally tally = {.none_too_high = true};
    for (size_t bin = 0; bin < bins->count; bin++) {
        tally.total += got[bin];
        tally.used_bins += got[bin] != 0;
        tally.end = got[bin] ? bin + 1 : tally.end;
        tally.none_too_high &= got[bin] <= expected[bin];
    }
    return tally;
}

static bool counts_only_first(size_t count, const struct argument *values,
                              const struct argument *bins)
{
    g_autofree unsigned *supposed = g_new(unsigned, bins->count);
    histogram_reference(values->contents, count, supposed, bins->count);
    return memcmp(supposed, bins->got, bins->count * sizeof *supposed) == 0;
}

static bool is_multiple(size_t factor, const struct argument *bins)
{
    const unsigned *got = bins->got, *expected = bins->expected;
    for (size_t bin = 0; bin < bins->count; bin++) {
        if (got[bin] != factor * expected[bin])
            return false;
    }
    return true;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *values = &call->arguments[VALUES], *bins = &call->arguments[BINS];
    // With fewer bins in use, different mistakes give the same counts.
    enum { TELLING_BINS = 16 };
    struct tally tally = take_tally(bins);
    size_t count = values->count;
    bool is_telling = tally.used_bins >= TELLING_BINS;
    const unsigned *got = bins->got, *expected = bins->expected;

    if (is_telling && tally.total < count && counts_only_first(tally.total, values, bins)) {
        mismatch_explain(mismatch, "end_not_counted", FIRST_PART_HINT,
                         "this is the histogram of only the first %zu of the %zu values",
                         tally.total, count);
    } else if (is_telling && tally.end <= mismatch->first_wrong) {
        mismatch_explain(
            mismatch, "high_bins_empty",
            "there may be more bins than a block has threads, or than there are values: "
            "loop over the bins when you merge them.",
            "the bins before bin %zu are right, and all the others are still 0",
            mismatch->first_wrong);
    } else if (tally.total >= 2 * count && is_multiple(tally.total / count, bins)) {
        mismatch_explain(mismatch, "counted_repeatedly",
                         "give each value to one thread, and merge each block's bins once.",
                         "every count is %zu times what it should be", tally.total / count);
    } else if (bins->count > 1 && mismatch->wrong_count == 1 && got[0] > expected[0]) {
        mismatch_explain(mismatch, "padding_counted",
                         "a thread past the end of the values must count nothing, not a 0.",
                         "only bin 0 is wrong: it has %u too many", got[0] - expected[0]);
    } else if (tally.total > 0 && tally.none_too_high) {
        mismatch_explain(mismatch, "counts_lost",
                         "follow one value from where it is read to d_histo: every value needs a "
                         "thread, and every count must be added, not overwritten.",
                         "no bin is too high, but together they count %zu of the %zu values",
                         tally.total, count);
        mismatch->is_symptom = true;
    }
}
