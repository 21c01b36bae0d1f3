// leak: memory that the submission still holds when its process ends.
#include <inttypes.h>

#include "simulator/checkers/checkers.h"

// What one call has allocated and not freed.
struct leak {
    const struct label *label;
    uint64_t count, bytes;
};

struct leaks {
    ARRAY(struct leak *) all;
    struct table by_place;
    uint64_t count;
};

static void gather(struct leaks *leaks, const struct address_space *memory)
{
    for (const struct region *region = TAILQ_FIRST(&memory->live.regions); region;
         region = TAILQ_NEXT(region, queue)) {
        const struct place *place = region->label->allocated_at;
        if (!place || region->freed || region->is_borrowed || region->has_seen_reset ||
            region->was_misfreed)
            continue;
        struct leak *leak = table_get(&leaks->by_place, (uintptr_t)place, NULL, 0);
        if (!leak) {
            leak = allocate(1, sizeof *leak);
            leak->label = region->label;
            table_set(&leaks->by_place, (uintptr_t)place, NULL, 0, leak);
            ARRAY_PUSH(leaks->all, leak);
        }
        leak->count++;
        leak->bytes += region->size;
        leaks->count++;
    }
}

static const char *freeing_call(const struct label *label)
{
    if (label->kind == REGION_PINNED)
        return "cudaFreeHost";
    if (label->is_level)
        return "cudaFreeMipmappedArray";
    return label->is_array ? "cudaFreeArray" : "cudaFree";
}

// One finding for `count` calls, and for `others` allocations besides the first call's.
static void report(struct leak *const *leaks, uint32_t count, uint64_t others)
{
    struct finding_record finding = new_finding(FINDING_LEAK);
    finding.severity = SEVERITY_WARNING;
    struct words name = buffer_words(&finding, leaks[0]->label);
    for (uint32_t i = 0; i < smaller(count, MAX_PLACES); i++) {
        if (i > 0)
            finding_add_place(&finding, leaks[i]->label->allocated_at, "%s", "");
        SET_TEXT(finding.places[i].note, "%" PRIu64 " byte%s allocated here%s", leaks[i]->bytes,
                 plural(leaks[i]->bytes),
                 leaks[i]->count > 1 ? words(", in %" PRIu64 " calls", leaks[i]->count).text : "");
    }
    if (others)
        SET_TEXT(finding.message, "%s and %" PRIu64 " other buffer%s are never freed", name.text,
                 others, plural(others));
    else
        SET_TEXT(finding.message, "%s is never freed", name.text);
    SET_TEXT(finding.hint, "call %s when you are done with it.", freeing_call(leaks[0]->label));
    send_finding(&finding);
}

static void on_finish(void *checker, const void *event)
{
    struct reporter *reporter = checker;
    struct leaks leaks = {0};
    if (*(const bool *)event && is_new_cause(reporter, FINDING_LEAK, 0, 0))
        gather(&leaks, reporter->program->memory);
    if (!leaks.all.count)
        return;
    // The end of a program frees everything, so that is worth one warning at most.
    if (is_program(reporter))
        report(leaks.all.items, leaks.all.count, leaks.count - leaks.all.items[0]->count);
    else
        for (uint32_t i = 0; i < leaks.all.count; i++)
            report(&leaks.all.items[i], 1, 0);
}

void leak_checker_start(struct reporter *reporter)
{
    events_listen(reporter->events, EVENT_FINISH, on_finish, reporter);
}
