// The life of a worker: map the job, run its calls, and let the back end have the last word.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grader/asan/start.h"
#include "grader/worker/exceptions.h"
#include "grader/worker/worker.h"

// Only a submission that was compiled for AddressSanitizer brings it in.
#pragma weak cs344_start_asan

void worker_leave(void)
{
    _exit(EXIT_SUCCESS);
}

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    if (cs344_worker.phase != PHASE_LEAVING)
        worker_report_exit(status);
    worker_finish(true);
}

static void start_asan(int count, char **arguments)
{
    (void)count;
    if (cs344_start_asan && !cs344_start_asan(getenv(ASAN_VARIABLE), arguments))
        worker_give_up("map AddressSanitizer's shadow");
}
BEFORE_INSTRUMENTED_CODE static void (*const first_constructor)(int, char **) = start_asan;

// This runs before the submission's static constructors, so that they can crash too. Exit handlers
// run in reverse order, which puts ours after its static destructors.
__attribute__((constructor(101))) static void prepare(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    cs344_worker.job = worker_map(JOB_FD, PROT_READ);
    cs344_worker.results = worker_map(RESULTS_FD, PROT_READ | PROT_WRITE);
    worker_catch_signals();
    worker_catch_exceptions();
    on_exit(on_process_exit, NULL);
}

// The linker starts the program here, even if the submission has a main() for its own tests.
int __wrap_main(void) // NOLINT(bugprone-reserved-identifier)
{
    struct worker *worker = &cs344_worker;
    worker->phase = PHASE_CALLING;
    backend_start(worker->job);
    for (uint32_t i = 0; i < worker->job->call_count; i++)
        worker_run_call(worker, &worker->job->calls[i]);

    if ((worker->job->timed_runs > 0 || worker->job->bench_offset) && backend_time) {
        worker->phase = PHASE_TIMING;
        backend_time();
    }
    worker->phase = PHASE_LEAVING;
    return EXIT_SUCCESS;
}
