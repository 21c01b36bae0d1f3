// The least that a back end can be. It announces its last word, so that a test can see when it
// came.
#include <stdio.h>

#include "grader/protocol/backend.h"
#include "grader/protocol/channel.h"

void backend_start(const struct job *job)
{
    (void)job;
}

void *backend_place(const struct job_argument *argument, unsigned index, const void *contents)
{
    (void)argument, (void)index, (void)contents;
    return NULL;
}

void backend_pin(const struct job_argument *argument, unsigned index, void *pointer)
{
    (void)argument;
    (void)index;
    (void)pointer;
}

void backend_unpin(void *pointer)
{
    (void)pointer;
}

void backend_note_host_input(const struct job_argument *argument, const void *pointer)
{
    (void)argument, (void)pointer;
}

void backend_end_call(void)
{
}

void backend_collect(const struct job_argument *argument, void *pointer, const void *contents,
                     void *result)
{
    (void)argument, (void)pointer, (void)contents, (void)result;
}

void backend_finish(bool completed)
{
    printf(completed ? "[completed]" : "[stopped]");
}

enum fault_verdict backend_explain_fault(const void *address, const struct place *where)
{
    (void)address, (void)where;
    return FAULT_UNKNOWN;
}

bool backend_explain_timeout(void)
{
    return false;
}

bool backend_is_simulating(void)
{
    return false;
}

// What a real back end does when a runtime call fails.
void fail_a_runtime_call(void)
{
    struct finding_record finding = {.kind = FINDING_API_ERROR, .message = "cudaMalloc failed"};
    channel_send(RECORD_FINDING, &finding, sizeof finding);
}
