// memset_value: a memset that is taken to set elements, where it sets bytes.
//
// A value that no byte can hold is wrong whatever the memory is for. A small one, such as 1, is
// right for bytes and wrong for most wider elements, so the next launches show which it is.
#include <inttypes.h>

#include "simulator/checkers/checkers.h"

// Their accesses must be seen one by one, which keeps them to one core.
enum { WATCHED_LAUNCHES = 2 };

// It listens only while it has suspects.
struct watch {
    struct reporter *reporter;
    ARRAY(struct memset_call) suspects; // one that is settled has no region
    unsigned launches_left;
};

struct memset_checker {
    struct reporter *reporter;
    struct watch watch;
};

// -1, 0xFFFFFFFF and 0x3F3F3F3F say what each byte is to be, and so does 0x3F3F for shorts.
static bool fits(int value, unsigned element_bytes)
{
    uint32_t bits = (uint32_t)value, low = bits & 0xFFFF;
    if (element_bytes == 2)
        return (value >= INT16_MIN && value <= UINT16_MAX) || bits == low * 0x10001;
    uint32_t byte = bits & 0xFF;
    return element_bytes > 2 || (value >= INT8_MIN && value <= UINT8_MAX) || bits == byte * 0x101 ||
           bits == byte * 0x1010101;
}

// Not those that are chosen for what they give when repeated: -1, and the "infinities" 0x3F and
// 0x7F.
static bool looks_like_number(int value)
{
    return (value >= 1 && value <= 100 && value != 0x3F) || (value <= -2 && value >= -100);
}

static struct finding_record finding_of(const struct memset_call *call)
{
    struct finding_record finding = new_finding(FINDING_MEMSET_VALUE);
    finding_add_place(&finding, call->place, "each %s becomes 0x%0*X here",
                      call->element_bytes == 1 ? "byte" : "element", 2 * call->element_bytes,
                      (unsigned)call->value & (call->element_bytes == 1 ? 0xFF : 0xFFFF));
    SET_TEXT(finding.hint, "a memset suits 0, and -1 for integers. For any other value, fill the "
                           "buffer with a small kernel, or copy it from the host.");
    return finding;
}

static void report_value(const struct memset_call *call)
{
    struct finding_record finding = finding_of(call);
    struct words name = buffer_words(&finding, call->region->label);
    if (call->element_bytes == 1)
        SET_TEXT(finding.message,
                 "%s sets bytes, and %d does not fit in one: an int of %s becomes %" PRId32,
                 call->call, call->value, name.text, (int32_t)((uint8_t)call->value * 0x1010101U));
    else
        SET_TEXT(finding.message, "%s sets elements of 2 bytes in %s, and %d does not fit in one",
                 call->call, name.text, call->value);
    send_finding(&finding);
}

static void report_read(struct reporter *reporter, const struct memset_call *call,
                        const struct access *access, unsigned bytes)
{
    struct finding_record finding = finding_of(call);
    // Flags that only have to differ from 0 do no harm.
    finding.severity = SEVERITY_ERROR_IF_WRONG;
    struct place place = place_of_site(reporter, &access->site);
    finding_add_place(&finding, &place, "%s reads %u of those bytes as one value here",
                      site_thread(&access->site).text, bytes);
    uint64_t repeated = (uint8_t)call->value * (UINT64_MAX / 0xFF) >> (64 - 8 * bytes);
    SET_TEXT(finding.message,
             "%s sets every byte of %s to %d, so an element of %u bytes is 0x%0*" PRIX64
             ", and not %d",
             call->call, buffer_words(&finding, call->region->label).text, call->value, bytes,
             2 * bytes, repeated, call->value);
    send_finding(&finding);
}

static bool holds_only(const struct access *access, unsigned bytes, uint8_t value)
{
    const uint8_t *element =
        access->region->bytes + access->offsets[first_lane(access->site.lanes)];
    while (bytes && element[bytes - 1] == value)
        bytes--;
    return !bytes;
}

static void on_access(void *state, const void *event)
{
    struct watch *watch = state;
    const struct access *access = event;
    for (uint32_t i = 0; i < watch->suspects.count && access->kind != ACCESS_WRITE; i++) {
        struct memset_call *call = &watch->suspects.items[i];
        if (call->region != access->region)
            continue;
        unsigned bytes = element_size(access->region->label, access->site.instruction);
        bool is_wide = access->site.instruction->memory.element_bytes > 1 && bytes > 1 &&
                       bytes <= access->site.instruction->memory.element_bytes;
        if (is_wide && !holds_only(access, bytes, (uint8_t)call->value))
            continue;
        if (is_wide)
            report_read(watch->reporter, call, access, bytes);
        call->region = NULL;
    }
}

static void on_launch_end(void *state, const void *event)
{
    (void)event;
    struct memset_checker *checker = state;
    if (!checker->watch.suspects.count || --checker->watch.launches_left)
        return;
    checker->watch.suspects.count = 0;
    events_dismiss(checker->reporter->events, &checker->watch);
}

static void on_memset(void *state, const void *event)
{
    struct memset_checker *checker = state;
    const struct memset_call *call = event;
    bool is_wrong = !fits(call->value, call->element_bytes);
    if ((!is_wrong && (call->element_bytes > 1 || !looks_like_number(call->value))) ||
        !is_new_cause(checker->reporter, FINDING_MEMSET_VALUE, (uintptr_t)call->place, is_wrong))
        return;
    if (is_wrong) {
        report_value(call);
        return;
    }
    if (!checker->watch.suspects.count)
        events_listen(checker->reporter->events, EVENT_ACCESS, on_access, &checker->watch);
    ARRAY_PUSH(checker->watch.suspects, *call);
    checker->watch.launches_left = WATCHED_LAUNCHES;
}

void memset_checker_start(struct reporter *reporter)
{
    struct memset_checker *checker = allocate(1, sizeof *checker);
    checker->reporter = checker->watch.reporter = reporter;
    events_listen(reporter->events, EVENT_MEMSET, on_memset, checker);
    events_listen(reporter->events, EVENT_HOST_LAUNCH_END, on_launch_end, checker);
}
