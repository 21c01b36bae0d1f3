// The undefined values that a kernel branches on, indexes with, prints or stores.
#include "simulator/checkers/undefined.h"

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
        return label->is_argument ? "this buffer arrives holding garbage. If an earlier step was "
                                    "to store this element, work out why it did not; otherwise "
                                    "write it before you read it or add to it."
                                  : "cudaMalloc does not clear memory. If a kernel or a copy was "
                                    "to store this element, work out why it did not; otherwise "
                                    "fill it first. cudaMemset and cudaMemcpy take sizes in bytes.";
    }
}

void report_undefined(struct undefined_checker *checker, struct origin origin,
                      const char *consequence, const struct place *use, const char *note,
                      enum severity severity)
{
    const struct label *label = origin.label;
    bool is_shuffle = label->kind == REGION_ABSENT_LANE;
    struct finding_record finding =
        new_finding(is_shuffle ? FINDING_BARRIER_DIVERGENCE : FINDING_UNINITIALIZED_READ);
    finding.severity = severity;
    finding.needs_review = label->kind >= REGION_SHARED || origin.is_chosen;
    finding.has_origin = origin.line && !origin.is_copied && label->kind < REGION_LOCAL;
    finding.origin_index = origin.index;
    finding.garbage_address = checker->garbage_address;
    checker->garbage_address = 0;
    if (origin.is_copied && !origin.line)
        origin.index /= element_size(label, NULL);

    if (origin.line || (!use && !origin.is_copied)) {
        struct place read =
            place_in_any_kernel(checker->reporter, origin.line, checker->latest_launch);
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
                 origin_words(checker->reporter, &finding, origin).text,
                 origin.is_copied ? "copied" : "read", consequence);
    if (label->allocated_at && !finding.places[finding.place_count - 1].note[0])
        SET_TEXT(finding.places[finding.place_count - 1].note, "it is allocated here");
    finding.cause_places = !finding.buffer[0];
    SET_TEXT(finding.hint, "%s", hint_for(label));
    name_cause_of_garbage(checker->reporter, &finding, label);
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

bool is_new_origin(struct undefined_checker *checker, struct origin origin, enum severity severity)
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
            report_undefined(
                checker, store->origin,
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
        [USE_MBARRIER] = {"serves as a barrier, which was never initialised", "uses"},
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
    report_undefined(checker, use->origin, uses[use->use].consequence, &place,
                     words("%s %s it here", site_thread(&use->site).text, uses[use->use].verb).text,
                     severity);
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
    undefined_host_start(checker); // it must hear of a transfer first
    undefined_results_start(checker);
    events_listen(reporter->events, EVENT_LAUNCH_BEGIN, on_launch, checker);
    events_listen(reporter->events, EVENT_FINISH, on_finish, checker);
    return checker;
}
