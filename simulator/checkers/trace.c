// `grade --trace`: after each launch or copy, the buffers that it changed and their first values.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/checkers/checkers.h"

enum { SHOWN_ELEMENTS = 16, MAX_TRACED_OPERATIONS = 2000, MAX_TRACED_BUFFERS = 12 };

// What the stores to a buffer say about its elements.
struct element_kind {
    uint8_t bytes, count; // a uchar4 is 4 of 1
    bool is_float;
};

struct traced_buffer {
    const struct region *region;
    struct element_kind kind;
    uint64_t hash; // of its contents, when they were last shown
    bool is_written;
};

struct trace_checker {
    struct reporter *reporter;
    ARRAY(struct traced_buffer) buffers;
    struct words heading;
    uint32_t operations;
};

static struct traced_buffer *buffer_of(struct trace_checker *checker, const struct region *region)
{
    for (uint32_t i = checker->buffers.count; i-- > 0;)
        if (checker->buffers.items[i].region == region)
            return &checker->buffers.items[i];
    uint8_t bytes = (uint8_t)smaller(element_size(region->label, NULL), 8);
    ARRAY_PUSH(checker->buffers,
               (struct traced_buffer){
                   region, {bytes, 1, false}, .hash = hash_bytes(0, region->bytes, region->size)});
    return &checker->buffers.items[checker->buffers.count - 1];
}

static void on_access(void *state, const void *event)
{
    const struct access *access = event;
    const struct memory_operation *memory = &access->site.instruction->memory;
    const struct label *label = access->region->label;
    if (label->kind > REGION_VARIABLE ||
        !(label->is_argument || label->allocated_at || label->symbol))
        return;
    struct traced_buffer *buffer = buffer_of(state, access->region);
    buffer->is_written |= access->kind != ACCESS_READ;
    if (!buffer->kind.is_float)
        buffer->kind = (struct element_kind){memory->element_bytes,
                                             memory->element_bytes == 1 ? memory->element_count : 1,
                                             memory->is_float};
}

static void on_transfer(void *state, const void *event)
{
    const struct transfer *transfer = event;
    if (!transfer->to)
        return;
    struct element_kind kind =
        buffer_of(state, transfer->from ? transfer->from : transfer->to)->kind;
    struct traced_buffer *buffer = buffer_of(state, transfer->to);
    buffer->kind = kind;
    buffer->is_written = true;
}

static void print_number(FILE *out, const struct traced_buffer *buffer, uint64_t offset)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } number = {0};
    unsigned bytes = buffer->kind.bytes;
    memcpy(&number, buffer->region->bytes + offset, bytes);
    if (region_undefined_bits(buffer->region, offset, bytes))
        fputc('?', out);
    else if (buffer->kind.is_float && bytes >= 4)
        fprintf(out, "%g", bytes == 4 ? (double)number.single : number.wide);
    else if (bytes == 4 && number.bits >= UINT32_MAX - 1000) // more likely -1 than 4294967295
        fprintf(out, "%d", (int32_t)number.bits);
    else
        fprintf(out, "%llu", (unsigned long long)number.bits);
}

static void print_values(FILE *out, const struct traced_buffer *buffer)
{
    uint64_t size = (uint64_t)buffer->kind.bytes * buffer->kind.count,
             count = buffer->region->size / size;
    for (uint64_t i = 0; i < smaller(count, SHOWN_ELEMENTS); i++) {
        for (uint64_t part = 0; part < buffer->kind.count; part++) {
            fputc(part ? ',' : ' ', out);
            print_number(out, buffer, i * size + part * buffer->kind.bytes);
        }
    }
    if (count > SHOWN_ELEMENTS)
        fprintf(out, " ... (%llu in all)", (unsigned long long)count);
}

// Each line travels as a finding does, so that cs344 can fill in lines and names.
static void send_line(struct finding_record *line)
{
    channel_send(RECORD_TRACE, line, sizeof *line);
}

static void on_operation_begin(void *state, const void *event)
{
    struct trace_checker *checker = state;
    checker->heading = words("%s", ((const struct stream_operation *)event)->name);
}

static struct words size_words(const uint32_t size[3])
{
    if (size[2] > 1)
        return words("(%u, %u, %u)", size[0], size[1], size[2]);
    return size[1] > 1 ? words("(%u, %u)", size[0], size[1]) : words("%u", size[0]);
}

static void on_launch_begin(void *state, const void *event)
{
    struct trace_checker *checker = state;
    const struct launch *launch = event;
    if (!launch->is_child)
        checker->heading = words("%.120s<<<%s, %s>>>", launch->name, size_words(launch->grid).text,
                                 size_words(launch->block).text);
}

static bool show_if_changed(struct traced_buffer *buffer)
{
    const struct region *region = buffer->region;
    uint64_t hash = hash_bytes(0, region->bytes, region->size);
    if (hash == buffer->hash)
        return false;
    buffer->hash = hash;
    struct finding_record line = {0};
    struct words name = buffer_words(&line, region->label);
    FILE *out = fmemopen(line.message, sizeof line.message - 1, "w");
    if (!out)
        return false;
    fprintf(out, "  %s =", name.text);
    print_values(out, buffer);
    fclose(out);
    send_line(&line);
    return true;
}

static void on_operation_end(void *state, const void *event)
{
    struct trace_checker *checker = state;
    struct finding_record line = {0};
    if (++checker->operations == MAX_TRACED_OPERATIONS + 1) {
        SET_TEXT(line.message, "(the trace stops after %d steps)", MAX_TRACED_OPERATIONS);
        send_line(&line);
    }
    if (checker->operations > MAX_TRACED_OPERATIONS)
        return;
    finding_add_place(&line, ((const struct stream_operation *)event)->place, "%s", "");
    SET_TEXT(line.message, "%s at {line:0}", checker->heading.text);
    send_line(&line);

    uint32_t kept = 0, shown = 0;
    for (uint32_t i = 0; i < checker->buffers.count; i++) {
        struct traced_buffer buffer = checker->buffers.items[i];
        if (buffer.region->freed)
            continue;
        if (buffer.is_written && shown < MAX_TRACED_BUFFERS)
            shown += show_if_changed(&buffer);
        buffer.is_written = false;
        checker->buffers.items[kept++] = buffer;
    }
    checker->buffers.count = kept;
}

void trace_checker_start(struct reporter *reporter)
{
    struct trace_checker *checker = allocate(1, sizeof *checker);
    checker->reporter = reporter;
    events_listen(reporter->events, EVENT_OPERATION_BEGIN, on_operation_begin, checker);
    events_listen(reporter->events, EVENT_LAUNCH_BEGIN, on_launch_begin, checker);
    events_listen(reporter->events, EVENT_ACCESS, on_access, checker);
    events_listen(reporter->events, EVENT_TRANSFER, on_transfer, checker);
    events_listen(reporter->events, EVENT_OPERATION_END, on_operation_end, checker);
}
