// The sending end of the records, shared by the worker and both back ends.
#pragma once

#include <stddef.h>

#include "grader/protocol/record.h"

// Safe in a signal handler.
void channel_send(enum record_type type, const void *body, size_t bytes);

// From now on, `chooser` gives each record's descriptor in place of RECORDS_FD, or -1 to drop it.
void channel_redirect(int (*chooser)(enum record_type type, const void *body));

// From now on, `observer` sees each finding after it has been sent.
void channel_observe_findings(void (*observer)(const struct finding_record *finding));

// Gives an inherited descriptor a number out of the way of those that the program opens.
int channel_move_aside(int descriptor);

// From now on, `excuse` is sent in place of each error. NULL ends that.
void channel_excuse_errors(const struct finding_record *excuse);

// From now on, findings say that they came in this launch. NULL ends that.
void channel_set_launch(const struct launch_record *launch);

// What the frames of a place count from.
uintptr_t program_load_address(void);

uint64_t channel_finding_count(void);

// The latest refused launch or failed runtime call that was sent, or NULL.
const struct finding_record *channel_last_refusal(void);

// Sets `place` to the call stack of the caller, and leaves its note alone.
void place_capture_stack(struct place *place);

// Adds a place to a finding and returns its index. `place` is copied; the note is printf's.
__attribute__((format(printf, 3, 4))) unsigned
finding_add_place(struct finding_record *finding, const struct place *place, const char *note, ...);

// printf into one of the fixed arrays of a record, cut short if it does not fit.
#define SET_TEXT(array, ...) text_format(array, sizeof(array), __VA_ARGS__)
__attribute__((format(printf, 3, 4))) void text_format(char *text, size_t capacity,
                                                       const char *format, ...);

// A C++ symbol as the source spells it, with its parameters. The caller frees the result.
char *symbol_demangle(const char *symbol);

// The same without return type and parameters: `scanBlocks<256>`.
char *symbol_short_name(const char *symbol);

// Whether a kernel is Thrust's or CUB's, by what symbol_demangle() calls it. A student's own kernel
// may have any name, and may be a template of a library's types.
bool is_library_kernel(const char *name);
