// The undefined values that reach an output or the host.
#include <inttypes.h>
#include <stdlib.h>

#include "grader/protocol/host_memory.h"
#include "simulator/checkers/undefined.h"

enum {
    LIBRARY_RESULT_BYTES = 32,
    // What is taken for the padding of structures.
    MAX_PADDING_BYTES = 15,
    MAX_STRUCTURE_BYTES = 96,
};

// The comparison takes poison for what was never written. So where poison has been stored, or is
// about to be, other garbage takes its place.
static void disguise_poison(const struct region *region, uint64_t offset, uint64_t bytes)
{
    uint64_t end = offset + bytes;
    for (uint64_t at = offset; (at = region_first_undefined(region, at, end - at)) < end; at++)
        if (region->bytes[at] == POISON_BYTE && !region->defined[at] &&
            (region_origin(region, at).label || !region->label->is_argument))
            region->bytes[at]++;
}

// Bytes that were never written at all are not a read, and the comparison names them.
static void on_collection(void *state, const void *event)
{
    const struct region *output = event;
    if (output->origins)
        disguise_poison(output, 0, output->size);
    for (uint64_t at = 0; output->origins && at < output->size; at++) {
        at = region_first_undefined(output, at, output->size - at);
        struct origin origin = at < output->size ? region_origin(output, at) : (struct origin){0};
        if (!origin.label || !is_new_origin(state, origin, SEVERITY_ERROR))
            continue;
        struct finding_record unused = {0};
        struct words element =
            element_words(&unused, output->label, (int64_t)(at / output->label->element_bytes));
        ((struct undefined_checker *)state)->garbage_address = output->address + at;
        report_undefined(state, origin, words("ends up in %s", element.text).text, NULL, NULL,
                         SEVERITY_ERROR);
    }
}

static bool library_ran_last(const struct undefined_checker *checker)
{
    if (!checker->latest_kernel)
        return false;
    char *name = symbol_demangle(checker->latest_kernel->syntax->name);
    bool is_library = is_library_kernel(name);
    free(name);
    return is_library;
}

static bool is_undefined(const struct region *region, uint64_t offset)
{
    return region_undefined_bits(region, offset, 1);
}

// A few bytes after a field, in one small structure or again in the structure before or after.
static bool looks_like_padding(const struct transfer *transfer, uint64_t at)
{
    const struct region *from = transfer->from;
    uint64_t first = transfer->from_offset, last = first + transfer->bytes, start = at, end = at;
    while (start > first && at - start <= MAX_PADDING_BYTES && is_undefined(from, start - 1))
        start--;
    while (end < last && end - at <= MAX_PADDING_BYTES && is_undefined(from, end))
        end++;
    if (start == first || end - start > MAX_PADDING_BYTES)
        return false;
    uint64_t before = smaller(start - first, MAX_STRUCTURE_BYTES),
             after = smaller(last - end, MAX_STRUCTURE_BYTES);
    return transfer->bytes <= MAX_STRUCTURE_BYTES ||
           region_first_undefined(from, start - before, before) < start ||
           region_first_undefined(from, end, after) < end + after;
}

// Kernels copy what was never written as well: padding, the unused part of a local structure
// or string, and an unused tail, which stays the tail. To put garbage anywhere else is to make a
// result of it.
static bool is_result(const struct transfer *transfer, uint64_t at)
{
    struct origin origin = region_origin(transfer->from, at);
    if (!origin.label || origin.is_computed)
        return origin.label;
    if (origin.label->kind == REGION_LOCAL || (origin.is_copied && !origin.line))
        return false;
    if (origin.label->kind < REGION_SHARED)
        for (uint64_t element_bytes = 1; element_bytes <= sizeof(uint64_t); element_bytes *= 2)
            if (at / element_bytes == origin.index)
                return false;
    return !looks_like_padding(transfer, at);
}

static bool was_stored(const struct transfer *transfer, uint64_t at)
{
    return region_origin(transfer->from, at).label;
}

// Where the first undefined byte of a copy that passes `test` came from; otherwise no label.
static struct origin find_origin(const struct transfer *transfer, uint64_t first,
                                 bool (*test)(const struct transfer *transfer, uint64_t at))
{
    const struct region *from = transfer->from;
    uint64_t end = transfer->from_offset + transfer->bytes;
    for (uint64_t at = first; from->origins && at < end; at++) {
        if (!from->origins[at / ORIGIN_BYTES].label)
            at |= ORIGIN_BYTES - 1;
        else if (from->defined[at] != 0xFF && test(transfer, at))
            return region_origin(from, at);
    }
    return (struct origin){0};
}

