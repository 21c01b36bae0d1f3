// The debugger, as the terminal and an editor both drive it.
//
//   session.c      the focus
//   motion.c       running and stepping, either way
//   findings.c     stopping at a finding, and what is said when the program ends
//   breakpoints.c  breakpoints and watchpoints
//   values.c       evaluating an expression, and printing its value
//   writers.c      who wrote a value
#pragma once

#include <stdio.h>

#include "grader/debugger/control/inferior.h"
#include "grader/debugger/expressions/expression.h"
#include "grader/render/style.h"

enum { LANES = 32 }; // of a warp

enum halt {
    HALT_AT_BREAKPOINT,
    HALT_AT_WATCHPOINT,
    HALT_AFTER_STEP,
    HALT_AT_FINDING,
    HALT_PAUSED,
    HALT_AT_START, // of the run, or of what is recorded of it
    HALT_AT_END,
};

// From --finding KIND:LINE.
struct wanted_finding {
    bool is_given;
    enum finding_kind kind;
    unsigned line; // or 0 for any
};

struct session {
    struct target *target;
    struct symbols *symbols;
    struct inferior *inferior; // NULL until the first run
    struct inferior_observer observer;
    FILE *out; // for what the debugger has to say
    struct style style;
    bool is_recording;
    bool has_mentioned_cost; // of that

    uint64_t moves; // how often the time or the focus has changed
    enum halt halt;
    unsigned breakpoint_hit;
    struct thread_id focus;
    struct thread_state thread;
    GArray *frames; // struct call_frame; none without a focus
    unsigned frame; // the selected one
    // The latest step out of the end of a thread, which a step back undoes.
    struct thread_id ended_thread;
    uint64_t handover_time;

    GPtrArray *breakpoints;
    unsigned last_breakpoint;
    bool has_new_triggers;
    GArray *history; // struct printed_value

    struct wanted_finding wanted;
    bool has_shown_error, has_concluded; // in this run
    bool has_tried_optimised;
    const struct noted_finding *finding; // the latest that was opened, or NULL
    unsigned place;                      // of that, which has the focus
    // Of the latest that was shown.
    char *finding_text;
    struct location finding_location;
};

// session.c

// Takes over the target, whose executable can run.
struct session *session_new(struct target *target, struct inferior_observer observer, FILE *out,
                            GError **error);
void session_free(struct session *session);
bool session_start(struct session *session, GError **error);
bool session_is_running(const struct session *session, GError **error);
bool session_has_focus(const struct session *session, GError **error);
// NULL if there is none.
const struct call_frame *session_frame(const struct session *session);
// `thread` may be none.
void session_arrive(struct session *session, enum halt halt, struct thread_id thread);
// The file that a line number alone means.
const struct source_file *session_file(const struct session *session);

// "(3,0,0)", of a linear index
char *coordinates_text(uint64_t index, const uint32_t size[3]);
// "block (1,0,0), thread (3,0,0)", in the running launch
char *thread_text(const struct session *session, struct thread_id thread);
// Its `file` is NULL if the place is not in the user's code.
struct location place_locate(const struct session *session, const struct place *place);
// "scan.cu:12", or NULL
char *place_text(const struct session *session, const struct place *place);

// motion.c
enum stride { STRIDE_INTO, STRIDE_OVER, STRIDE_OUT };

// These two start the program afresh.
bool motion_run(struct session *session, GError **error);
bool motion_start(struct session *session, GError **error);
bool motion_continue(struct session *session, GError **error);
bool motion_step(struct session *session, enum stride stride, GError **error);
bool motion_continue_back(struct session *session, GError **error);
bool motion_step_back(struct session *session, enum stride stride, GError **error);
// Goes forwards or back, if the thread is not resident now.
bool motion_focus(struct session *session, struct thread_id thread, GError **error);

// Every statement of a thread, or of any with a launch of 0.
struct trigger trigger_of_statements(struct thread_id thread);
GArray *trigger_list_of(const struct trigger *trigger);
// Sets `error` if the user has paused it.
bool motion_search(struct session *session, struct search *search, GError **error);

