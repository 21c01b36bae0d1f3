// What stands around a whole program's own main(). Under `cs344 check` its records go to cs344.
// By itself, it starts cs344-nvcc at its first finding, to put the records into lines and words.
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "grader/protocol/channel.h"
#include "grader/worker/adapter.h"
#include "grader/worker/exceptions.h"
#include "grader/worker/program.h"
#include "grader/worker/worker.h"

enum { EXIT_UNSUPPORTED = 3 };

static struct {
    struct job job;
    pid_t id; // a child from vfork() has our memory, and must leave it alone
    bool is_supervised, is_forked;
    const char *explainer; // its path
    bool has_tried_explainer;
    int records; // -1 while there is nobody to tell
    unsigned long long modules_sent;
    bool has_error, lacks_support;
} program = {.records = -1};

static void start_explainer(void)
{
    char executable[4096] = "";
    int ends[2];
    program.has_tried_explainer = true;
    if (!program.explainer || readlink("/proc/self/exe", executable, sizeof executable - 1) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;

    // In a session of its own, it lives to explain a Ctrl-C.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    const char *words[] = {program.explainer, EXPLAIN_OPTION, executable,
                           program.job.foreign_roots[0], NULL};
    pid_t id;
    int error = posix_spawn(&id, words[0], &actions, &attributes, (char **)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(ends[1]);
    if (error) {
        dprintf(STDERR_FILENO, "cs344: cannot start %s: %s\n", words[0], strerror(error));
        close(ends[0]);
        return;
    }
    // It goes on in a child of its own, so that the program's wait() does not wait for it.
    while (waitpid(id, NULL, 0) < 0 && errno == EINTR)
        ;
    program.records = channel_move_aside(ends[0]);
}

static void wait_for_explainer(void)
{
    if (program.is_supervised || program.records < 0)
        return;
    shutdown(program.records, SHUT_WR);
    for (char byte; read(program.records, &byte, 1) < 0 && errno == EINTR;)
        ;
    close(program.records);
    program.records = -1;
}

static int send_module(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = object->dlpi_adds;
    if (object->dlpi_adds == program.modules_sent)
        return 1;
    struct module_record module = {.start = object->dlpi_addr - program_load_address()};
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD)
            module.bytes = part->p_vaddr + part->p_memsz;
    SET_TEXT(module.path, "%s", object->dlpi_name);
    if (*module.path)
        channel_send(RECORD_MODULE, &module, sizeof module);
    return 0;
}

static int choose_descriptor(enum record_type type, const void *body)
{
    if (type != RECORD_FINDING && type != RECORD_POSITION && type != RECORD_TROUBLE)
        return program.is_supervised || type == RECORD_MODULE || type == RECORD_LAST_LAUNCH
                   ? program.records
                   : -1;
    const struct finding_record *finding = body;
    if (type == RECORD_FINDING && finding->severity == SEVERITY_ERROR)
        *(finding->kind == FINDING_UNSUPPORTED ? &program.lacks_support : &program.has_error) =
            true;
    if (!program.is_supervised && !program.has_tried_explainer)
        start_explainer();
    if (program.records < 0 && type == RECORD_FINDING)
        dprintf(STDERR_FILENO, "cs344: %s\n", finding->message);
    unsigned long long loads = 0;
    dl_iterate_phdr(send_module, &loads);
    program.modules_sent = loads;
    return program.records;
}

void worker_leave(void)
{
    alarm(0);
    wait_for_explainer();
    int number = cs344_worker.fatal_signal;
    if (number && signal(number, SIG_DFL) != SIG_ERR)
        raise(number);
    _exit(program.lacks_support && !program.has_error ? EXIT_UNSUPPORTED : EXIT_FAILURE);
}

// A program that gives up has had no chance to free its memory, and a forked child's is not its
// own.
static int conclude(int status, bool flushes)
{
    if (getpid() != program.id)
        return status;
    if (!program.is_forked && cs344_worker.phase != PHASE_LEAVING)
        backend_finish(status == EXIT_SUCCESS);
    cs344_worker.phase = PHASE_LEAVING;
    if (flushes)
        fflush(stdout);
    wait_for_explainer();
    return program.has_error && !program.is_supervised && status == EXIT_SUCCESS ? EXIT_FAILURE
                                                                                 : status;
}

int cudaSimulatorExit(int status)
{
    return conclude(status, false);
}

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    int corrected = conclude(status, true);
    // glibc goes on with the remaining handlers, and ends with the new status.
    if (corrected != status)
        exit(corrected);
}

static void on_fork(void)
{
    program.is_forked = true;
    program.id = getpid();
    if (program.is_supervised)
        return;
    if (program.records >= 0)
        close(program.records);
    program.records = -1;
    program.has_tried_explainer = false;
    program.modules_sent = 0;
    program.has_error = false;
}

static void read_job(void)
{
    program.is_supervised = getenv(SUPERVISED_VARIABLE) != NULL;
    cs344_worker.job = &program.job;
    if (program.is_supervised) {
        unsetenv(SUPERVISED_VARIABLE);
        program.records = channel_move_aside(RECORDS_FD);
        program.job = *(const struct job *)worker_map(JOB_FD, PROT_READ);
        close(RESULTS_FD);
        return;
    }
    const char *seed = getenv("CS344_SEED"), *jobs = getenv("CS344_JOBS");
    unsigned long cores = jobs ? strtoul(jobs, NULL, 10) : 0;
    program.job =
        (struct job){.is_program = true,
                     .seed = seed ? strtoull(seed, NULL, 10) : 1,
                     .cores = cores >= 1 && cores <= CPU_SETSIZE ? cores : usable_processors(),
                     .is_fast = getenv("CS344_FAST") != NULL,
                     .device_bytes = PROGRAM_DEVICE_BYTES,
                     .labels_timers = true};
    const char *name = getenv(CARD_VARIABLE);
    const struct card_model *card = name ? card_model_named(name) : NULL;
    if (name && !card)
        dprintf(STDERR_FILENO,
                "cs344: " CARD_VARIABLE " names none of our cards, such as " USUAL_CARD_MODEL "\n");
    if ((program.job.plays_card = card))
        program.job.card = *card;
}

// This runs before the program's static constructors, and so its exit handler after their
// destructors.
__attribute__((constructor(101))) static void prepare(void)
{
    channel_redirect(choose_descriptor);
    program.id = getpid();
    read_job();
    if (program.job.prints_to_terminal)
        setvbuf(stdout, NULL, _IOLBF, 0);
    worker_catch_program_signals(program.is_supervised);
    worker_catch_exceptions();
    on_exit(on_process_exit, NULL);
    pthread_atfork(NULL, NULL, on_fork);
}

// After a back end's own constructor.
__attribute__((constructor(103))) static void start(void)
{
    backend_start(&program.job);
    cs344_worker.phase = PHASE_CALLING;
}

void cs344_attach(const char *const *paths)
{
    if (program.is_supervised || program.explainer)
        return;
    program.explainer = strdup(paths[PATH_EXPLAINER]);
    for (int i = 0; i < MAX_FOREIGN_ROOTS && paths[PATH_FOREIGN_ROOTS + i]; i++)
        SET_TEXT(program.job.foreign_roots[i], "%s", paths[PATH_FOREIGN_ROOTS + i]);
}

// The GPU back end can time a case's calls through this. A program's job has none.
void adapter_call(const union adapter_value *values)
{
    (void)values;
    abort();
}
