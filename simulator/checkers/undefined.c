// uninitialized_read: an undefined value that matters. The interpreter follows such values; this
// file reports those that reach a branch, an address, an output or the host, at the line that first
// read them.
#include <inttypes.h>
#include <stdlib.h>

#include "simulator/checkers/checkers.h"

enum {
    LIBRARY_RESULT_BYTES = 32,
    // What is taken for the padding of structures.
    MAX_PADDING_BYTES = 15,
    MAX_STRUCTURE_BYTES = 96,
};

// A kernel has stored a value that it computed from garbage.
struct garbage_store {
    struct origin origin;
    struct place place;
};

struct undefined_checker {
    struct reporter *reporter;
    const struct place *latest_launch; // stands in for the lines of a library's kernel
    const struct function *latest_kernel;
    ARRAY(struct garbage_store) stores; // told at the end, if nothing worse has come of them
    struct table told;                  // causes
};

static const char *hint_for(const struct label *label)
{
    switch (label->kind) {
    case REGION_SHARED:
    case REGION_DYNAMIC_SHARED:
        return "shared memory starts as garbage in every block. Give every element that is read a "
               "value first, also in the last block, and then __syncthreads().";
    case REGION_LOCAL:
    case REGION_REGISTER:
        return "a local variable starts as garbage: give it a value on every path.";
    case REGION_ABSENT_LANE:
        return "keep all 32 lanes running to the shuffle, and give those without data a neutral "
               "value such as 0.";
    case REGION_MANAGED:
        return "cudaMallocManaged does not promise zeros: fill all of it first, on the host or "
               "with cudaMemset, which takes its size in bytes.";
    case REGION_PINNED:
        return "pinned memory starts as garbage, like that from malloc: fill all of it first.";
    default:
        if (label->is_array)
            return "an array starts as garbage, in each of its slices and mipmap levels: fill all "
                   "that a fetch can reach. In cudaMemcpy2DToArray the width counts bytes.";
        return label->is_argument ? "this buffer arrives holding garbage: write each element "
                                    "before you read it or add to it."
                                  : "cudaMalloc does not clear memory: fill all of it first. "
                                    "cudaMemset and cudaMemcpy take sizes in bytes.";
    }
}

// `consequence` completes "and it ...". `use` is where, or NULL.
static void report(struct undefined_checker *checker, struct origin origin, const char *consequence,
                   const struct place *use, const char *note, enum severity severity)
{
    const struct label *label = origin.label;
    bool is_shuffle = label->kind == REGION_ABSENT_LANE;
    struct finding_record finding =
        new_finding(is_shuffle ? FINDING_BARRIER_DIVERGENCE : FINDING_UNINITIALIZED_READ);
    finding.severity = severity;
    finding.needs_review = label->kind >= REGION_SHARED || origin.is_chosen;
    if (origin.is_copied && !origin.line)
        origin.index /= element_size(label, NULL);

    if (origin.line || (!use && !origin.is_copied)) {
        struct place read = place_of_line(checker->reporter, origin.line, checker->latest_launch);
        finding_add_place(&finding, &read, "%s",
                          is_shuffle         ? "the shuffle is here"
                          : origin.is_copied ? "a copy of it is read here"
                                             : "it is read here");
    }
    if (use)
        finding_add_place(&finding, use, "%s", note);

    if (is_shuffle)
        SET_TEXT(finding.message,
                 "a shuffle reads from lane %u, which takes no part in it, and the result %s",
                 origin.index, consequence);
    else if (label->kind == REGION_REGISTER)
        SET_TEXT(finding.message, "a variable that was never given a value %s", consequence);
    else
        SET_TEXT(finding.message, "%s is %s before anything was stored in it, and that value %s",
                 element_words(&finding, label, origin.index).text,
                 origin.is_copied ? "copied" : "read", consequence);
    if (label->allocated_at && !finding.places[finding.place_count - 1].note[0])
        SET_TEXT(finding.places[finding.place_count - 1].note, "it is allocated here");
    finding.cause_places = !finding.buffer[0];
    SET_TEXT(finding.hint, "%s", hint_for(label));
    checker->reporter->has_bad_value |= severity == SEVERITY_ERROR;
    send_finding(&finding);
}

// One buffer that is not cleared, or variable that is not set, is one cause, wherever it is read.
static uint64_t cause_of(struct origin origin)
{
    const struct label *label = origin.label;
    if (label->kind >= REGION_LOCAL)
        return label->kind == REGION_REGISTER ? origin.index : origin.line;
    return label->allocated_at ? (uintptr_t)label->allocated_at : (uintptr_t)label;
}

