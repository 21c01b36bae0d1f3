// NumPy's file for one array.
#pragma once

#include "grader/sets/set.h"
#include "grader/support/error.h"

enum { MAX_NPY_DIMENSIONS = MAX_DIMENSIONS + 1 }; // a pixel's channels are one more

struct array {
    enum element_type type;
    unsigned rank;
    size_t shape[MAX_NPY_DIMENSIONS], count;
    void *values; // row after row
};

// Takes either order of bytes and of dimensions. The caller frees `values`.
bool npy_read(const char *path, struct array *array, GError **error);

// NumPy has no bfloat16, so that becomes float32; a pixel must be given as four bytes.
bool npy_write(const char *path, const struct array *array, GError **error);
