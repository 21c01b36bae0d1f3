// What the worker needs from a back end, besides the CUDA runtime API that the submission calls.
// The simulator and the GPU back end each define all of it, and a worker is linked with one.
//
// The submission's static constructors run before main(), so a back end can get runtime calls
// before backend_start().
#pragma once

#include "grader/protocol/record.h"

// `job` stays valid until the process ends.
void backend_start(const struct job *job);

// Makes buffer `index` of the next call, filled from `contents`, or with poison if that is NULL.
// Returns what the entry point gets, or NULL if the device has no room. Host buffers are the
// worker's own business; it names them with backend_note_host_input().
void *backend_place(const struct job_argument *argument, unsigned index, const void *contents);
void backend_note_host_input(const struct job_argument *argument, const void *pointer);
// Pins a host buffer for the length of a call.
void backend_pin(const struct job_argument *argument, unsigned index, void *pointer);
void backend_unpin(void *pointer);

// Waits for all the work that the entry point started, and reports what went wrong in it.
void backend_end_call(void);

// Checks a placed buffer, copies it to `result` unless that is NULL, and releases it. `contents` is
// what backend_place() got.
void backend_collect(const struct job_argument *argument, void *pointer, const void *contents,
                     void *result);

// Reports leaks, kernels and totals. Runs once, after the submission's static destructors.
// `completed` is false if the submission left early, when memory that it still holds is no leak.
void backend_finish(bool completed);

enum fault_verdict {
    FAULT_UNKNOWN,  // not the back end's memory: the worker reports a crash
    FAULT_REPORTED, // the back end has sent a finding, and the worker must stop
    FAULT_RESUME,   // the access can be tried again
};

// Called from the signal handler when host code at `where` touched `address`.
enum fault_verdict backend_explain_fault(const void *address, const struct place *where);

// Called from the signal handler when time is up. Returns true if the back end was running a kernel
// and has reported the timeout there; otherwise the worker reports the host line.
bool backend_explain_timeout(void);

// Called from the signal handler on Ctrl-C. Returns true if a kernel is running: the back end then
// sends a RECORD_POSITION for each line that warps are at and one for the host's launch, and calls
// worker_stop(), as soon as the handler has returned. Otherwise the worker reports the host line.
__attribute__((weak)) bool backend_interrupt(void);

// Called from a signal handler. True while the time that passes is a kernel's and not host code's,
// so that it does not count towards the job's host_seconds.
bool backend_is_simulating(void);

// Times the first call, after all calls have been checked, or runs the job's benchmark. Only the
// GPU back end defines it, and the next: a benchmark's adapter is between two entry points.
__attribute__((weak)) void backend_time(void);
__attribute__((weak)) void backend_next_lap(void);

// What the worker offers a back end in return.

// The job, which is there before the submission's static constructors run.
const struct job *worker_job(void);

// Ends the process after a finding with `ends_case`, or after trouble: flushes what the submission
// printed and calls backend_finish(false). Calling exit() instead would count as a crash.
_Noreturn void worker_stop(void);

// The worker write-protects host inputs to see who changes them. This lifts that for the one that
// holds `pointer`, for a driver that refuses to pin read-only memory.
void worker_allow_writes(const void *pointer);

// The host argument that `address` lies in or near, with its index and where it starts; or NULL.
const struct job_argument *worker_host_argument(uintptr_t address, uint32_t *index,
                                                uintptr_t *start);

// Has the adapter call the entry point, as often as the call asks.
union adapter_value;
void worker_enter(const struct job_call *call, const union adapter_value *values);

// What a buffer starts with, or NULL for poison; and where it goes afterwards, or NULL.
const void *worker_contents(const struct job_argument *argument);
void *worker_result(const struct job_argument *argument);

// The start of RESULTS_FD.
void *worker_results(void);
