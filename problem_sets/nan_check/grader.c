// The NaN check's cases. One yes or no says little about a mistake, so most cases call the
// submission several times, on matrices that differ in one respect. The first wrong answer then
// shows which respect matters.
#include <float.h>
#include <math.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"
#include "problem_sets/nan_check/reference_calc.h"

enum { MATRIX, ROWS, COLUMNS, ANSWER };

#define QUIET_NAN 0x7FC00000U
#define NEGATIVE_NAN 0xFFC00000U
#define SIGNALLING_NAN 0x7F800001U
#define ALL_ONES_NAN 0xFFFFFFFFU
#define PLUS_INFINITY 0x7F800000U
#define MINUS_INFINITY 0xFF800000U

enum background { ORDINARY, HUGE_VALUES, TINY_VALUES };
enum place { NOWHERE, FIRST, BETWEEN, LAST, EVERYWHERE };

// The matrix of one call.
struct matrix {
    enum place place; // of the bad value
    uint32_t bits;
    enum background background;
};

enum variant {
    CLEAN,
    ONE_NAN,
    PLACES,
    INFINITIES,
    ODD_NANS,
    EXTREMES,
    AFTER_BAD,
    ALL_BAD,
    CLEAN_THEN_LAST
};

static const struct matrix matrices[][MAX_CALLS] = {
    [CLEAN] = {{.place = NOWHERE}},
    [ONE_NAN] = {{BETWEEN, .bits = QUIET_NAN}},
    [PLACES] = {{.place = NOWHERE},
                {FIRST, .bits = QUIET_NAN},
                {BETWEEN, .bits = QUIET_NAN},
                {LAST, .bits = QUIET_NAN}},
    [INFINITIES] = {{FIRST, .bits = QUIET_NAN},
                    {FIRST, .bits = PLUS_INFINITY},
                    {FIRST, .bits = MINUS_INFINITY}},
    [ODD_NANS] = {{FIRST, .bits = QUIET_NAN},
                  {FIRST, .bits = NEGATIVE_NAN},
                  {FIRST, .bits = SIGNALLING_NAN},
                  {FIRST, .bits = ALL_ONES_NAN}},
    [EXTREMES] = {{.place = NOWHERE}, {.background = HUGE_VALUES}, {.background = TINY_VALUES}},
    [AFTER_BAD] = {{.place = NOWHERE}, {FIRST, .bits = QUIET_NAN}, {.place = NOWHERE}},
    [ALL_BAD] = {{EVERYWHERE, .bits = QUIET_NAN}},
    [CLEAN_THEN_LAST] = {{.place = NOWHERE}, {LAST, .bits = QUIET_NAN}},
};

