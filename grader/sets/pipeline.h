// How `cs344 run` takes pictures through a set: plan(), make(), the submission, then finish().
#pragma once

#include <string.h>

#include "datasets/picture.h"
#include "grader/sets/set.h"

enum { MAX_PIPELINE_INPUTS = 2 };

struct pipeline_input {
    const char *name; // in messages: "photo", "eye template"; NULL past the last input
    bool is_hdr;      // it arrives in `radiance`, not in `pixels`
    bool is_cut_out;  // white marks what is not part of it, so shrinking must not mix white in
    struct picture (*draw_sample)(struct random *random); // the default; see datasets/samples.h
};

// What the user asked for. Pixels are opaque: transparent parts have been laid over white.
struct pipeline_request {
    struct picture inputs[MAX_PIPELINE_INPUTS];
    size_t output_rows, output_columns; // from --size, or 0 when the set is to choose
};

struct pipeline_plan {
    struct test_case test_case;    // plan() sets its sizes, which the set's work() then reads
    uint64_t typical_instructions; // simulated warp instructions that a plain solution needs
    char refusal[300];
    double fitting_scale; // with a refusal that --shrink would lift: what to scale the sides by
};

struct pipeline {
    const char *usage; // the options after FILE: "--input photo.jpg --input eye.jpg"
    struct pipeline_input inputs[MAX_PIPELINE_INPUTS];
    bool takes_size; // accepts --size WxH

    // Quick. Returns false, with the cause in `refusal`, if the pictures do not go together.
    bool (*plan)(const struct pipeline_request *request, struct pipeline_plan *plan);

    // In place of grader_make(), or of make(). The call is then judged as any other.
    void (*make)(struct call *call, const struct pipeline_request *request);

    // Makes the result, in `pixels`, from the outputs' `got`, which may hold anything at all.
    struct picture (*finish)(const struct call *call, const struct pipeline_request *request);
};

static inline void argument_set_picture(struct argument *input, const struct picture *picture)
{
    memcpy(input->contents, picture->pixels, input->count * sizeof *picture->pixels);
}

// Adds a buffer that reports show as a picture, with indices as row and column.
static inline struct argument *call_add_picture(struct call *call, const char *name,
                                                enum argument_role role, enum element_type type,
                                                size_t rows, size_t columns)
{
    struct argument *picture = call_add_buffer(call, name, role, type, rows * columns);
    picture->columns = columns;
    picture->is_picture = true;
    return picture;
}
