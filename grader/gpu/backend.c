// What the worker asks of the GPU back end.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/gpu/bench.h"

struct gpu cs344_gpu = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

// Leaves only the job's GPU visible, so that a submission's cudaSetDevice(0) stays on it.
static void choose_device(int device)
{
    char choice[128];
    SET_TEXT(choice, "%d", device);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible) {
        for (int i = 0; i < device && *visible; i++) {
            visible += strcspn(visible, ",");
            visible += *visible == ',';
        }
        SET_TEXT(choice, "%.*s", (int)strcspn(visible, ","), visible);
    }
    setenv("CUDA_VISIBLE_DEVICES", choice, true);
}

// After the worker's constructor, and before the submission's, which may call the runtime.
__attribute__((constructor(102))) static void prepare(void)
{
    // A whole program sees all the GPUs, unless it is told to use another than the first.
    if (!gpu_runs_program() || worker_job()->device)
        choose_device(worker_job()->device);
    // One work queue in place of eight halves the time that a context takes to start. Checked
    // launches run one at a time in any event; timed ones must be free to overlap.
    if (!gpu_runs_program() && !worker_job()->timed_runs && !worker_job()->bench_offset)
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
    // compute-sanitizer would take a guard zone for a part of the buffer.
    cs344_gpu.has_guards = !getenv("CS344_NO_GUARDS");
}

void backend_start(const struct job *job)
{
    // A program may fork, or choose its device and its flags, before it has a context.
    if (!job->is_program)
        require(REAL(cudaFree)(NULL), "start");
}

void *backend_place(const struct job_argument *argument, unsigned index, const void *contents)
{
    struct allocation *allocation = NULL;
    cudaError_t error = allocation_create(&cs344_gpu, MEMORY_DEVICE, argument->bytes,
                                          argument->misalignment, &allocation);
    if (error == cudaErrorMemoryAllocation)
        return NULL;
    require(error, "allocate a buffer");
    allocation->argument = argument;
    allocation->argument_index = index;
    if (argument->role == ROLE_INPUT)
        allocation->read_only_contents = contents;
    if (contents)
        require(REAL(cudaMemcpy)(allocation->data, contents, argument->bytes, cudaMemcpyDefault),
                "take an input");
    require(REAL(cudaDeviceSynchronize)(), "take an input");
    return allocation->data;
}

void backend_note_host_input(const struct job_argument *argument, const void *pointer)
{
    // Only the simulator follows where an input's bytes go.
    (void)argument;
    (void)pointer;
}

DECLARE_REAL(cudaHostRegister);
DECLARE_REAL(cudaHostUnregister);

void backend_pin(const struct job_argument *argument, unsigned index, void *pointer)
{
    (void)index;
    worker_allow_writes(pointer);
    require(REAL(cudaHostRegister)(pointer, argument->bytes, cudaHostRegisterDefault),
            "pin a buffer");
}

void backend_unpin(void *pointer)
{
    if (REAL(cudaHostUnregister)(pointer) != cudaSuccess) // the submission has done it
        cudaGetLastError();
}

void backend_end_call(void)
{
    require(REAL(cudaDeviceSynchronize)(), "finish its work");
    for (struct allocation *each = cs344_gpu.allocations; each; each = each->next)
        check_for_damage(each, NULL);
}

void backend_collect(const struct job_argument *argument, void *pointer, const void *contents,
                     void *result)
{
    (void)contents;
    if (result)
        require(REAL(cudaMemcpy)(result, pointer, argument->bytes, cudaMemcpyDefault),
                "return an output");
    allocation_destroy(&cs344_gpu, allocation_at(&cs344_gpu, pointer));
}

void backend_time(void)
{
    cs344_gpu.is_timing = true;
    if (worker_job()->bench_offset)
        run_benchmark(worker_job());
    else
        time_first_call(worker_job());
}

// The runtime has shut down by now, so this must not call it.
void backend_finish(bool completed)
{
    if (completed && !cs344_gpu.has_faulted)
        report_leaks(&cs344_gpu);
    report_kernels(&cs344_gpu);
    struct totals_record totals = {
        .launches = cs344_gpu.launches,
        .input_read_by_kernels = worker_job()->measure_gpu_work && !cs344_gpu.launches ? 0 : -1,
        .input_copied_to_host = -1,
    };
    channel_send(RECORD_TOTALS, &totals, sizeof totals);
}

enum fault_verdict backend_explain_fault(const void *address, const struct place *where)
{
    const struct allocation *allocation = allocation_at(&cs344_gpu, address);
    if (!allocation || allocation->kind != MEMORY_DEVICE || cs344_gpu.is_timing)
        return FAULT_UNKNOWN;
    struct finding_record finding = {
        .kind = FINDING_DEVICE_POINTER, .ends_case = true, .cause_places = 1};
    finding_add_place(&finding, where, "the host touches it here");
    struct buffer_name name = allocation_name(allocation, &finding);
    SET_TEXT(finding.message, "host code uses `%s`, which is in device memory", name.text);
    SET_TEXT(finding.hint, "only kernels can follow a device pointer. Bring the values over with "
                           "cudaMemcpy, and release device memory with cudaFree.");
    channel_send(RECORD_FINDING, &finding, sizeof finding);
    return FAULT_REPORTED;
}

bool backend_explain_timeout(void)
{
    const struct launch *launch = cs344_gpu.running;
    if (!launch)
        return false;
    struct finding_record finding = {.kind = FINDING_TIMEOUT, .ends_case = true, .cause_places = 1};
    finding_add_place(&finding, &launch->place, "it is launched here");
    SET_TEXT(finding.message, "%s was running when time was up, in launch %llu of the case",
             launch_name(launch).text, (unsigned long long)cs344_gpu.launches);
    SET_TEXT(finding.hint, "look for a loop that never ends, in the kernel or around its launch.");
    channel_send(RECORD_FINDING, &finding, sizeof finding);
    return true;
}

// Waiting for the GPU spins the processor, so processor time says nothing about host code here.
bool backend_is_simulating(void)
{
    return true;
}