// The sizes are rows and columns.
static const struct test_case cases[] = {
    {"course", TIER_COURSE, "a clean matrix of 2000 x 10,000", .size = {2000, 10000},
     .variant = CLEAN, .judges_gpu_work = true},
    {"course_nan", TIER_COURSE, "one NaN in 2000 x 10,000", .size = {2000, 10000},
     .variant = ONE_NAN},
    {"tiny", TIER_EDGE, "2 rows of 4", .size = {2, 4}, .variant = PLACES, .extra_calls = 3},
    {"one", TIER_EDGE, "1 element", .size = {1, 1}, .variant = PLACES, .extra_calls = 1},
    {"two", TIER_EDGE, "2 elements", .size = {1, 2}, .variant = PLACES, .extra_calls = 3},
    {"size_31", TIER_EDGE, "1 row of 31", .size = {1, 31}, .variant = PLACES, .extra_calls = 3},
    {"size_32", TIER_EDGE, "4 rows of 8", .size = {4, 8}, .variant = PLACES, .extra_calls = 3},
    {"size_33", TIER_EDGE, "3 rows of 11", .size = {3, 11}, .variant = PLACES, .extra_calls = 3},
    {"size_255", TIER_EDGE, "15 rows of 17", .size = {15, 17}, .variant = PLACES, .extra_calls = 3},
    {"one_block", TIER_EDGE, "16 rows of 16", .size = {16, 16}, .variant = PLACES,
     .extra_calls = 3},
    {"size_257", TIER_EDGE, "257 rows of 1", .size = {257, 1}, .variant = PLACES, .extra_calls = 3},
    {"size_1023", TIER_EDGE, "31 rows of 33", .size = {31, 33}, .variant = PLACES,
     .extra_calls = 3},
    {"size_1024", TIER_EDGE, "32 rows of 32", .size = {32, 32}, .variant = PLACES,
     .extra_calls = 3},
    {"size_1025", TIER_EDGE, "25 rows of 41", .size = {25, 41}, .variant = PLACES,
     .extra_calls = 3},
    {"wide", TIER_EDGE, "3 rows of 1025", .size = {3, 1025}, .variant = PLACES, .extra_calls = 3},
    {"tall", TIER_EDGE, "1025 rows of 3", .size = {1025, 3}, .variant = PLACES, .extra_calls = 3},
    {"prime", TIER_EDGE, "1 row of 10,007", .size = {1, 10007}, .variant = PLACES,
     .extra_calls = 3},
    {"infinity", TIER_EDGE, "each infinity", .size = {32, 64}, .variant = INFINITIES,
     .extra_calls = 2},
    {"odd_nans", TIER_EDGE, "negative and signalling NaNs", .size = {32, 64}, .variant = ODD_NANS,
     .extra_calls = 3},
    {"extremes", TIER_EDGE, "FLT_MAX, denormals and -0", .size = {32, 64}, .variant = EXTREMES,
     .extra_calls = 2},
    {"after_bad", TIER_EDGE, "a clean matrix after a bad one", .size = {32, 64},
     .variant = AFTER_BAD, .extra_calls = 2},
    {"all_bad", TIER_EDGE, "a matrix full of NaNs", .size = {256, 256}, .variant = ALL_BAD},
    {"past_million", TIER_EDGE, "1025 rows of 1025", .size = {1025, 1025},
     .variant = CLEAN_THEN_LAST, .extra_calls = 1},
    {"large_odd", TIER_SCALE, "70,001 rows of 1001", .size = {70001, 1001},
     .variant = CLEAN_THEN_LAST, .extra_calls = 1},
    {"scale", TIER_SCALE, "2^28 elements", .size = {1 << 14, 1 << 14}, .variant = CLEAN},
    {0},
};

// Enough for a single thread that reads everything, or for a block per element.
static uint64_t work(const struct test_case *test_case)
{
    return 60 * (uint64_t)test_case->size[0] * test_case->size[1] * (1 + test_case->extra_calls);
}

static const struct matrix *matrix_of(const struct call *call)
{
    return &matrices[call->test_case->variant][call->index];
}

static float draw_finite(enum background background, struct random *random)
{
    static const float huge[] = {FLT_MAX, FLT_MAX, -FLT_MAX, 1e30F};
    static const float tiny[] = {0.0F, -0.0F, FLT_TRUE_MIN, -FLT_MIN / 2};
    if (background == ORDINARY)
        return random_between(random, -100, 100);
    return (background == HUGE_VALUES ? huge : tiny)[random_below(random, 4)];
}

static void make(struct call *call, struct random *random)
{
    size_t rows = call->test_case->size[0], columns = call->test_case->size[1],
           count = rows * columns;
    struct argument *buffer = call_add_buffer(call, "d_matrix", ROLE_INPUT, ELEMENT_F32, count);
    buffer->columns = columns;
    call_add_scalar(call, "numRows", rows);
    call_add_scalar(call, "numCols", columns);
    call_add_buffer(call, "the return value", ROLE_OUTPUT, ELEMENT_BOOL, 1)->on_host = true;

    const struct matrix *matrix = matrix_of(call);
    float *values = buffer->contents;
    for (size_t i = 0; i < count; i++)
        values[i] = draw_finite(matrix->background, random);
    if (matrix->place == NOWHERE)
        return;

    size_t first = matrix->place == LAST ? count - 1 : 0;
    if (matrix->place == BETWEEN)
        first = count / 4 + random_below(random, count / 2);
    size_t end = matrix->place == EVERYWHERE ? count : first + 1;
    // Copied as bits, since an assignment may turn a signalling NaN into a quiet one.
    for (size_t i = first; i < end; i++)
        memcpy(&values[i], &matrix->bits, sizeof matrix->bits);
}

static void reference(struct call *call)
{
    const struct argument *matrix = &call->arguments[MATRIX];
    *(bool *)call->arguments[ANSWER].expected =
        nan_check_reference(matrix->contents, matrix->count);
}

