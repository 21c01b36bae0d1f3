// uninitialized_read: an undefined value that matters. The interpreter follows such values; the
// checker reports them at the line that first read them.
#pragma once

#include "simulator/checkers/checkers.h"

// A kernel has stored a value that it computed from garbage.
struct garbage_store {
    struct origin origin;
    struct place place;
};

struct undefined_checker {
    struct reporter *reporter;
    const struct place *latest_launch; // stands in for the lines of a library's kernel
    const struct function *latest_kernel;
    ARRAY(struct garbage_store) stores; // told at the end, if nothing worse has come of them
    uint64_t garbage_address;           // for the next finding
    struct table told;                  // causes
};

// undefined.c
bool is_new_origin(struct undefined_checker *checker, struct origin origin, enum severity severity);
// `consequence` completes "and that value ...". `use` is where, or NULL.
void report_undefined(struct undefined_checker *checker, struct origin origin,
                      const char *consequence, const struct place *use, const char *note,
                      enum severity severity);

// undefined_results.c
void undefined_results_start(struct undefined_checker *checker);
// Host code reads, starting at an undefined byte. Returns false if that may be padding.
bool report_host_read(struct undefined_checker *checker, struct region *region,
                      const struct host_use *read);

// undefined_host.c
void undefined_host_start(struct undefined_checker *checker);
