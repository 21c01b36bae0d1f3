// A call in a memory file, on its way to or from the process that runs a set's own C.
#pragma once

#include "datasets/random.h"
#include "grader/sets/hooks.h"

enum { CONTENTS, EXPECTED, GOT, BUFFER_KINDS };

struct parcel {
    enum step step;
    struct random random;
    struct test_case test_case;
    struct call call;
    char texts[MAX_ARGUMENTS + 3][200]; // the names of the arguments, and the case's three strings
    uint64_t offsets[MAX_ARGUMENTS][BUFFER_KINDS]; // 0 for a buffer that stays behind
    uint64_t bytes;

    // The answer.
    bool is_done;
    unsigned steps; // see hooks_steps()
    struct step_outcome outcome;
    int wrong_output; // its place in the call, or -1
    char pattern[100];
};

// Writes the buffers that the step needs. Returns false with errno set.
bool parcel_write(int file, enum step step, const struct call *call, struct random random);

// Maps a file, and points its call at its buffers. Each of those ends at a page that cannot be
// touched. Returns NULL if it holds no parcel.
struct parcel *parcel_open(int file);
void parcel_close(struct parcel *parcel);