static void explain_false_alarm(const struct call *call, struct mismatch *mismatch)
{
    enum background background = matrix_of(call)->background;
    if (background != ORDINARY) {
        mismatch_explain(mismatch, "finite_value_rejected",
                         "test each value by itself with isfinite(). A sum or a square of finite "
                         "values can overflow.",
                         "a matrix of %s was reported, but those are finite",
                         background == HUGE_VALUES ? "values up to FLT_MAX"
                                                   : "zeros and denormals");
    } else if (call->index > 0) {
        mismatch_explain(mismatch, "stale_flag", "clear the flag at the start of every call.",
                         "a clean matrix was reported after an earlier call had found a NaN");
    } else {
        mismatch_explain(mismatch, "false_alarm",
                         "follow the answer for one finite value: through your test, into the "
                         "flag, which must start clear, and back to what you return.",
                         "every value of the matrix is finite, but the answer was true");
        mismatch->is_symptom = true;
    }
}

#define NAN_HINT                                                                                 \
    "follow that NaN: through your test, which should be !isfinite(x), into the flag, and back " \
    "to what you return."

static void explain_miss(const struct call *call, struct mismatch *mismatch)
{
    const struct matrix *matrix = matrix_of(call);
    const float *values = call->arguments[MATRIX].contents;
    size_t index = 0, columns = call->arguments[MATRIX].columns;
    while (isfinite(values[index]))
        index++;

    if (isinf(values[index])) {
        mismatch_explain(mismatch, "infinity_missed",
                         "isnan(x) and x != x are false for an infinity. Use !isfinite(x).",
                         "the matrix holds %cinfinity, but the answer was false",
                         values[index] > 0 ? '+' : '-');
    } else if (matrix->bits != QUIET_NAN) {
        mismatch_explain(mismatch, "unusual_nan_missed",
                         "millions of bit patterns are NaNs: all that have an exponent of all ones "
                         "and a fraction that is not 0. Use !isfinite(x).",
                         "the NaN with the bits 0x%08X was missed", matrix->bits);
    } else if (matrix->place == EVERYWHERE) {
        mismatch_explain(mismatch, "nan_missed",
                         "if single NaNs are found and you count the bad values, a narrow counter "
                         "can wrap around to 0.",
                         "every value is a NaN, but the answer was false");
    } else if (call->test_case->variant == PLACES && matrix->place != FIRST) {
        mismatch_explain(
            mismatch, "part_not_checked",
            "work out which thread should read that element. Is it launched, does it get there, "
            "and does what it finds reach the flag and stay there?",
            "a NaN in the first element was found, but the one at row %zu, column %zu was missed",
            index / columns, index % columns);
    } else {
        mismatch_explain(mismatch, "nan_missed", NAN_HINT,
                         "the NaN at row %zu, column %zu was missed", index / columns,
                         index % columns);
    }
    // An ordinary NaN can get lost anywhere on its way.
    mismatch->is_symptom = matrix->bits == QUIET_NAN;
}

static bool compare(const struct call *call, struct mismatch *mismatch)
{
    const struct argument *answer = &call->arguments[ANSWER];
    if (compare_exact(answer, mismatch))
        return true;
    if (*(const bool *)answer->expected)
        explain_miss(call, mismatch);
    else
        explain_false_alarm(call, mismatch);
    return false;
}

static const struct entry_point entry_points[] = {
    {.name = "your_has_nonfinite",
     .signature = "bool your_has_nonfinite(const float *d_matrix, size_t numRows, size_t numCols)"},
    {0},
};

// Thrust's any_of, find_if and count_if are all reductions.
static const struct library_kernel library_kernels[] = {
    {.name_part = "::DeviceReduce"},
    {.name_part = "::ReduceAgent"},
    {0},
};

const struct problem_set nan_check_set = {
    .name = "nan_check",
    .title = "Find a NaN or an infinity in a matrix",
    .entry_points = entry_points,
    .library_kernels = library_kernels,
    .cases = cases,
    .benchmarks =
        (const struct benchmark[]){
            {"course", .speedup = 1.2, .rival = "CUB"},
            {0},
        },
    .baselines = (const struct baseline[]){{.label = "CUB", .file = "cub.cu"}, {0}},
    .work = work,
    .make = make,
    .reference = reference,
    .compare = compare,
};