static void report_unwritten(const struct reporter *reporter, const struct transfer *transfer,
                             uint64_t first, enum severity severity)
{
    struct finding_record finding = new_finding(FINDING_UNINITIALIZED_READ);
    finding.severity = severity;
    finding_add_place(&finding, transfer->place, "it is copied here");
    SET_TEXT(finding.message,
             "%s is copied to the host with bytes that %s, the first at byte %" PRIu64,
             buffer_words(&finding, transfer->from->label).text,
             was_stored(transfer, first) ? "hold garbage" : "were never given a value", first);
    if (finding.place_count > 1)
        SET_TEXT(finding.places[1].note, "it is allocated here");
    SET_TEXT(finding.hint, "%s",
             looks_like_padding(transfer, first)
                 ? "they may be the padding between the fields of a structure, which does no harm. "
                   "To be sure, cudaMemset the buffer first."
                 : "that does no harm if the host never looks at them. If it does, see that the "
                   "kernel covers every element, and that each size is in bytes.");
    if (is_program(reporter) && copy_shows_ignored_pitch(reporter, transfer))
        finding.severity = SEVERITY_ERROR;
    // To copy a pitched buffer whole is to know of its padding.
    if (transfer->bytes < transfer->from->size)
        name_cause_of_garbage(reporter, &finding, transfer->from->label);
    send_finding(&finding);
}

// In managed memory, garbage can wait until the host is seen to read it.
static bool goes_to_host(const struct region *to)
{
    return !to || (region_is_host_visible(to) &&
                   !(to->label->kind == REGION_MANAGED && to->is_compared && host_sanitizer()));
}

static void on_transfer(void *state, const void *event)
{
    struct undefined_checker *checker = state;
    const struct transfer *transfer = event;
    const struct region *from = transfer->from;
    if (!from || !goes_to_host(transfer->to))
        return;
    uint64_t first = region_first_undefined(from, transfer->from_offset, transfer->bytes);
    // Thrust fetches some results, such as a maximum with its index, in a structure with padding.
    if (first == transfer->from_offset + transfer->bytes ||
        (transfer->bytes <= LIBRARY_RESULT_BYTES && first > transfer->from_offset &&
         library_ran_last(checker)))
        return;

    // A case's output shows whether the garbage mattered. A program has no such judge, unless it
    // goes on to fail.
    enum severity severity = SEVERITY_ERROR_IF_WRONG;
    struct origin origin = {0};
    bool is_padding = false;
    if (is_program(checker->reporter)) {
        origin = find_origin(transfer, first, is_result);
        is_padding = !origin.label && looks_like_padding(transfer, first);
        severity = origin.label ? SEVERITY_ERROR : is_padding ? SEVERITY_WARNING : severity;
    }
    // Garbage that a kernel has handled says more than a part that was merely left unwritten.
    if (!origin.label)
        origin = find_origin(transfer, first, was_stored);
    bool is_unwritten = is_padding || (!origin.label && is_program(checker->reporter));
    if (!origin.label)
        origin = (struct origin){from->label, .index = first / element_size(from->label, NULL)};
    // A larger copy often has padding that nobody looks at.
    checker->reporter->host_has_garbage |= transfer->bytes <= sizeof(uint64_t);
    if (!is_program(checker->reporter) && !region_is_host_visible(from))
        disguise_poison(from, transfer->from_offset, transfer->bytes);
    if (!is_new_origin(checker, origin, severity))
        return;
    checker->garbage_address = is_unwritten ? 0 : from->address + first;
    if (is_unwritten)
        report_unwritten(checker->reporter, transfer, first, severity);
    else
        report_undefined(checker, origin,
                         severity == SEVERITY_ERROR
                             ? "goes into a result that is copied to the host"
                             : "is copied to the host",
                         transfer->place, "it is copied here", severity);
}

bool report_host_read(struct undefined_checker *checker, struct region *region,
                      const struct host_use *read)
{
    const struct transfer whole = {.from = region, .bytes = region->size};
    uint64_t at = read->address - region->address;
    bool is_number = read->bytes <= sizeof(uint64_t) && at % read->bytes == 0 &&
                     count_undefined(region->defined + at, read->bytes) == read->bytes;
    struct origin origin = region_origin(region, at);
    if (!is_number && !origin.is_computed && looks_like_padding(&whole, at))
        return false;
    bool is_certain = is_program(checker->reporter) && is_result(&whole, at);
    enum severity severity = is_certain ? SEVERITY_ERROR : SEVERITY_ERROR_IF_WRONG;
    const char *consequence = !origin.label ? "is used by the host"
                              : is_certain  ? "goes into a result that the host reads"
                                            : "ends up in memory that the host reads";
    if (!origin.label)
        origin = (struct origin){region->label, .index = at / (is_number ? read->bytes : 4)};
    checker->reporter->host_has_garbage |= is_number;
    if (!is_new_origin(checker, origin, severity))
        return true;
    checker->garbage_address = region->address + at;
    report_undefined(checker, origin, consequence, read->place, "the CPU reads it here", severity);
    return true;
}

void undefined_results_start(struct undefined_checker *checker)
{
    events_listen(checker->reporter->events, EVENT_COLLECTION, on_collection, checker);
    events_listen(checker->reporter->events, EVENT_TRANSFER, on_transfer, checker);
}
