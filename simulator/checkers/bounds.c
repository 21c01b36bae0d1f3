// out_of_bounds, misaligned, use_after_free, host_pointer and device_pointer.
#include <inttypes.h>

#include "simulator/checkers/indices.h"

// Further past the end than the spare threads of one block get.
enum { FAR_BYTES = 16 * 1024 };

static const char *const NOUNS[] = {
    [ACCESS_READ] = "read of", [ACCESS_WRITE] = "write to", [ACCESS_ATOMIC] = "atomic on"};

static uint32_t access_bytes(const struct fault *fault)
{
    const struct memory_operation *memory = &fault->site.instruction->memory;
    return (uint32_t)memory->element_bytes * memory->element_count;
}

static const char *bounds_hint(const struct fault *fault, int64_t index, uint32_t unit)
{
    enum access_call call = fault->site.instruction->memory.call;
    if (index < 0)
        return "work out how this thread gets its index, and at which step that goes below 0.";
    if (index >= INT32_MAX)
        return "an unsigned index that goes below 0 wraps round to about 4 billion.";
    if (call == CALL_WMMA)
        return "a fragment is loaded or stored whole, even where the matrix ends inside it. Check "
               "the tile's first element and the stride; pad the matrix to whole tiles, or take "
               "those at its edge through shared memory.";
    if (call == CALL_ASYNC_COPY && fault->access == ACCESS_READ)
        return "an asynchronous copy reads all its bytes. At the edge, skip it, or tell it how "
               "many "
               "to read: it fills the rest with zeros.";
    if (fault->label->kind == REGION_DYNAMIC_SHARED)
        return "the third value in <<< >>> is the size of this array in bytes: count * "
               "sizeof(type).";
    if (fault->label->kind == REGION_SHARED || fault->label->kind == REGION_LOCAL)
        return "compare the size of the array with the largest index that any thread uses.";
    if (fault->label->symbol)
        return "this array's size is fixed when it is compiled: compare it with the largest index "
               "that any case needs.";
    if (fault->size % unit == 0 &&
        is_spare_thread(&fault->site, (uint64_t)fault->offset / access_bytes(fault),
                        fault->size / access_bytes(fault)))
        return "the last block usually has more threads than there are elements left, and this is "
               "one of them: check the index against the size first. If you do, see that the check "
               "stops this thread.";
    if (fault->label->allocated_at)
        return "work out how this thread gets its index, and compare that with the size of the "
               "allocation, which counts bytes.";
    if (fault->offset > 2 * (int64_t)fault->size + FAR_BYTES)
        return "that is far past the end: check how the index is computed, and the values that go "
               "into it.";
    return "work out how this thread gets its index, and which test or limit should have kept it "
           "inside.";
}

static void word_bounds(struct finding_record *finding, const struct fault *fault)
{
    const struct launch *launch = fault->site.warp->block->launch;
    uint32_t unit = element_size(fault->label, fault->site.instruction);
    uint64_t count = fault->size / unit;
    // A wide access may start inside, and still reach past the end.
    int64_t offset = fault_probe(fault).offset, index = offset < 0 ? -1 : offset / unit;

    if (fault->label->kind == REGION_DYNAMIC_SHARED)
        finding_add_place(finding, launch->place, "the launch gives it %" PRIu64 " byte%s",
                          fault->size, plural(fault->size));
    struct words element = element_at_words(finding, fault->label, offset, unit);
    if (fault->label->allocated_at)
        SET_TEXT(finding->places[finding->place_count - 1].note, "it gets %" PRIu64 " byte%s here",
                 fault->size, plural(fault->size));
    SET_TEXT(finding->message, "%s %s is %s its %" PRIu64 " element%s, in kernel %s",
             NOUNS[fault->access], element.text,
             index < 0 ? "before the start of" : "past the end of", count, plural(count),
             launch->name);
    SET_TEXT(finding->hint, "%s", bounds_hint(fault, index, unit));
}

