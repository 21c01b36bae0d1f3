// Host threads take turns in the runtime, and each has some state of its own.
//
// Whether a join, a mutex or an atomic orders two threads cannot be seen from here, so what one has
// waited for counts as complete for all. By itself that would hide their races: a thread's launch
// and its wait are both over before the next has begun. So a wait takes time, as it does on a GPU:
// it lasts until the other threads are blocked. What they start meanwhile cannot depend on it.
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "simulator/runtime/runtime.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IS_SINGLE_THREADED __libc_single_threaded
#else
#define IS_SINGLE_THREADED false
#endif

enum {
    // A loop repeats its races, so only the first waits are made to last.
    DELAYED_WAITS_PER_THREAD = 8,
    DELAYED_WAITS = 128,
    // A thread that computes or spins never blocks. This is processor time, which load cannot
    // stretch.
    BUSY_MICROSECONDS = 20000,
    NAP_MICROSECONDS = 200,
};

struct host_thread *this_thread(void)
{
    static _Thread_local struct host_thread thread;
    return &thread;
}

struct simulator *simulator_enter(void)
{
    struct simulator *simulator = simulator_instance();
    struct host_thread *thread = this_thread();
    pthread_mutex_lock(&simulator->lock);
    if (!thread->number)
        thread->number = ++simulator->streams.thread_count;
    if (!thread->depth++)
        simulator->last_error = thread->last_error;
    return simulator;
}

void simulator_leave(struct simulator **simulator)
{
    struct host_thread *thread = this_thread();
    if (thread->depth == 1) {
        thread->last_error = (*simulator)->last_error;
        events_report(&(*simulator)->events, EVENT_HOST_RESUMES, NULL);
    }
    thread->depth--;
    pthread_mutex_unlock(&(*simulator)->lock);
}

unsigned simulator_pause(struct simulator *simulator)
{
    unsigned depth = this_thread()->depth;
    for (unsigned i = 0; i < depth; i++)
        simulator_leave(&simulator);
    return depth;
}

void simulator_resume(unsigned depth)
{
    while (depth--)
        simulator_enter();
}

// Running or ready to, or waiting for a disk.
static bool is_busy(const char *status_path)
{
    char status[128] = "";
    FILE *file = fopen(status_path, "re");
    if (!file)
        return false;
    const char *name_end = fgets(status, sizeof status, file) ? strrchr(status, ')') : NULL;
    fclose(file);
    return name_end && (name_end[2] == 'R' || name_end[2] == 'D');
}

struct census {
    size_t threads, busy; // the caller is one of each
};

static struct census count_threads(void)
{
    // One at a time, or two threads that wait would each find the other busy.
    static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;
    struct census census = {0};
    glob_t found = {0};
    pthread_mutex_lock(&counting);
    if (glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &found) == 0)
        for (; census.threads < found.gl_pathc; census.threads++)
            census.busy += is_busy(found.gl_pathv[census.threads]);
    pthread_mutex_unlock(&counting);
    globfree(&found);
    return census;
}

static int64_t microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int64_t time_of_other_threads(void)
{
    return microseconds(CLOCK_PROCESS_CPUTIME_ID) - microseconds(CLOCK_THREAD_CPUTIME_ID);
}

void wait_for_other_threads(bool is_patient)
{
    int64_t end = time_of_other_threads() + (is_patient ? BUSY_MICROSECONDS : NAP_MICROSECONDS);
    // Twice in a row, since a count can miss a thread that another wakes just before it blocks.
    for (int quiet = 0; quiet < 2 && time_of_other_threads() < end;) {
        usleep(NAP_MICROSECONDS);
        quiet = count_threads().busy > 1 ? 0 : quiet + 1;
    }
}

void let_other_threads_run(struct simulator *simulator)
{
    struct host_thread *thread = this_thread();
    if (IS_SINGLE_THREADED || !simulator->streams.may_be_concurrent || thread->graph_launch ||
        thread->delayed_waits == DELAYED_WAITS_PER_THREAD ||
        simulator->streams.delayed_waits == DELAYED_WAITS)
        return;
    thread->delayed_waits++;
    simulator->streams.delayed_waits++;
    if (count_threads().threads < 2U + simulator->streams.host_functions.has_watcher)
        return;

    unsigned depth = simulator_pause(simulator);
    wait_for_other_threads(true);
    simulator_resume(depth);
}
