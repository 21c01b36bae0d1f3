// The simulator as a worker's back end.
#include <string.h>

#include "grader/protocol/backend.h"
#include "simulator/checkers/writers.h"
#include "simulator/debugger/stub.h"
#include "simulator/meter/meter.h"
#include "simulator/runtime/runtime.h"
#include "simulator/speculation/speculation.h"

// A program of our own tests may use the simulator without a worker.
#pragma weak worker_stop

static void start_race_checker_of_core(void *context, struct events *events)
{
    struct reporter *reporter = allocate(1, sizeof *reporter);
    const struct reporter *usual = &((const struct simulator *)context)->reporter;
    *reporter = (struct reporter){events, usual->program, .job = usual->job};
    race_checker_start(reporter);
}

static void prepare_core(void *context, unsigned core, struct events *events)
{
    struct meter *meter = ((struct simulator *)context)->streams.timing.meter;
    if (meter)
        meter_join_core(meter, core, events);
}

static void define_allocation(void *unused, const void *event)
{
    (void)unused;
    struct region *region = (struct region *)event;
    region_define(region, 0, region->size);
}

static void dismiss_costly_checkers(struct simulator *simulator)
{
    for (size_t i = 0; i < COUNT_OF(simulator->costly_checkers); i++)
        events_dismiss(&simulator->events, simulator->costly_checkers[i]);
    events_listen(&simulator->events, EVENT_ALLOCATION, define_allocation, NULL);
    simulator->machine.takes_all_as_defined = true;
}

void backend_start(const struct job *job)
{
    ENTER_RUNTIME(simulator);
    simulator->reporter.job = job;
    simulator->streams.may_be_concurrent = job->has_loose_streams;
    simulator->devices.count = job->is_program ? MAX_DEVICES : 1;
    simulator->stop = worker_stop;
    simulator->program.foreign_roots = job->foreign_roots;
    simulator->memory.capacity =
        job->device_room ? job->device_room + simulator->memory.bytes_in_use[0] : job->device_bytes;
    simulator->memory.full_capacity = job->device_bytes;
    simulator->memory.device_pays_for_pinned = !job->is_program && !job->device_room;
    if (job->instruction_budget)
        simulator->machine.budget = job->instruction_budget;
    simulator->machine.is_program = job->is_program;
    simulator->machine.takes_plain_paths = job->takes_plain_paths;
    simulator->machine.last_launch = job->last_launch;
    simulator->machine.random = random_start(job->seed, "schedule");
    if (*job->card.name)
        simulator->streams.timing.card = &job->card;
    if (job->plays_card)
        simulator->program.multiprocessors = (uint32_t)job->card.multiprocessors;
    if (job->is_fast)
        dismiss_costly_checkers(simulator);
    if (job->cores)
        simulator->machine.speculation = speculation_start(
            &simulator->machine,
            (struct speculation_settings){job->cores, &simulator->streams.may_be_concurrent,
                                          job->is_fast ? NULL : start_race_checker_of_core,
                                          prepare_core, .context = simulator});
    work_checker_start(&simulator->reporter);
    if (!job->is_program)
        writer_checker_start(&simulator->reporter);
    progress_checker_start(&simulator->reporter);
    launch_checker_start(&simulator->reporter);
    simulator->program.keeps_variables = job->probe_count > 0;
    if (job->probe_count)
        snapshot_checker_start(&simulator->reporter, worker_stop);
    if (job->profile || job->measure_gpu_work) {
        timing_measure_kernels(simulator);
        profile_checker_start(&simulator->reporter, simulator->streams.timing.card);
    }
    if (job->trace)
        trace_checker_start(&simulator->reporter);
    if (job->is_debugged)
        stub_start(&simulator->reporter, &simulator->machine);
}

// What `has_loose_streams` says for a case, each object of a whole program says for itself.
void cudaSimulatorExpectStreams(void)
{
    ENTER_RUNTIME(simulator);
    simulator->streams.may_be_concurrent = true;
}