// findings.c
bool wanted_finding_parse(const char *text, struct wanted_finding *wanted, GError **error);
// Returns whether it has stopped the run.
bool findings_meet(struct session *session, const struct noted_finding *noted, bool is_new);
void findings_open(struct session *session, const struct noted_finding *noted);
bool findings_switch(struct session *session, GError **error);
bool findings_conclude(struct session *session, GError **error);

// breakpoints.c
enum watch_kind { WATCH_CHANGES, WATCH_READS, WATCH_ACCESSES };

struct breakpoint {
    unsigned number;
    bool is_enabled, is_temporary;
    uint64_t hit_count;
    char *text; // where it is, or what it watches
    GArray *triggers;
    GArray *places;          // struct statement; NULL for a watchpoint
    char *condition;         // or NULL
    const struct type *type; // of what is watched
    enum watch_kind watch;
};

// `where` is LINE, FILE:LINE or FUNCTION. `condition` may be NULL.
struct breakpoint *breakpoint_add(struct session *session, const char *where, const char *condition,
                                  GError **error);
// The memory that an expression means now.
struct watched {
    char *text;
    const struct type *type;
    struct trigger trigger;
};

struct watched *watched_new(struct session *session, const char *expression, GError **error);
void watched_free(void *watched);
struct breakpoint *watchpoint_add(struct session *session, const struct watched *watched,
                                  enum watch_kind kind);
bool breakpoint_set_condition(struct session *session, struct breakpoint *breakpoint,
                              const char *condition, GError **error);
struct breakpoint *breakpoint_find(const struct session *session, uint64_t number);
void breakpoint_delete(struct session *session, struct breakpoint *breakpoint);
void breakpoint_free(void *breakpoint);
// Of all that are enabled. Only `thread` hits a breakpoint, if it is one. `numbers` gains that of
// each trigger's owner.
GArray *breakpoints_triggers(const struct session *session, struct thread_id thread,
                             GArray *numbers);
// After the process in view has stopped at it.
void breakpoint_arrive(struct session *session, struct breakpoint *breakpoint,
                       struct thread_id before);
// Tells of the copies since a time that have written what is watched.
void watchpoints_tell_copies(const struct session *session, uint64_t since);

// values.c
struct value {
    const struct type *type;
    struct thread_id thread;
    bool is_in_memory;
    struct evaluation result; // its address if so
};

struct format {
    char letter;   // as in print/x; or 0
    bool is_brief; // a pointer is only its address
};

struct context session_context(struct session *session, const struct call_frame *frame,
                               GError **error);
bool value_of_text(struct session *session, struct thread_id thread, const struct call_frame *frame,
                   const char *text, struct value *value, GError **error);
// Adds it to the history, and returns its number there.
unsigned value_remember(struct session *session, const struct value *value);
char *value_format(struct session *session, const struct value *value, struct format format,
                   GError **error);
// Both steps. What goes wrong is the text, in angle brackets.
char *value_text(struct session *session, struct thread_id thread, const struct call_frame *frame,
                 const char *text, struct format format);
char *value_obstacle_text(const GError *obstacle);
// How many elements lie from a pointer's target to the end of its buffer.
uint64_t value_reach(struct session *session, const struct value *pointer);
// What an access that the process has stopped after has made of a value: "Old value = ...".
void value_print_change(struct session *session, const struct value *value, bool has_written);
// A trigger for accesses to the memory that holds a value, which must be shared or global.
bool value_trigger(struct session *session, const struct value *value, struct trigger *trigger,
                   GError **error);
// What the function that has just returned gave, or NULL.
char *value_returned(struct session *session, const struct type *type);

// writers.c. Prints the answer.
bool writer_tell(struct session *session, const char *expression, GError **error);
// The latest copy up to the present that has written a trigger's memory, or NULL.
const struct transfer_record *transfer_latest(const struct inferior *inferior,
                                              const struct trigger *trigger);
// That, and the latest store since, whose time is 0 if there is none.
bool writer_find(struct session *session, const struct trigger *trigger, struct hit *hit,
                 const struct transfer_record **copy, GError **error);
char *transfer_text(const struct session *session, const struct transfer_record *transfer);