static void word_alignment(struct finding_record *finding, const struct fault *fault)
{
    static const char *const rules[] = {
        [CALL_WMMA] = "a fragment must start at a multiple of 32 bytes, and its stride must be a "
                      "multiple of 16 bytes: 8 halves, or 4 floats. Check the pointer and any "
                      "padding of the rows.",
        [CALL_MATRIX_ROWS] = "ldmatrix and stmatrix move rows of 16 bytes, and each must start at "
                             "a multiple of 16. Pad the rows of a tile by 8 halves, not by fewer.",
        [CALL_ASYNC_COPY] = "both addresses of an asynchronous copy must be multiples of its size. "
                            "Check the length of a row on each side, padding included.",
        [CALL_MBARRIER] = "a barrier in shared memory must lie at a multiple of 8 bytes.",
    };
    const char *rule = rules[fault->site.instruction->memory.call];
    uint32_t bytes = access_bytes(fault);
    SET_TEXT(finding->message,
             "%u-byte %s %s at byte %" PRId64 " is not aligned to %u bytes, in kernel %s", bytes,
             NOUNS[fault->access], buffer_words(finding, fault->label).text, fault->offset, bytes,
             fault->site.warp->block->launch->name);
    SET_TEXT(finding->hint,
             "a pointer to a %u-byte type must be a multiple of %u, and this one is %u past: check "
             "the address before you cast it.",
             bytes, bytes, (unsigned)(fault->address % bytes));
    if (rule)
        SET_TEXT(finding->hint, "%s", rule);
}

static void word_freed(struct finding_record *finding, const struct fault *fault)
{
    if (fault->freed_at)
        finding_add_place(finding, fault->freed_at, "it was freed here");
    uint32_t unit = element_size(fault->label, fault->site.instruction);
    SET_TEXT(finding->message, "%s %s after it was freed, in kernel %s", NOUNS[fault->access],
             element_at_words(finding, fault->label, fault->offset, unit).text,
             fault->site.warp->block->launch->name);
    SET_TEXT(finding->hint, "%s",
             fault->label->is_argument
                 ? "the buffers of an earlier call are gone: do not keep pointers to them."
                 : "free a buffer after the last launch that uses it.");
}

static void word_stray(struct finding_record *finding, const struct fault *fault)
{
    const struct launch *launch = fault->site.warp->block->launch;
    const char *verb = access_verb(fault->access);
    finding_add_place(finding, launch->place, "the kernel is launched here");
    if (fault->kind == FAULT_HOST) {
        SET_TEXT(finding->message, "kernel %s %s through a pointer to host memory", launch->name,
                 verb);
        SET_TEXT(finding->hint, "a kernel cannot reach the host's variables or arrays: cudaMalloc "
                                "a buffer for it, and cudaMemcpy to and from that.");
    } else if (fault->kind == FAULT_NULL) {
        SET_TEXT(finding->message, "kernel %s %s through a null pointer (address 0x%" PRIx64 ")",
                 launch->name, verb, fault->address);
        SET_TEXT(finding->hint,
                 "was this buffer ever allocated? cudaMalloc needs the address of the pointer, and "
                 "gives NULL for 0 bytes. A local pointer hides a global one of the same name.");
    } else {
        SET_TEXT(finding->message, "kernel %s %s address 0x%" PRIx64 ", which is in no buffer",
                 launch->name, verb, fault->address);
        SET_TEXT(finding->hint,
                 "look for a pointer that was never set, or an index that is far off.");
    }
}

