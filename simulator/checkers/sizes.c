// A count of elements where a call takes bytes, and a pitch that is ignored. Neither is wrong by
// itself, so this keeps what the calls were given, and names the cause in the finding that results.
#include <inttypes.h>

#include "simulator/checkers/checkers.h"

// Of the latest buffer that has a label.
struct sizes {
    uint64_t address;
    uint64_t width, pitch; // 0 unless its rows have padding
    // The latest copy or memset to its start, and how much that gave to the buffer or to each row.
    const char *call; // NULL if there is none, or other calls have filled other parts since
    const struct place *place;
    uint64_t filled, size;
};

static struct sizes *find_sizes(const struct reporter *reporter, const struct label *label)
{
    return table_get(&reporter->sizes, (uintptr_t)label, NULL, 0);
}

static struct sizes *sizes_of(struct reporter *reporter, const struct region *region)
{
    struct sizes *sizes = find_sizes(reporter, region->label);
    if (!sizes)
        table_set(&reporter->sizes, (uintptr_t)region->label, NULL, 0,
                  sizes = allocate(1, sizeof *sizes));
    if (sizes->address != region->address)
        *sizes = (struct sizes){region->address, .size = region->size};
    return sizes;
}

static void on_pitched_rows(void *reporter, const void *event)
{
    const struct pitched_rows *rows = event;
    struct sizes *sizes = sizes_of(reporter, rows->region);
    sizes->width = rows->width;
    sizes->pitch = rows->pitch;
}

static void on_transfer(void *reporter, const void *event)
{
    const struct transfer *transfer = event;
    if (!transfer->to || transfer->to->label->is_array)
        return;
    struct sizes *sizes = sizes_of(reporter, transfer->to);
    if (transfer->to_offset == 0) {
        sizes->call = transfer->call;
        sizes->place = transfer->place;
        sizes->filled = transfer->bytes;
    } else if (!sizes->pitch || transfer->place != sizes->place) {
        sizes->call = NULL;
    }
}

// Half of a buffer is too often just that. `element_bytes` is 0 if it is not known.
static bool is_count_of(uint64_t count, uint64_t bytes, uint32_t element_bytes)
{
    if (!count || bytes % count || bytes == count)
        return false;
    uint64_t ratio = bytes / count;
    return element_bytes ? ratio == element_bytes : ratio % 4 == 0 && ratio <= 16;
}

static void name_count(struct finding_record *finding, const struct sizes *sizes, uint64_t whole)
{
    const char *of_what = sizes->pitch ? "of each row's" : "of its";
    if (finding->place_count < MAX_PLACES)
        finding_add_place(finding, sizes->place,
                          "this covers only %" PRIu64 " %s %" PRIu64 " bytes", sizes->filled,
                          of_what, whole);
    SET_TEXT(finding->hint,
             "%s takes a %s in bytes. If %" PRIu64
             " is a count of elements, multiply it by sizeof(type).",
             sizes->call, sizes->pitch ? "width" : "size", sizes->filled);
}

static bool is_defined(const struct region *region, uint64_t offset, uint64_t bytes)
{
    return region_first_undefined(region, offset, bytes) == offset + bytes;
}

// Either the rows are full, so the garbage is their padding; or values have gone into the padding.
static bool shows_ignored_pitch(const struct region *region, const struct sizes *sizes)
{
    if (sizes->width == sizes->pitch || region->size == sizes->pitch)
        return false;
    uint64_t row = 0;
    while (row < region->size && is_defined(region, row, sizes->width))
        row += sizes->pitch;
    return row >= region->size || is_defined(region, sizes->width, 1);
}

void name_cause_of_garbage(const struct reporter *reporter, struct finding_record *finding,
                           const struct label *label)
{
    const struct sizes *sizes = find_sizes(reporter, label);
    if (!sizes)
        return;
    uint64_t whole = sizes->pitch ? sizes->width : sizes->size;
    const struct region *region = address_space_find(reporter->program->memory, sizes->address);
    if (sizes->call && is_count_of(sizes->filled, whole, label->element_bytes))
        name_count(finding, sizes, whole);
    else if (sizes->pitch && region && !region->freed && shows_ignored_pitch(region, sizes))
        SET_TEXT(
            finding->hint,
            "its rows hold %" PRIu64 " bytes, but lie a pitch of %" PRIu64
            " bytes apart, with padding between them. Row y starts at (char *)pointer + y * "
            "pitch, x must stay below the width, and a copy needs cudaMemcpy2D and that pitch.",
            sizes->width, sizes->pitch);
}

// The copy, or else what filled the buffer, has taken all the rows to lie end to end.
bool copy_shows_ignored_pitch(const struct reporter *reporter, const struct transfer *transfer)
{
    const struct region *from = transfer->from;
    const struct sizes *sizes = find_sizes(reporter, from->label);
    if (!sizes || !sizes->pitch || sizes->address != from->address ||
        !shows_ignored_pitch(from, sizes))
        return false;
    uint64_t end_to_end = from->size / sizes->pitch * sizes->width;
    return end_to_end % sizes->pitch && (transfer->bytes == end_to_end ||
                                         region_first_undefined(from, 0, from->size) == end_to_end);
}

