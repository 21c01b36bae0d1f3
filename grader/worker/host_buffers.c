// The arguments that live in host memory. Each ends at an unreadable guard zone, and an input is
// write-protected, so the processor itself finds the line of an access that should not happen.
// The access is then allowed, and the case goes on to be judged by its output. AddressSanitizer
// watches the few bytes between the buffer and its guard zones.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grader/protocol/channel.h"
#include "grader/protocol/host_memory.h"
#include "grader/worker/worker.h"

enum {
    GUARD_BYTES = 1 << 20,
    POISONED_BYTES = 8192, // on each side, which reaches into the guard zone
    ALIGNMENT = 16,        // what malloc gives
};

static size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static int protect_contents(const struct host_buffer *buffer, int protection)
{
    return mprotect(buffer->mapping + GUARD_BYTES, buffer->mapping_bytes - 2 * GUARD_BYTES,
                    protection);
}

static bool is_inside_guards(const struct host_buffer *buffer, const char *address)
{
    return buffer->argument && address >= buffer->mapping + GUARD_BYTES &&
           address < buffer->mapping + buffer->mapping_bytes - GUARD_BYTES;
}

void *host_buffer_place(struct host_buffer *buffer, const struct job_argument *argument,
                        const void *contents)
{
    size_t used_bytes = round_up(argument->misalignment + argument->bytes, ALIGNMENT);
    size_t page_bytes = round_up(used_bytes, (size_t)sysconf(_SC_PAGESIZE));
    *buffer = (struct host_buffer){.argument = argument, .contents = contents};
    buffer->mapping_bytes = page_bytes + 2 * GUARD_BYTES;
    buffer->mapping =
        mmap(NULL, buffer->mapping_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer->mapping == MAP_FAILED || protect_contents(buffer, PROT_READ | PROT_WRITE) != 0)
        worker_give_up("get host memory for the case");

    buffer->data = buffer->mapping + GUARD_BYTES + page_bytes - used_bytes + argument->misalignment;
    if (contents)
        memcpy(buffer->data, contents, argument->bytes);
    else
        memset(buffer->data, POISON_BYTE, argument->bytes);
    if (argument->role == ROLE_INPUT)
        protect_contents(buffer, PROT_READ);
    if (host_sanitizer())
        host_sanitizer()->set_margins((uintptr_t)buffer->data, argument->bytes, POISONED_BYTES,
                                      true);
    return buffer->data;
}

const struct job_argument *worker_host_argument(uintptr_t address, uint32_t *index,
                                                uintptr_t *start)
{
    for (uint32_t i = 0; i < MAX_ARGUMENTS; i++) {
        const struct host_buffer *buffer = &cs344_worker.host_buffers[i];
        if (buffer->argument && address - (uintptr_t)buffer->mapping < buffer->mapping_bytes) {
            *index = i;
            *start = (uintptr_t)buffer->data;
            return buffer->argument;
        }
    }
    return NULL;
}

void worker_allow_writes(const void *pointer)
{
    for (unsigned i = 0; i < MAX_ARGUMENTS; i++)
        if (is_inside_guards(&cs344_worker.host_buffers[i], pointer))
            protect_contents(&cs344_worker.host_buffers[i], PROT_READ | PROT_WRITE);
}

static void report_outside(const struct host_buffer *buffer, unsigned index, const char *address,
                           const struct place *where)
{
    const struct job_argument *argument = buffer->argument;
    struct finding_record finding = {.kind = FINDING_OUT_OF_BOUNDS, .cause_places = 1};
    SET_TEXT(finding.message, "host code goes %s of `{argument:%u}`, which has %zu elements",
             address < buffer->data ? "before the start" : "past the end", index,
             (size_t)(argument->bytes / argument->element_bytes));
    SET_TEXT(finding.hint, "check the index, or the number of bytes that you copy.");
    finding_add_place(&finding, where, "it reaches byte %td of %zu here", address - buffer->data,
                      (size_t)argument->bytes);
    channel_send(RECORD_FINDING, &finding, sizeof finding);
}

bool host_buffer_explain_fault(struct host_buffer *buffer, unsigned index, const char *address,
                               const struct place *where)
{
    if (is_inside_guards(buffer, address)) {
        // Coming here twice means that the protection was not the trouble.
        if (buffer->argument->role != ROLE_INPUT || buffer->was_written)
            return false;
        buffer->was_written = true;
        buffer->first_write = *where;
        return protect_contents(buffer, PROT_READ | PROT_WRITE) == 0;
    }
    if (!buffer->argument || buffer->was_overrun || address < buffer->mapping ||
        address >= buffer->mapping + buffer->mapping_bytes)
        return false;
    buffer->was_overrun = true;
    report_outside(buffer, index, address, where);
    char *upper_guard = buffer->mapping + buffer->mapping_bytes - GUARD_BYTES;
    return mprotect(buffer->mapping, GUARD_BYTES, PROT_READ | PROT_WRITE) == 0 &&
           mprotect(upper_guard, GUARD_BYTES, PROT_READ | PROT_WRITE) == 0;
}

static void report_modified(const struct host_buffer *buffer, unsigned index)
{
    size_t first = 0;
    while (buffer->data[first] == buffer->contents[first])
        first++;
    struct finding_record finding = {.kind = FINDING_INPUT_MODIFIED};
    SET_TEXT(finding.message, "the read-only input `{argument:%u}` was changed, first at index %zu",
             index, first / buffer->argument->element_bytes);
    SET_TEXT(finding.hint, "the caller still needs its input: work on a copy of your own.");
    if (buffer->was_written) {
        finding_add_place(&finding, &buffer->first_write, "it is first written here");
        finding.cause_places = 1;
    }
    channel_send(RECORD_FINDING, &finding, sizeof finding);
}

void host_buffer_collect(struct host_buffer *buffer, unsigned index, void *result)
{
    const struct job_argument *argument = buffer->argument;
    if (argument->role == ROLE_INPUT &&
        memcmp(buffer->data, buffer->contents, argument->bytes) != 0)
        report_modified(buffer, index);
    if (result)
        memcpy(result, buffer->data, argument->bytes);
    // The memory stays mapped: the submission may have left it pinned, and a later buffer at the
    // same address could not be pinned again.
    buffer->argument = NULL;
}
