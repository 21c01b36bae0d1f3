// The histogram's cases, and the mistakes that can be recognised in its counts.
#include <glib.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "problem_sets/histogram/reference_calc.h"

enum { VALUES, BINS };
enum variant { UNIFORM, NORMAL, EXAMPLE, ONE_BIN, END_BINS };

// The sizes are the number of values and the number of bins.
static const struct test_case cases[] = {
    {"course", TIER_COURSE, "10,240,000 values in 1024 bins", .size = {10240000, 1024},
     .variant = NORMAL, .judges_gpu_work = true},
    {"tiny", TIER_EDGE, "8 values in 4 bins", .size = {8, 4}, .variant = EXAMPLE},
    {"one", TIER_EDGE, "1 value", .size = {1, 1024}},
    {"two", TIER_EDGE, "2 values", .size = {2, 1024}},
    {"size_31", TIER_EDGE, "31 values", .size = {31, 1024}},
    {"size_32", TIER_EDGE, "32 values", .size = {32, 1024}},
    {"size_33", TIER_EDGE, "33 values", .size = {33, 1024}},
    {"size_255", TIER_EDGE, "255 values", .size = {255, 1024}},
    {"one_block", TIER_EDGE, "256 values", .size = {256, 1024}},
    {"size_257", TIER_EDGE, "257 values", .size = {257, 1024}},
    {"size_1023", TIER_EDGE, "1023 values", .size = {1023, 1024}},
    {"size_1024", TIER_EDGE, "1024 values", .size = {1024, 1024}},
    {"size_1025", TIER_EDGE, "1025 values", .size = {1025, 1024}},
    {"prime", TIER_EDGE, "10,007 values", .size = {10007, 1024}},
    {"end_bins", TIER_EDGE, "4096 values in the first and last bin", .size = {4096, 1024},
     .variant = END_BINS},
    {"same_bin", TIER_EDGE, "102,400 values, all in one bin", .size = {102400, 1024},
     .variant = ONE_BIN},
    {"bins_1", TIER_EDGE, "a single bin", .size = {4096, 1}},
    {"bins_37", TIER_EDGE, "37 bins", .size = {8192, 37}},
    {"bins_256", TIER_EDGE, "256 bins", .size = {8192, 256}},
    {"bins_1025", TIER_EDGE, "1025 bins", .size = {16384, 1025}},
    {"bins_4096", TIER_EDGE, "4096 bins", .size = {32768, 4096}},
    {"past_million", TIER_EDGE, "1024 x 1024 + 1 uniform values", .size = {1024 * 1024 + 1, 1024}},
    {"large_same_bin", TIER_SCALE, "2^24 + 1 values, all in one bin", .size = {(1 << 24) + 1, 4096},
     .variant = ONE_BIN},
    {"scale", TIER_SCALE, "2^28 values in 1024 bins", .size = {1 << 28, 1024}, .variant = NORMAL},
    {0},
};

// Enough for sorting the values first, and for a thread per bin that reads them all.
static uint64_t work(const struct test_case *test_case)
{
    uint64_t count = test_case->size[0], bins = test_case->size[1];
    return 300 * count + MIN(count, 100000) * bins;
}

static void fill(unsigned *values, const struct test_case *test_case, struct random *random)
{
    static const unsigned lesson_example[] = {2, 0, 2, 3, 2, 0, 1, 2};
    unsigned bins = test_case->size[1], chosen = random_below(random, bins);
    float mean = (float)bins / 2 + random_between(random, -16, 16);
    for (size_t i = 0; i < test_case->size[0]; i++) {
        switch (test_case->variant) {
        case NORMAL: {
            float value = mean + 100 * random_normal(random);
            values[i] = (unsigned)CLAMP(value, 0, (float)(bins - 1));
            break;
        }
        case EXAMPLE:
            values[i] = lesson_example[i];
            break;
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

static void make(struct call *call, struct random *random)
{
    size_t count = call->test_case->size[0], bins = call->test_case->size[1];
    fill(call_add_buffer(call, "d_vals", ROLE_INPUT, ELEMENT_U32, count)->contents, call->test_case,
         random);
    call_add_buffer(call, "d_histo", ROLE_PRESET_OUTPUT, ELEMENT_U32, bins);
    call_add_scalar(call, "numBins", bins);
    call_add_scalar(call, "numElems", count);
}

static void reference(struct call *call)
{
    const struct argument *values = &call->arguments[VALUES], *bins = &call->arguments[BINS];
    histogram_reference(values->contents, values->count, bins->expected, bins->count);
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

static void explain(const struct argument *values, const struct argument *bins,
                    struct mismatch *mismatch)
{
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

static bool compare(const struct call *call, struct mismatch *mismatch)
{
    if (compare_exact(&call->arguments[BINS], mismatch))
        return true;
    explain(&call->arguments[VALUES], &call->arguments[BINS], mismatch);
    return false;
}

static const struct entry_point entry_points[] = {
    {.name = "computeHistogram",
     .signature = "void computeHistogram(const unsigned *d_vals, unsigned *d_histo, unsigned "
                  "numBins, unsigned numElems)"},
    {0},
};

// Sorting the values first is a fair strategy. What counts them is the exercise.
static const struct library_kernel library_kernels[] = {
    {.name_part = "::DeviceHistogram"},
    {.name_part = "::DeviceReduceByKey"},
    {.name_part = "::ReduceByKeyAgent"},
    {0},
};

const struct problem_set histogram_set = {
    .name = "histogram",
    .alias = "ps5",
    .title = "A fast histogram",
    .entry_points = entry_points,
    .library_kernels = library_kernels,
    .cases = cases,
    .benchmarks =
        (const struct benchmark[]){
            {"course", .speedup = 7, .rival = "CUB"},
            {"scale", .speedup = 0.9, .rival = MEMORY_FLOOR},
            {0},
        },
    .baselines = (const struct baseline[]){{.label = "CUB", .file = "cub.cu"}, {0}},
    .work = work,
    .make = make,
    .reference = reference,
    .compare = compare,
};
