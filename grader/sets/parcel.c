#include "grader/sets/parcel.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grader/sets/call.h"

// A multiple of the page size on every machine.
enum { GUARD_BYTES = 64 << 10 };

static void **buffer_of(struct argument *argument, int kind)
{
    return kind == CONTENTS   ? &argument->contents
           : kind == EXPECTED ? &argument->expected
                              : (void **)&argument->got;
}

static const char **text_of(struct parcel *parcel, unsigned index)
{
    const char **of_case[] = {&parcel->test_case.name, &parcel->test_case.description,
                              &parcel->test_case.entry_point};
    return index < MAX_ARGUMENTS ? &parcel->call.arguments[index].name
                                 : of_case[index - MAX_ARGUMENTS];
}

static bool is_needed(enum step step, int kind)
{
    return kind == CONTENTS || step == STEP_COMPARE || (kind == EXPECTED && step == STEP_REFERENCE);
}

bool parcel_write(int file, enum step step, const struct call *call, struct random random)
{
    g_autofree struct parcel *header = g_new(struct parcel, 1);
    *header = (struct parcel){step, random, *call->test_case, *call, .bytes = sizeof *header};
    header->test_case.declared = NULL;
    for (unsigned i = 0; i < G_N_ELEMENTS(header->texts); i++)
        g_strlcpy(header->texts[i], *text_of(header, i) ? *text_of(header, i) : "",
                  sizeof *header->texts);
    for (unsigned i = 0; i < call->argument_count; i++) {
        size_t bytes = argument_bytes(&call->arguments[i]);
        for (int kind = 0; kind < BUFFER_KINDS; kind++) {
            if (!*buffer_of(&header->call.arguments[i], kind) || !is_needed(step, kind))
                continue;
            uint64_t end = (header->bytes + bytes + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
            header->offsets[i][kind] = end - bytes;
            header->bytes = end + GUARD_BYTES;
        }
    }

    char *memory = ftruncate(file, (off_t)header->bytes) == 0
                       ? mmap(NULL, header->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED)
        return false;
    memcpy(memory, header, sizeof *header);
    for (unsigned i = 0; i < call->argument_count; i++)
        for (int kind = 0; kind < BUFFER_KINDS; kind++)
            if (header->offsets[i][kind])
                memcpy(memory + header->offsets[i][kind],
                       *buffer_of(&header->call.arguments[i], kind),
                       argument_bytes(&call->arguments[i]));
    munmap(memory, header->bytes);
    return true;
}

struct parcel *parcel_open(int file)
{
    off_t bytes = lseek(file, 0, SEEK_END);
    struct parcel *parcel = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (parcel == MAP_FAILED)
        return NULL;
    parcel->call.test_case = &parcel->test_case;
    for (unsigned i = 0; i < G_N_ELEMENTS(parcel->texts); i++)
        *text_of(parcel, i) = *parcel->texts[i] ? parcel->texts[i] : NULL;
    for (unsigned i = 0; i < parcel->call.argument_count; i++) {
        struct argument *argument = &parcel->call.arguments[i];
        for (int kind = 0; kind < BUFFER_KINDS; kind++) {
            char *start = (char *)parcel + parcel->offsets[i][kind];
            *buffer_of(argument, kind) = parcel->offsets[i][kind] ? start : NULL;
            if (parcel->offsets[i][kind])
                mprotect(start + argument_bytes(argument), GUARD_BYTES, PROT_NONE);
        }
    }
    return parcel;
}

void parcel_close(struct parcel *parcel)
{
    if (parcel)
        munmap(parcel, parcel->bytes);
}
