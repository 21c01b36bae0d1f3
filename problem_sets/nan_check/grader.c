// The NaN check's matrices. One yes or no says little about a mistake, so most cases call the
// submission several times, on matrices that differ in one respect. The first wrong answer then
// shows which respect matters.
#include <float.h>
#include <math.h>
#include <string.h>

#include "datasets/random.h"
#include "grader/sets/compare.h"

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

// In the order of `variants` in set.ini.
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

void grader_make(struct call *call, struct random *random)
{
    size_t count = call->arguments[MATRIX].count;
    const struct matrix *matrix = matrix_of(call);
    float *values = call->arguments[MATRIX].contents;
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
    uint32_t bits;
    memcpy(&bits, &values[index], sizeof bits);

    if (isinf(values[index])) {
        mismatch_explain(mismatch, "infinity_missed",
                         "isnan(x) and x != x are false for an infinity. Use !isfinite(x).",
                         "the matrix holds %cinfinity, but the answer was false",
                         values[index] > 0 ? '+' : '-');
    } else if (bits != QUIET_NAN) {
        mismatch_explain(mismatch, "unusual_nan_missed",
                         "millions of bit patterns are NaNs: all that have an exponent of all ones "
                         "and a fraction that is not 0. Use !isfinite(x).",
                         "the NaN with the bits 0x%08X was missed", bits);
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
    mismatch->is_symptom = bits == QUIET_NAN;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    if (*(const bool *)call->arguments[ANSWER].expected)
        explain_miss(call, mismatch);
    else
        explain_false_alarm(call, mismatch);
}