void *backend_place(const struct job_argument *argument, unsigned index, const void *contents)
{
    ENTER_RUNTIME(simulator);
    struct label label = {REGION_DEVICE, .is_argument = true, .argument = index,
                          .element_bytes = argument->element_bytes};
    struct region *region =
        address_space_allocate(&simulator->memory, label, argument->bytes, argument->misalignment);
    if (!region)
        return NULL;
    if (contents) {
        memcpy(region->bytes, contents, region->size);
        region_define(region, 0, region->size);
    }
    region->read_only = argument->role == ROLE_INPUT;
    region->is_input = region->read_only || argument->role == ROLE_MUTABLE_INPUT;
    events_report(&simulator->events, EVENT_ALLOCATION, region);
    return (void *)(uintptr_t)region->address;
}

void backend_note_host_input(const struct job_argument *argument, const void *pointer)
{
    (void)pointer;
    events_report(&simulator_instance()->events, EVENT_HOST_INPUT, argument);
}

void backend_pin(const struct job_argument *argument, unsigned index, void *pointer)
{
    ENTER_RUNTIME(simulator);
    struct label label = {REGION_PINNED, .is_argument = true, .argument = index,
                          .element_bytes = argument->element_bytes};
    address_space_adopt(&simulator->memory, label, pointer, argument->bytes)->read_only =
        argument->role == ROLE_INPUT;
}

void backend_unpin(void *pointer)
{
    ENTER_RUNTIME(simulator);
    struct region *region = address_space_find(&simulator->memory, (uintptr_t)pointer);
    if (region && region->is_borrowed) // unless the submission has unregistered it
        address_space_free(&simulator->memory, region, NULL);
}

void backend_end_call(void)
{
    cudaDeviceSynchronize();
    simulator_instance()->streams.timing.has_ended = true;
}

void backend_collect(const struct job_argument *argument, void *pointer, const void *contents,
                     void *result)
{
    (void)contents;
    ENTER_RUNTIME(simulator);
    struct region *region = address_space_find(&simulator->memory, (uintptr_t)pointer);
    if (result) {
        events_report(&simulator->events, EVENT_COLLECTION, region);
        memcpy(result, region->bytes, argument->bytes);
    }
    address_space_free(&simulator->memory, region, NULL);
}

void backend_finish(bool completed)
{
    struct simulator *simulator = simulator_instance();
    struct machine *machine = &simulator->machine;
    completed &= !simulator->sticky_error; // after one, cudaFree can free nothing
    if (completed && machine->is_program && machine->printed_bytes)
        events_report(&simulator->events, EVENT_LATE_OUTPUT, machine->printer);
    machine_flush_output(machine);
    events_report(&simulator->events, EVENT_FINISH, &completed);
}

static enum fault_verdict explain_fault(struct simulator *simulator, const void *address,
                                        const struct place *where)
{
    struct region *region = address_space_find(&simulator->memory, (uintptr_t)address);
    if (!region || simulator->machine.launch)
        return FAULT_UNKNOWN;
    bool is_explained = false, may_resume = false;
    struct host_fault fault = {region, (int64_t)((uintptr_t)address - region->address), where,
                               &is_explained, &may_resume};
    events_report(&simulator->events, EVENT_HOST_FAULT, &fault);
    if (!is_explained)
        return FAULT_UNKNOWN;
    return may_resume ? FAULT_RESUME : FAULT_REPORTED;
}

// Another thread may be in the runtime. ENTER_RUNTIME would protect the page again on leaving.
enum fault_verdict backend_explain_fault(const void *address, const struct place *where)
{
    struct simulator *simulator = simulator_instance();
    pthread_mutex_lock(&simulator->lock);
    enum fault_verdict verdict = explain_fault(simulator, address, where);
    pthread_mutex_unlock(&simulator->lock);
    return verdict;
}

bool backend_is_simulating(void)
{
    return simulator_instance()->machine.launch;
}

bool backend_interrupt(void)
{
    return machine_interrupt(&simulator_instance()->machine);
}

bool backend_explain_timeout(void)
{
    if (!backend_is_simulating())
        return false;
    machine_report_clock(&simulator_instance()->machine);
    return true;
}