static bool is_new_origin(struct undefined_checker *checker, struct origin origin,
                          enum severity severity)
{
    table_set(&checker->told, cause_of(origin), NULL, 0, checker);
    return is_new_cause(checker->reporter, FINDING_UNINITIALIZED_READ, cause_of(origin), severity);
}

static void note_store(struct undefined_checker *checker, const struct undefined_use *use)
{
    // A library's kernel may well work on the whole of its last tile.
    if (!use->origin.is_computed || !use->site.line ||
        !is_new_cause(checker->reporter, FINDING_UNINITIALIZED_READ, cause_of(use->origin),
                      (uintptr_t)&checker->stores))
        return;
    struct garbage_store store = {use->origin, place_of_site(checker->reporter, &use->site)};
    SET_TEXT(store.place.note, "%.150s stores the result here", site_thread(&use->site).text);
    ARRAY_PUSH(checker->stores, store);
}

static void on_finish(void *state, const void *event)
{
    (void)event;
    struct undefined_checker *checker = state;
    if (checker->reporter->has_race || checker->reporter->has_bad_value)
        return;
    for (uint32_t i = 0; i < checker->stores.count; i++) {
        const struct garbage_store *store = &checker->stores.items[i];
        if (!table_get(&checker->told, cause_of(store->origin), NULL, 0))
            report(checker, store->origin,
                   "goes into a result that is stored. Nothing was seen to use that result",
                   &store->place, store->place.note, SEVERITY_WARNING);
    }
}

static void on_use(void *state, const void *event)
{
    static const struct {
        const char *consequence, *verb;
    } uses[] = {
        [USE_BRANCH] = {"decides a branch", "branches on"},
        [USE_ADDRESS] = {"is used as an index", "indexes with"},
        [USE_PRINT] = {"is printed", "prints"},
        [USE_HOST_MEMORY] = {"goes into memory that the host reads", "stores"},
    };
    struct undefined_checker *checker = state;
    const struct undefined_use *use = event;
    if (use->use == USE_STORE) {
        note_store(checker, use);
        return;
    }
    // CUB fills a partial tile with whatever its own scratch holds, and drops it later.
    bool is_library_matter =
        !use->site.line && !use->origin.line && use->origin.label->kind >= REGION_SHARED;
    bool may_be_harmless = use->use == USE_HOST_MEMORY && !use->origin.is_computed;
    enum severity severity = may_be_harmless ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (is_library_matter || !is_new_origin(checker, use->origin, severity))
        return;
    struct place place = place_of_site(checker->reporter, &use->site);
    report(checker, use->origin, uses[use->use].consequence, &place,
           words("%s %s it here", site_thread(&use->site).text, uses[use->use].verb).text,
           severity);
}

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
        report(state, origin, words("ends up in %s", element.text).text, NULL, NULL,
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

static void report_unwritten(const struct transfer *transfer, uint64_t first,
                             enum severity severity)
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
    send_finding(&finding);
}

static void on_transfer(void *state, const void *event)
{
    struct undefined_checker *checker = state;
    const struct transfer *transfer = event;
    const struct region *from = transfer->from;
    if (!from || (transfer->to && !region_is_host_visible(transfer->to)))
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
    if (is_unwritten)
        report_unwritten(transfer, first, severity);
    else
        report(checker, origin,
               severity == SEVERITY_ERROR ? "goes into a result that is copied to the host"
                                          : "is copied to the host",
               transfer->place, "it is copied here", severity);
}

static void on_launch(void *state, const void *event)
{
    struct undefined_checker *checker = state;
    const struct launch *launch = event;
    checker->latest_launch = launch->place;
    checker->latest_kernel = launch->kernel;
}

void *undefined_checker_start(struct reporter *reporter)
{
    struct undefined_checker *checker = allocate(1, sizeof *checker);
    static const struct place nowhere;
    *checker = (struct undefined_checker){reporter, .latest_launch = &nowhere};
    events_listen(reporter->events, EVENT_UNDEFINED_USE, on_use, checker);
    events_listen(reporter->events, EVENT_COLLECTION, on_collection, checker);
    events_listen(reporter->events, EVENT_TRANSFER, on_transfer, checker);
    events_listen(reporter->events, EVENT_LAUNCH_BEGIN, on_launch, checker);
    events_listen(reporter->events, EVENT_FINISH, on_finish, checker);
    return checker;
}