static void on_fault(void *checker, const void *event)
{
    static const struct {
        enum finding_kind kind;
        void (*word)(struct finding_record *finding, const struct fault *fault);
    } kinds[] = {
        [FAULT_BOUNDS] = {FINDING_OUT_OF_BOUNDS, word_bounds},
        [FAULT_ALIGNMENT] = {FINDING_MISALIGNED, word_alignment},
        [FAULT_FREED] = {FINDING_USE_AFTER_FREE, word_freed},
        [FAULT_HOST] = {FINDING_HOST_POINTER, word_stray},
        [FAULT_NULL] = {FINDING_OUT_OF_BOUNDS, word_stray},
        [FAULT_WILD] = {FINDING_OUT_OF_BOUNDS, word_stray},
    };
    struct reporter *reporter = checker;
    const struct fault *fault = event;
    enum finding_kind kind = kinds[fault->kind].kind;
    // Whatever goes on to use a freed buffer, or a dynamic array that is too small, has one cause.
    bool is_about_buffer =
        fault->kind == FAULT_FREED || (fault->label && fault->label->kind == REGION_DYNAMIC_SHARED);
    uint64_t cause = is_about_buffer ? (uintptr_t)fault->label : fault->site.line;
    if (!is_new_cause(reporter, kind, cause, (uintptr_t)fault->site.warp->block->launch->kernel) &&
        !fault->is_fatal)
        return;

    struct finding_record finding = new_finding(kind);
    struct place place = place_of_site(reporter, &fault->site);
    finding.ends_case = fault->is_fatal && fault_ends_case(reporter);
    finding_add_place(&finding, &place, "%s %s it here", site_thread(&fault->site).text,
                      access_verb(fault->access));
    kinds[fault->kind].word(&finding, fault);
    // A library may count on the optimiser to drop a read past the end, so -G proves nothing there.
    const struct instruction *instruction = fault->site.instruction;
    finding.is_about_local &= instruction->line && !instruction->memory.is_in_cub;
    finding.cause_places = !is_about_buffer || !finding.buffer[0];
    // An asynchronous copy does not tell how large an element is.
    if (fault->kind == FAULT_BOUNDS && instruction->memory.call != CALL_ASYNC_COPY)
        name_cause_of_overrun(reporter, &finding, fault);
    if (reporter->has_race && kind == FINDING_OUT_OF_BOUNDS)
        SET_TEXT(finding.hint, "a wrong index can come from a race: mend that first.");
    if (reporter->has_refused_allocation && fault->kind == FAULT_NULL)
        SET_TEXT(finding.hint, "%s", REFUSED_ALLOCATION_HINT);
    if (fault->kind == FAULT_BOUNDS || fault->kind == FAULT_ALIGNMENT || fault->kind == FAULT_WILD)
        finding.probe = fault_probe(fault);
    reporter->has_bad_value = true;
    send_finding(&finding);
}

static void on_host_fault(void *checker, const void *event)
{
    (void)checker;
    const struct host_fault *fault = event;
    const struct region *region = fault->region;
    if (region_is_host_visible(region) && !region->freed)
        return;

    bool is_device = !region_is_host_visible(region);
    struct finding_record finding =
        new_finding(is_device ? FINDING_DEVICE_POINTER : FINDING_USE_AFTER_FREE);
    finding.ends_case = true;
    finding_add_place(&finding, fault->place, "the CPU uses it here");
    if (!is_device && region->freed_at)
        finding_add_place(&finding, region->freed_at, "it was freed here");
    struct words what =
        region->label->element_bytes
            ? element_at_words(&finding, region->label, fault->offset, region->label->element_bytes)
            : buffer_words(&finding, region->label);
    SET_TEXT(finding.message, "host code uses %s, which %s", what.text,
             is_device ? "is in device memory" : "has been freed");
    SET_TEXT(finding.hint, "%s",
             is_device ? "the CPU cannot reach the GPU's memory: cudaMemcpy the values that you "
                         "need to a host variable, and release it with cudaFree, not free."
                       : freed_hint(region));
    send_finding(&finding);
    *fault->is_explained = true;
}

void bounds_checker_start(struct reporter *reporter)
{
    events_listen(reporter->events, EVENT_FAULT, on_fault, reporter);
    events_listen(reporter->events, EVENT_HOST_FAULT, on_host_fault, reporter);
}
