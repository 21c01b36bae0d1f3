// The one simulator of a process, and how its calls fail.
#include <stdarg.h>
#include <stdio.h>

#include "simulator/runtime/runtime.h"

static const uint64_t USUAL_CAPACITY = UINT64_C(2) << 30;

static struct simulator *instance;

static void create(void)
{
    struct simulator *simulator = allocate_aligned(sizeof *simulator);
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&simulator->lock, &recursive);

    address_space_start(&simulator->memory, USUAL_CAPACITY);
    program_start(&simulator->program, &simulator->memory);
    machine_start(&simulator->machine, &simulator->program, &simulator->events);
    simulator->machine.call_runtime = call_from_kernel;
    simulator->machine.runtime = simulator;
    devices_start(simulator);
    timing_start(simulator);
    host_functions_start(simulator);
    graphs_start(simulator);
    resources_start_reading(simulator);

    struct reporter *reporter = &simulator->reporter;
    *reporter = (struct reporter){&simulator->events, .program = &simulator->program};
    simulator->costly_checkers[0] = race_checker_start(reporter);
    simulator->costly_checkers[1] = host_race_checker_start(reporter, &simulator->system_calls);
    bounds_checker_start(reporter);
    texture_checker_start(reporter);
    simulator->costly_checkers[2] = undefined_checker_start(reporter);
    barrier_checker_start(reporter);
    matrix_checker_start(reporter);
    input_checker_start(reporter);
    halt_checker_start(reporter);
    deadlock_checker_start(reporter);
    leak_checker_start(reporter);
    lifetime_checker_start(reporter);
    peer_checker_start(reporter);
    memset_checker_start(reporter);
    size_checker_start(reporter);
    instance = simulator;
}

struct simulator *simulator_instance(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create);
    return instance;
}

const struct place *caller_place(struct simulator *simulator)
{
    if (this_thread()->node_place)
        return this_thread()->node_place;
    struct place here = {0};
    place_capture_stack(&here);
    size_t bytes = here.frame_count * sizeof *here.frames;
    struct place *known = table_get(&simulator->places, 0, here.frames, bytes);
    if (!known) {
        known = allocate(1, sizeof *known);
        *known = here;
        table_set(&simulator->places, 0, here.frames, bytes, known);
    }
    return known;
}

struct finding_record finding_at_caller(struct simulator *simulator, enum finding_kind kind)
{
    struct finding_record finding = new_finding(kind);
    finding_add_place(&finding, caller_place(simulator), "the %s is here",
                      kind == FINDING_LAUNCH_FAILURE ? "launch" : "call");
    return finding;
}

cudaError_t refuse_with(struct simulator *simulator, cudaError_t error,
                        const struct finding_record *finding)
{
    const struct place *place = &finding->places[0];
    struct finding_record sent = *finding;
    sent.is_effect = simulator->reporter.host_has_garbage && finding->kind != FINDING_UNSUPPORTED;
    if (is_new_cause(
            &simulator->reporter, finding->kind,
            hash_bytes(place->line, place->frames, place->frame_count * sizeof *place->frames),
            finding->severity))
        send_finding(&sent);
    if (finding->ends_case && simulator->stop)
        simulator->stop();
    return simulator->last_error = error;
}

__attribute__((format(printf, 5, 0))) static cudaError_t
refuse_as(struct simulator *simulator, enum severity severity, cudaError_t error, const char *hint,
          const char *message, va_list values)
{
    struct finding_record finding = finding_at_caller(simulator, FINDING_API_ERROR);
    finding.severity = severity;
    vsnprintf(finding.message, sizeof finding.message, message, values);
    SET_TEXT(finding.hint, "%s", hint);
    return refuse_with(simulator, error, &finding);
}

cudaError_t refuse(struct simulator *simulator, cudaError_t error, const char *hint,
                   const char *message, ...)
{
    va_list values;
    va_start(values, message);
    refuse_as(simulator, SEVERITY_ERROR, error, hint, message, values);
    va_end(values);
    return error;
}

cudaError_t refuse_probe(struct simulator *simulator, cudaError_t error, const char *hint,
                         const char *message, ...)
{
    va_list values;
    va_start(values, message);
    refuse_as(simulator, is_program(&simulator->reporter) ? SEVERITY_WARNING : SEVERITY_ERROR,
              error, hint, message, values);
    va_end(values);
    return error;
}

void warn_once(struct simulator *simulator, struct finding_record *finding)
{
    finding->severity = SEVERITY_WARNING;
    refuse_with(simulator, simulator->last_error, finding);
}

cudaError_t refuse_null(struct simulator *simulator, const char *call)
{
    return refuse(simulator, cudaErrorInvalidValue, "", "%s is given a null pointer", call);
}

cudaError_t refuse_unsupported(struct simulator *simulator, const char *what)
{
    struct finding_record finding = finding_at_caller(simulator, FINDING_UNSUPPORTED);
    finding.ends_case = true;
    SET_TEXT(finding.message, "the simulator does not implement %s", what);
    SET_TEXT(finding.hint, "%s", unsupported_hint(&simulator->reporter));
    return refuse_with(simulator, cudaErrorNotSupported, &finding);
}
