// One call of the entry point: set out its arguments, call, and hand the outputs to cs344.
#include <stdio.h>

#include "grader/protocol/channel.h"
#include "grader/worker/adapter.h"
#include "grader/worker/worker.h"

const void *worker_contents(const struct job_argument *argument)
{
    bool has_contents = argument->role == ROLE_INPUT || argument->role == ROLE_MUTABLE_INPUT ||
                        argument->role == ROLE_PRESET_OUTPUT;
    return has_contents ? (const char *)cs344_worker.job + argument->contents_offset : NULL;
}

void *worker_result(const struct job_argument *argument)
{
    bool is_output = argument->role == ROLE_OUTPUT || argument->role == ROLE_PRESET_OUTPUT;
    return is_output ? cs344_worker.results + argument->result_offset : NULL;
}

void *worker_results(void)
{
    return cs344_worker.results;
}

void adapter_next_entry_point(void)
{
    if (backend_next_lap)
        backend_next_lap();
}

void worker_enter(const struct job_call *call, const union adapter_value *values)
{
    unsigned repeats = call->launch.repeats ? call->launch.repeats : 1;
    for (unsigned repeat = 0; repeat < repeats; repeat++) {
        union adapter_value shares[MAX_ARGUMENTS + 1];
        for (unsigned i = 0; i < call->argument_count; i++) {
            shares[i] = values[i];
            if (call->arguments[i].role != ROLE_SCALAR)
                shares[i].pointer =
                    (char *)values[i].pointer + repeat * (call->arguments[i].bytes / repeats);
        }
        shares[call->argument_count].pointer = (void *)&call->launch;
        adapter_call(shares);
    }
}

static void *place_buffer(struct worker *worker, const struct job_argument *argument,
                          unsigned index)
{
    const void *contents = worker_contents(argument);
    if (argument->on_host) {
        void *pointer = host_buffer_place(&worker->host_buffers[index], argument, contents);
        if (argument->role == ROLE_INPUT || argument->role == ROLE_MUTABLE_INPUT)
            backend_note_host_input(argument, pointer);
        if (argument->is_pinned && argument->bytes)
            backend_pin(argument, index, pointer);
        return pointer;
    }
    void *pointer = backend_place(argument, index, contents);
    if (!pointer) {
        channel_send(RECORD_NO_MEMORY, NULL, 0);
        worker_stop();
    }
    return pointer;
}

void worker_run_call(struct worker *worker, const struct job_call *call)
{
    union adapter_value values[MAX_ARGUMENTS] = {0};
    worker->is_moving_buffers = true;
    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct job_argument *argument = &call->arguments[i];
        if (argument->role == ROLE_SCALAR)
            values[i].scalar = argument->scalar;
        else
            values[i].pointer = place_buffer(worker, argument, i);
    }

    worker->is_moving_buffers = false;
    worker_enter(call, values);
    worker->is_moving_buffers = true;
    backend_end_call();
    fflush(stdout);

    for (unsigned i = 0; i < call->argument_count; i++) {
        const struct job_argument *argument = &call->arguments[i];
        if (argument->role == ROLE_SCALAR)
            continue;
        if (argument->is_pinned && argument->bytes)
            backend_unpin(values[i].pointer);
        if (argument->on_host)
            host_buffer_collect(&worker->host_buffers[i], i, worker_result(argument));
        else
            backend_collect(argument, values[i].pointer, worker_contents(argument),
                            worker_result(argument));
    }
    channel_send(RECORD_CALL_DONE, NULL, 0);
    worker->is_moving_buffers = false;
}
