// The inputs with a single flag, and the mistakes that can be recognised in a warp's counts.
#include "grader/sets/compare.h"

enum { FLAGS, COUNTS };
enum { LANES = 32 };

void grader_make(struct call *call, struct random *random)
{
    (void)random;
    unsigned *flags = call->arguments[FLAGS].contents;
    for (size_t i = 0; i < call->arguments[FLAGS].count; i++)
        flags[i] = i % LANES == i / LANES;
}

const char *grader_refuse(const struct call *call)
{
    for (size_t i = 0; i < call->arguments[FLAGS].count; i++)
        if (((const unsigned *)call->arguments[FLAGS].contents)[i] > 1)
            return "every p is 0 or 1.";
    return NULL;
}

// Whether each result is the count of the lanes in `lanes`, or with none, all the flags as bits.
static bool results_are_of(const struct call *call, uint32_t lanes)
{
    const unsigned *flags = call->arguments[FLAGS].contents, *got = call->arguments[COUNTS].got;
    for (size_t row = 0; row < call->arguments[COUNTS].count; row++) {
        uint32_t bits = 0;
        for (unsigned lane = 0; lane < LANES; lane++)
            bits |= flags[row * LANES + lane] << lane;
        if (got[row] != (lanes ? (unsigned)__builtin_popcount(bits & lanes) : bits))
            return false;
    }
    return true;
}

void grader_explain(const struct call *call, struct mismatch *mismatch)
{
    if (((const unsigned *)mismatch->output->got)[mismatch->first_wrong] == 0) {
        mismatch_explain(mismatch, "nothing_counted",
                         "follow one lane's p: does it reach the value that thread 0 returns?",
                         "no flag was counted");
        mismatch->is_symptom = true;
    }
    // One count would fit a mistake by chance.
    if (call->arguments[COUNTS].count < LANES)
        return;
    if (results_are_of(call, 0))
        mismatch_explain(mismatch, "ballot_not_counted", "count its bits with __popc().",
                         "this is the ballot itself, with a bit for each lane");
    else if (results_are_of(call, 0xFFFF))
        mismatch_explain(mismatch, "upper_half_missed", "one step must add at a distance of 16.",
                         "only lanes 0 to 15 are counted");
    else if (results_are_of(call, 0x55555555))
        mismatch_explain(mismatch, "odd_lanes_missed", "one step must add at a distance of 1.",
                         "only the even lanes are counted");
}
