// One run of the target, which is gdb's word for it: its live process, the checkpoints that this
// has left behind, and the replay that stands in for it while the user looks at the past.
//
//   inferior.c  the processes and their messages
//   history.c   what is kept of the past, and for how long
//   timeline.c  going forwards, to a time, and searching backwards
#pragma once

#include "grader/debugger/control/target.h"
#include "grader/debugger/symbols/symbols.h"

// The time of a live process that has ended, or is somewhere in host code.
#define TIME_OF_END (UINT64_MAX - 1)

enum attention { GO_ON, PAUSE, RENEW_TRIGGERS };

struct inferior_observer {
    void (*on_output)(void *context, const char *bytes, size_t count);
    // Called often while something runs. Once it has said to pause, it must until the stop.
    enum attention (*attend)(void *context);
    void *context;
};

struct noted_finding {
    uint64_t time;
    bool is_in_launch;
    struct finding_record record;
    struct finding *finding;
};

struct inferior {
    struct target *target;
    const struct symbols *symbols;
    struct inferior_observer observer;
    struct process_debugger far_ends;
    int live_socket, replay_socket, output, end_signal;
    GThread *thread; // runs the live process; NULL once that has ended
    GCancellable *cancellable;
    pid_t live, replay; // the second is 0 while the live process is the one in view
    bool is_recording;

    struct stop stop;     // of the process in view
    struct stop frontier; // of the live process
    struct ending ending;
    GArray *checkpoints;   // struct checkpoint_record, oldest first
    bool has_lost_history; // some launches have no checkpoint any more
    GArray *transfers;     // struct transfer_record
    GPtrArray *findings;   // struct noted_finding
};

// It stands before its first line of host code.
struct inferior *inferior_start(struct target *target, const struct symbols *symbols,
                                struct inferior_observer observer, GError **error);
void inferior_free(struct inferior *inferior);

// Lets the process in view run, until `stop` is filled in again. `hits` may be NULL.
void inferior_run(struct inferior *inferior, struct run_order order, const GArray *triggers,
                  GArray *hits);
// Returns NULL if no process can answer.
GBytes *inferior_ask(struct inferior *inferior, enum message_type type, const struct query *query,
                     GError **error);
struct thread_state inferior_thread(struct inferior *inferior, struct thread_id thread);

bool inferior_begin_replay(struct inferior *inferior, const struct checkpoint_record *checkpoint);
void inferior_end_replay(struct inferior *inferior);

// history.c
void history_add_checkpoint(struct inferior *inferior, const struct checkpoint_record *record);
void history_add_transfer(struct inferior *inferior, struct transfer_record *record);
// Returns false if the source shows it to be void.
bool history_add_finding(struct inferior *inferior, const void *record, size_t bytes);
void history_forget(struct inferior *inferior);
void noted_finding_free(void *noted);
void end_process(pid_t process);

// timeline.c

static inline uint64_t inferior_time(const struct inferior *inferior)
{
    return inferior->stop.hit.time;
}

// Through the recorded past and on into the live process, to the next trigger or finding.
void timeline_advance(struct inferior *inferior, const GArray *triggers);
// The one that the process in view has stopped at, or NULL.
struct noted_finding *timeline_finding(const struct inferior *inferior);

// `triggers` may be NULL. They count at that moment only. False if the time is no longer recorded.
bool timeline_go_to(struct inferior *inferior, uint64_t time, const GArray *triggers);

struct search {
    const GArray *triggers;
    uint64_t after, before;  // only hits between these times count
    struct thread_id within; // if all hits lie in its block, that saves time
    // Gets the hits from the latest on, and returns whether it wants more. NULL wants only one.
    bool (*visit)(void *context, const struct hit *hit);
    void *context;
    struct hit last; // that was visited; its time is 0 if there was none
};

// Leaves the view where it was. Returns false if the user has paused it.
bool timeline_search(struct inferior *inferior, struct search *search);
