// Each process leads a group of its own, so that one signal ends all that it started.
#include "grader/runner/process.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "grader/protocol/debug.h"
#include "grader/runner/family.h"
#include "grader/runner/suspend.h"
#include "grader/support/error.h"
#include "grader/support/text.h"

enum {
    WALL_CLOCK_FACTOR = 10, // times the CPU limit, for a process that works and sleeps by turns
    MEASURE_MICROSECONDS = 200000,
    MAX_RECORD_BYTES = 128 << 20,
};

enum { OUTPUT, ERRORS, RECORDS, PIPE_COUNT };

struct child {
    const struct supervision *supervision;
    const struct process *process;
    struct process_outcome *outcome;
    GPid id;
    struct pollfd pipes[PIPE_COUNT];
    uint64_t printed_bytes;
    int64_t last_measured;
    uint64_t last_cpu_ticks;
    double seconds, idle_seconds, seconds_since_warning;
};

static void prepare_child(void *data)
{
    const struct child *child = data;
    setsid();
    // This covers the moment before the janitor has heard of the child.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A signal that cs344 ignores would stay ignored.
    signal(SIGPIPE, SIG_DFL);
    process_limits_impose(&child->process->limits);
}

static char **command_words(const struct child *child)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const char *program = child->process->words[0], *folder = child->process->folder;
    const char *mark = g_str_has_prefix(program, folder) ? "{built}" : "{tool}";
    for (const char *const *next = child->supervision->sandbox; next && *next; next++) {
        const char *word = g_str_has_prefix(*next, mark) ? *next + strlen(mark) : *next;
        if (g_str_equal(word, "{folder}"))
            g_strv_builder_add(words, folder);
        else if (g_str_equal(word, "{program}"))
            g_strv_builder_add(words, program);
        else if (!g_str_has_prefix(word, "{built}") && !g_str_has_prefix(word, "{tool}"))
            g_strv_builder_add(words, word);
    }
    g_strv_builder_addv(words, (const char **)child->process->words);
    return g_strv_builder_end(words);
}