static bool has_argument(const struct program *program, const struct function *kernel,
                         uint64_t value)
{
    for (uint32_t i = 0; i < kernel->syntax->parameter_count; i++) {
        struct frame_slice parameter = kernel->parameters[i];
        uint64_t given = 0;
        if (parameter.bytes == sizeof(uint32_t) || parameter.bytes == sizeof(uint64_t))
            memcpy(&given, program->parameters->bytes + parameter.offset, parameter.bytes);
        if (given == value)
            return true;
    }
    return false;
}

void name_cause_of_overrun(const struct reporter *reporter, struct finding_record *finding,
                           const struct fault *fault)
{
    const struct launch *launch = fault->site.warp->block->launch;
    const struct sizes *sizes = find_sizes(reporter, fault->label);
    uint32_t unit = element_size(fault->label, fault->site.instruction);
    if (!fault->label->allocated_at || unit == 1 || fault->offset < 0 ||
        (uint64_t)fault->offset >= fault->size * unit)
        return;
    if (sizes && sizes->pitch) {
        if (has_argument(reporter->program, launch->kernel, sizes->pitch))
            SET_TEXT(finding->hint,
                     "the pitch of %" PRIu64 " counts bytes, and not elements: row y starts at "
                     "(char *)pointer + y * pitch. Check x and y against the size too.",
                     sizes->pitch);
    } else if (has_argument(reporter->program, launch->kernel, fault->size) &&
               !has_argument(reporter->program, launch->kernel, fault->size / unit)) {
        SET_TEXT(finding->hint,
                 "it has %" PRIu64 " bytes, and the kernel is given %" PRIu64
                 " too, but an element has %u bytes. An allocation takes bytes, count * "
                 "sizeof(type), while an index and its limit count elements.",
                 fault->size, fault->size, unit);
    }
}

void name_cause_of_misfit(struct finding_record *finding, const struct region *region,
                          uint64_t bytes)
{
    if (region->label->allocated_at && is_count_of(region->size, bytes, 0))
        SET_TEXT(finding->hint,
                 "an allocation takes bytes too. If its %" PRIu64
                 " is a count of elements, multiply it by sizeof(type). Nothing was copied.",
                 region->size);
}

// An output that is only left unwritten gives a mismatch, which cannot know of the call.
static void on_collection(void *reporter, const void *event)
{
    const struct region *output = event;
    const struct sizes *sizes = find_sizes(reporter, output->label);
    if (!sizes || !sizes->call || output->origins ||
        !is_count_of(sizes->filled, output->size, output->label->element_bytes) ||
        region_first_undefined(output, 0, output->size) != sizes->filled)
        return;
    struct finding_record finding = new_finding(FINDING_UNINITIALIZED_READ);
    finding.severity = SEVERITY_WARNING;
    name_count(&finding, sizes, output->size);
    SET_TEXT(finding.message, "%s fills only the start of %s, and nothing writes the rest",
             sizes->call, buffer_words(&finding, output->label).text);
    send_finding(&finding);
}

struct fetch_checker {
    struct reporter *reporter;
    const struct function *kernel; // the latest, whose arguments are still in place
};

static void on_launch_begin(void *checker, const void *event)
{
    ((struct fetch_checker *)checker)->kernel = ((const struct launch *)event)->kernel;
}

// Nothing on the device goes wrong after a copy that fetches too little, so it is told by itself.
// Pipelines fetch a buffer in parts, but with asynchronous copies.
static void on_fetch(void *state, const void *event)
{
    const uint64_t fewest_bytes = 16; // a single result is often all that is wanted
    const struct fetch_checker *checker = state;
    const struct transfer *transfer = event;
    const struct region *from = transfer->from;
    const struct program *program = checker->reporter->program;
    if (!from || !checker->kernel || transfer->from_offset || transfer->bytes <= fewest_bytes ||
        (transfer->to && !region_is_host_visible(transfer->to)) ||
        strcmp(transfer->call, "cudaMemcpy") != 0 ||
        !is_count_of(transfer->bytes, from->size, from->label->element_bytes) ||
        !has_argument(program, checker->kernel, transfer->bytes) ||
        has_argument(program, checker->kernel, transfer->bytes * transfer->bytes / from->size) ||
        !is_defined(from, 0, from->size) ||
        !is_new_cause(checker->reporter, FINDING_UNINITIALIZED_READ, (uintptr_t)transfer->place, 0))
        return;
    struct finding_record finding = new_finding(FINDING_UNINITIALIZED_READ);
    finding.severity = SEVERITY_ERROR_IF_WRONG;
    name_count(&finding,
               &(struct sizes){
                   .call = transfer->call, .place = transfer->place, .filled = transfer->bytes},
               from->size);
    SET_TEXT(finding.message,
             "cudaMemcpy fetches only the start of %s: its size is the count that %s was given",
             buffer_words(&finding, from->label).text, checker->kernel->name);
    send_finding(&finding);
}

void size_checker_start(struct reporter *reporter)
{
    struct fetch_checker *fetches = allocate(1, sizeof *fetches);
    fetches->reporter = reporter;
    events_listen(reporter->events, EVENT_LAUNCH_BEGIN, on_launch_begin, fetches);
    events_listen(reporter->events, EVENT_TRANSFER, on_fetch, fetches);
    events_listen(reporter->events, EVENT_PITCHED_ROWS, on_pitched_rows, reporter);
    events_listen(reporter->events, EVENT_TRANSFER, on_transfer, reporter);
    events_listen(reporter->events, EVENT_COLLECTION, on_collection, reporter);
}
