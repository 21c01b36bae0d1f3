// The GPU back end: the real CUDA runtime, with a check around each call that matters.
//
// The linker's --wrap flag sends the submission's calls of cudaMalloc to our __wrap_cudaMalloc, and
// gives the runtime's own the name __real_cudaMalloc. So errors are seen whether or not the student
// looks for them. Each launch is waited for, which tells us the kernel that failed.
// A whole program is left more alone: see programs.c.
#pragma once

#include <cuda_runtime_api.h>
#include <pthread.h>

#include "grader/protocol/backend.h"
#include "grader/protocol/channel.h"
#include "grader/protocol/timing.h"

// In two steps, so that a name which CUDA's headers map to a versioned one is expanded first.
#define GPU_PASTE(a, b) a##b
#define REAL(name) GPU_PASTE(__real_, name)
#define WRAPPER(name) GPU_PASTE(__wrap_, name)
#define DECLARE_REAL(name) extern __typeof__(name) REAL(name)

DECLARE_REAL(cudaMalloc);
DECLARE_REAL(cudaMemGetInfo);
DECLARE_REAL(cudaHostAlloc);
DECLARE_REAL(cudaFreeHost);
DECLARE_REAL(cudaFree);
DECLARE_REAL(cudaMemcpy);
DECLARE_REAL(cudaMemset);
DECLARE_REAL(cudaDeviceSynchronize);

enum {
    GUARD_BYTES = 4096, // a multiple of every alignment that the runtime promises
};

enum memory_kind { MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_PINNED };

struct allocation {
    struct allocation *next;
    enum memory_kind kind;
    int device;
    char *data;
    size_t bytes;
    size_t guard_before, guard_after; // the runtime's own allocation starts guard_before earlier
    unsigned char guard_byte;
    bool is_freed;  // but kept from the runtime for a while, filled with guard_byte
    bool is_blamed; // its damage has been reported

    // Either an argument of the entry point, or an allocation of the submission's.
    const struct job_argument *argument;
    unsigned argument_index;
    const char *read_only_contents;
    struct place allocated_at, freed_at;
};

struct kernel {
    struct kernel *next;
    const void *stub;   // the host function that stands for it
    const void *handle; // what CUDA 13 launches it by
    const char *symbol;
    uint64_t launches;
    struct place first_launch;
};

struct launch {
    struct kernel *kernel; // NULL for one that the submission did not register
    dim3 grid, block;
    size_t shared_bytes;
    void **arguments;
    struct place place;
};

struct gpu {
    pthread_mutex_t lock; // submissions may call from several threads
    bool is_timing;       // nothing is checked
    bool has_guards;
    unsigned open_captures; // while a graph is recorded nothing runs, and nobody may wait

    struct allocation *allocations; // newest first
    unsigned allocation_count;
    size_t held_bytes, freed_bytes;

    struct kernel *kernels;
    uint64_t launches;
    const struct launch *volatile running;

    uint64_t inspected_bytes; // the cost so far of looking at memory after launches
    unsigned failed_calls, failed_probes;

    // Of a whole program.
    struct launch latest_launch;
    unsigned unawaited_kernels; // 0, 1, or more: those that may be behind a fault
    unsigned guarded_allocations;
    bool has_faulted; // so every call fails, and that is no news
};

extern struct gpu cs344_gpu;

static inline bool gpu_is_checking(void)
{
    return !cs344_gpu.is_timing && cs344_gpu.open_captures == 0;
}

static inline bool gpu_runs_program(void)
{
    return worker_job()->is_program;
}

// allocations.c

struct allocation *allocation_remember(struct gpu *gpu, struct allocation description);
void allocation_forget(struct gpu *gpu, struct allocation *allocation);
unsigned char next_guard_byte(void);
// Reports a free of something that cannot be freed so.
cudaError_t refuse_free(const struct allocation *allocation, const char *call);
// Allocates and poisons memory, `misalignment` bytes past an aligned address.
cudaError_t allocation_create(struct gpu *gpu, enum memory_kind kind, size_t bytes,
                              size_t misalignment, struct allocation **created);
void allocation_destroy(struct gpu *gpu, struct allocation *allocation);
// The allocation that holds `address`, guard zones included, or NULL.
struct allocation *allocation_at(const struct gpu *gpu, const void *address);

struct buffer_name {
    char text[24];
};
// How a message refers to an allocation. It may add the allocation's place to the finding.
struct buffer_name allocation_name(const struct allocation *allocation,
                                   struct finding_record *finding);

// damage.c. `culprit` is the only launch that can have done it, or NULL if that is not known.

void check_for_damage(struct allocation *allocation, const struct launch *culprit);
void check_after_launch(struct gpu *gpu, const struct launch *launch);
void report_leaks(const struct gpu *gpu);

// errors.c

// Reports `error` as the failure of the submission's `call`, if it is one, and returns it.
cudaError_t check_call(cudaError_t error, const char *call);
// Sends a finding about a call that failed, unless many have been sent already.
void report_failed_call(struct finding_record *finding);
// A finding whose first place is the submission's line that led here.
struct finding_record finding_here(enum finding_kind kind, const char *note);
// Ends the case if `error` is a kernel's fault, which no later call survives, or the machine's.
// A whole program goes on after a fault, which is reported once.
void stop_if_fatal(cudaError_t error, const struct launch *launch);
void stop_if_fault(cudaError_t error, const struct launch *launch);
// For our own calls, whose failure ends the case in any event.
void require(cudaError_t error, const char *attempt);
_Noreturn void stop_for_lack_of_memory(void);

// kernels.c

struct kernel *kernel_find(const struct gpu *gpu, const void *stub_or_handle);
struct kernel_name {
    char text[120];
};
// "kernel `scan`", or "a kernel".
struct kernel_name launch_name(const struct launch *launch);
void report_kernels(const struct gpu *gpu);

// launch_errors.c

void report_refused_launch(const struct launch *launch, cudaError_t error);
// Rewrites a finding about an illegal address if one of the launch's arguments explains it.
void blame_pointer_argument(const struct launch *launch, struct finding_record *finding);

// programs.c

cudaError_t program_allocate(void **pointer, size_t bytes);
// Takes the result of a call that allocates, and returns it.
cudaError_t program_allocated(cudaError_t error, void *const *pointer,
                              struct allocation description, const char *call);
// These come before and after the runtime's own call. The one returns what the other needs.
struct allocation *program_begin_free(void *pointer, bool waits);
cudaError_t program_end_free(cudaError_t error, struct allocation *allocation, const char *call);
void program_launched(struct gpu *gpu, const struct launch *launch);
// After a call that has waited for the kernels.
cudaError_t program_waited(cudaError_t error);
// The only launch that can be behind what has gone wrong, or NULL.
const struct launch *program_suspect(const struct gpu *gpu);
cudaError_t program_reset(void);
// Copies from the device without waiting for any of the program's work.
cudaError_t program_fetch(void *to, const void *from, size_t bytes);

// timing.c

void time_first_call(const struct job *job);
// Gives a buffer, on the host or the device, what the entry point is to find in it.
cudaError_t fill_buffer(const struct job_argument *argument, void *buffer);

// room.c

size_t device_bytes_in_use(struct gpu *gpu); // the arguments included