static char **command_environment(const struct child *child)
{
    char **environment = NULL;
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        if (!child->supervision->sandbox ||
            g_regex_match_simple("^(PATH$|LD_LIBRARY_PATH$|CUDA_|NVCC_)", *name, TEXT_BYTES, 0))
            environment = g_environ_setenv(environment, *name, g_getenv(*name), TRUE);
    }
    environment = g_environ_setenv(environment, WORKSPACE_VARIABLE,
                                   child->supervision->workspace->folder, TRUE);
    if (!child->process->attendant) {
        environment = g_environ_setenv(environment, "TMPDIR", child->process->folder, TRUE);
        // We read the messages of the tools.
        environment = g_environ_setenv(environment, "LC_ALL", "C", TRUE);
    }
    for (const char *const *setting = child->process->settings; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

static bool spawn(struct child *child, const int write_ends[PIPE_COUNT], GError **error)
{
    const int *shared = child->process->job_and_results;
    const struct process_debugger *debugger = child->process->debugger;
    int sources[] = {shared ? shared[0] : -1, shared ? shared[1] : -1, write_ends[RECORDS],
                     debugger ? debugger->live : -1, debugger ? debugger->replay : -1};
    int targets[] = {JOB_FD, RESULTS_FD, RECORDS_FD, LIVE_FD, REPLAY_FD};
    size_t count = !shared ? 0 : (debugger ? REPLAY_FD : RECORDS_FD) + 1 - JOB_FD;
    g_auto(GStrv) words = command_words(child);
    g_auto(GStrv) environment = command_environment(child);
    const struct process_attendant *attendant = child->process->attendant;
    int errors = write_ends[attendant && attendant->keeps_stderr_apart ? ERRORS : OUTPUT];
    const char *working_folder = child->process->working_folder;
    int input = attendant ? attendant->input : -1, output = write_ends[OUTPUT];
    if (debugger) {
        input = debugger->input;
        output = errors = debugger->output;
    }
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH;
    // GLib 2.74 closes a descriptor that is handed on under its own number.
    if (input == STDIN_FILENO) {
        flags |= G_SPAWN_CHILD_INHERITS_STDIN;
        input = -1;
    }
    return g_spawn_async_with_pipes_and_fds(
        working_folder ? working_folder : child->process->folder, (const char *const *)words,
        (const char *const *)environment, flags, prepare_child, child, input, output, errors,
        sources, targets, count, &child->id, NULL, NULL, NULL, error);
}

static bool start(struct child *child, GError **error)
{
    int write_ends[PIPE_COUNT] = {-1, -1, -1};
    bool started = true;
    for (int i = 0; i < PIPE_COUNT && started; i++) {
        int ends[2] = {-1, -1};
        started = g_unix_open_pipe(ends, FD_CLOEXEC, error) &&
                  g_unix_set_fd_nonblocking(ends[0], TRUE, error);
        child->pipes[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
        write_ends[i] = ends[1];
    }
    started = started && spawn(child, write_ends, error);
    for (int i = 0; i < PIPE_COUNT; i++)
        close(write_ends[i]);
    return started;
}

// Returns true if there may be more.
static bool read_pipe(struct child *child, int which)
{
    char bytes[1 << 16];
    ssize_t count = read(child->pipes[which].fd, bytes, sizeof bytes);
    if (count == 0) {
        close(child->pipes[which].fd);
        child->pipes[which].fd = -1;
    }
    if (count <= 0)
        return false;
    GString *kept = which == RECORDS ? child->outcome->records : child->outcome->output;
    size_t room = (which == RECORDS ? MAX_RECORD_BYTES : KEPT_OUTPUT_BYTES) - kept->len;
    g_string_append_len(kept, bytes, (gssize)MIN((size_t)count, room));
    if (which == RECORDS)
        return true;
    const struct process_attendant *attendant = child->process->attendant;
    uint64_t limit = child->process->limits.output_bytes;
    if (attendant && attendant->on_output && child->printed_bytes < limit)
        attendant->on_output(attendant->context, which == OUTPUT ? STDOUT_FILENO : STDERR_FILENO,
                             bytes, MIN((size_t)count, limit - child->printed_bytes));
    child->printed_bytes += (uint64_t)count;
    return true;
}

static enum broken_limit find_broken_limit(const struct child *child, const struct family *family)
{
    const struct process_limits *limits = &child->process->limits;
    if (family->resident_bytes > limits->memory_bytes)
        return LIMIT_MEMORY;
    if (child->printed_bytes > limits->output_bytes)
        return LIMIT_OUTPUT;
    if (limits->idle_seconds && child->idle_seconds > limits->idle_seconds)
        return LIMIT_IDLE;
    bool is_late =
        limits->cpu_seconds && child->seconds > (double)limits->cpu_seconds * WALL_CLOCK_FACTOR;
    return is_late ? LIMIT_TIME : LIMIT_NONE;
}

static void enforce_limits(struct child *child)
{
    int64_t now = g_get_monotonic_time();
    if (now - child->last_measured < MEASURE_MICROSECONDS)
        return;
    // A long gap means that cs344 itself was suspended.
    double step = MIN((double)(now - child->last_measured) / G_USEC_PER_SEC, 1.0);
    child->last_measured = now;

    struct family family = family_measure(child->id);
    bool is_idle = !family.is_busy && family.cpu_ticks == child->last_cpu_ticks;
    child->last_cpu_ticks = family.cpu_ticks;
    child->seconds += step;
    child->idle_seconds = is_idle ? child->idle_seconds + step : 0;

    struct process_outcome *outcome = child->outcome;
    const struct process_attendant *attendant = child->process->attendant;
    if (outcome->broken_limit != LIMIT_NONE || outcome->was_interrupted) {
        if ((child->seconds_since_warning += step) > GRACE_SECONDS)
            kill(-child->id, SIGKILL);
    } else if ((outcome->broken_limit = find_broken_limit(child, &family)) != LIMIT_NONE) {
        kill(attendant ? child->id : family.youngest, SIGALRM);
    } else if (attendant && attendant->on_tick &&
               attendant->on_tick(attendant->context, outcome->records)) {
        outcome->was_interrupted = true;
        kill(-child->id, SIGINT);
    }
}

// Leaves the child unreaped, so that nobody else can have its number when its group is killed.
static bool has_ended(const struct child *child)
{
    siginfo_t status = {0};
    return waitid(P_PID, (id_t)child->id, &status, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           status.si_pid != 0;
}

static bool is_cancelled(const struct supervision *supervision)
{
    return g_cancellable_is_cancelled(supervision->cancellable) ||
           (supervision->interrupt && *supervision->interrupt);
}

static void watch(struct child *child)
{
    while (!has_ended(child) && !is_cancelled(child->supervision)) {
        // Its output closes a moment before it can be waited for.
        poll(child->pipes, PIPE_COUNT,
             child->pipes[child->process->debugger ? RECORDS : OUTPUT].fd < 0 ? 1 : 20);
        for (int i = 0; i < PIPE_COUNT; i++)
            read_pipe(child, i);
        enforce_limits(child);
    }
}

static void finish(struct child *child)
{
    kill(child->process->debugger ? child->id : -child->id, SIGKILL);
    workspace_forget_group(child->supervision->workspace, child->id);
    int status = 0;
    struct rusage usage = {0};
    while (wait4(child->id, &status, 0, &usage) < 0 && errno == EINTR)
        ;
    // No more than a pipe holds, in case a process that left the group keeps on writing.
    for (int i = 0; i < PIPE_COUNT; i++) {
        for (int reads = 0; reads < 16 && read_pipe(child, i); reads++)
            ;
    }

    struct process_outcome *outcome = child->outcome;
    const struct process_limits *limits = &child->process->limits;
    outcome->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    // A sandbox passes a signal on as a shell does.
    if (child->supervision->sandbox && outcome->exit_code > 128 &&
        outcome->exit_code < 128 + NSIG) {
        outcome->signal = outcome->exit_code - 128;
        outcome->exit_code = -1;
    }
    outcome->cpu_seconds = (unsigned)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
    if (outcome->broken_limit != LIMIT_NONE)
        return;
    // What a process has used inside a sandbox is not in `usage`.
    uint64_t seconds_seen = child->last_cpu_ticks / (uint64_t)sysconf(_SC_CLK_TCK);
    if (child->printed_bytes > limits->output_bytes)
        outcome->broken_limit = LIMIT_OUTPUT;
    else if (limits->cpu_seconds &&
             (outcome->signal == SIGXCPU || outcome->cpu_seconds >= limits->cpu_seconds ||
              (outcome->signal == SIGKILL && seconds_seen >= limits->cpu_seconds)))
        outcome->broken_limit = LIMIT_TIME;
}

// A sandbox that did not start is the machine's fault, and must not pass for a crash.
static bool check_sandbox(const struct child *child, GError **error)
{
    const struct process_outcome *outcome = child->outcome;
    if (!child->supervision->sandbox || outcome->exit_code != 1 || outcome->records->len > 0)
        return true;
    g_autofree char *complaint = text_capture("\\A((?:bwrap|confine): .*)", outcome->output->str);
    return !complaint || fail(error, EXIT_CANNOT_GRADE, "%.300s", complaint);
}

bool process_run(const struct supervision *supervision, const struct process *process,
                 struct process_outcome *outcome, GError **error)
{
    *outcome = (struct process_outcome){.output = g_string_new(""), .records = g_string_new("")};
    struct child child = {
        .supervision = supervision,
        .process = process,
        .outcome = outcome,
        .pipes = {{.fd = -1}, {.fd = -1}, {.fd = -1}},
        .last_measured = g_get_monotonic_time(),
    };
    bool started = start(&child, error);
    if (started) {
        workspace_watch_group(supervision->workspace, child.id);
        if (process->attendant)
            suspend_with_us(child.id);
        watch(&child);
        if (process->attendant)
            suspend_with_us(0);
        finish(&child);
    }
    for (int i = 0; i < PIPE_COUNT; i++)
        close(child.pipes[i].fd);
    if (started && is_cancelled(supervision))
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "it was cancelled");
    else if (started && check_sandbox(&child, error))
        return true;
    process_outcome_clear(outcome);
    return false;
}

void process_outcome_clear(struct process_outcome *outcome)
{
    if (outcome->output) {
        g_string_free(outcome->output, TRUE);
        g_string_free(outcome->records, TRUE);
    }
    *outcome = (struct process_outcome){0};
}

char *process_capture(const struct supervision *supervision, const char *folder,
                      const char *const *words, GError **error)
{
    struct process process = {.words = words, .folder = folder, .limits = tool_limits};
    struct process_outcome outcome;
    if (!process_run(supervision, &process, &outcome, error))
        return NULL;
    char *output = g_strdup(outcome.output->str);
    process_outcome_clear(&outcome);
    return output;
}

int job_create_file(uint64_t bytes)
{
    int file = memfd_create("cs344", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0 || (ftruncate(file, (off_t)bytes) == 0 &&
                     fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0))
        return file;
    close(file);
    return -1;
}
