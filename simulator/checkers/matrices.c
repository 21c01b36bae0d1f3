// barrier_divergence and misaligned, for the instructions that a whole warp makes on a matrix.
#include "simulator/checkers/checkers.h"

static const char *call_of(const struct site *site)
{
    return site->instruction->matrix.operation->call;
}

static void on_sync_error(void *checker, const void *event)
{
    const struct sync_error *error = event;
    if (error->kind != SYNC_PART_OF_WARP)
        return;
    const struct warp_id *warp = error->site.warp;
    const struct launch *launch = warp->block->launch;
    struct finding_record finding = new_finding(FINDING_BARRIER_DIVERGENCE);
    struct place place = place_of_site(checker, &error->site);
    finding.ends_case = true;
    finding_add_place(&finding, &place, "%s arrives here", site_thread(&error->site).text);
    uint32_t threads = launch_block_threads(launch);
    bool is_short = threads < (warp->index + 1) * WARP_SIZE;
    if (error->other.warp) {
        place = place_of_site(checker, &error->other);
        finding_add_place(&finding, &place, "%s, of the same warp, waits here",
                          site_thread(&error->other).text);
    } else if (is_short) {
        finding_add_place(&finding, launch->place, "a block has %u thread%s", threads,
                          plural(threads));
    }
    SET_TEXT(finding.message, "only %u of the 32 lanes of a warp reach this %s, in kernel %s",
             lane_count(error->site.lanes), call_of(&error->site), launch->name);
    SET_TEXT(finding.hint, "each lane holds a part of the matrix, so all 32 must make the call. %s",
             is_short ? "Give a block a multiple of 32 threads."
                      : "An if or a return before it may depend on the warp, as threadIdx.x / 32 "
                        "does, but not on the lane.");
    send_finding(&finding);
}

static void on_odd_fragment(void *checker, const void *event)
{
    const struct fragment_address *address = event;
    struct site site = address->site;
    struct finding_record finding =
        new_finding(address->other_lanes ? FINDING_BARRIER_DIVERGENCE : FINDING_MISALIGNED);
    if (!is_new_cause(checker, finding.kind, site.line, (uintptr_t)call_of(&site)))
        return;
    const char *kernel = site.warp->block->launch->name;
    struct place place = place_of_site(checker, &site);
    if (address->other_lanes) {
        site.lanes = address->other_lanes;
        finding_add_place(&finding, &place,
                          "%s passes other values than the first lane of its warp",
                          site_thread(&site).text);
        SET_TEXT(finding.message,
                 "the lanes of a warp give %s different pointers or strides, in kernel %s",
                 call_of(&site), kernel);
        SET_TEXT(finding.hint, "a whole warp works on one tile. Choose the tile by the warp, as "
                               "threadIdx.x / 32 does, and not by the thread.");
        ((struct reporter *)checker)->has_bad_value = true;
    } else {
        finding.severity = SEVERITY_WARNING;
        finding_add_place(&finding, &place, "%s calls it here", site_thread(&site).text);
        SET_TEXT(finding.message,
                 "the pointer of %s is aligned to 16 bytes, and CUDA asks for 32, in kernel %s",
                 call_of(&site), kernel);
        SET_TEXT(finding.hint, "a card may let that pass, but need not. Start each tile at a "
                               "multiple of 32 bytes.");
    }
    send_finding(&finding);
}

void matrix_checker_start(struct reporter *reporter)
{
    events_listen(reporter->events, EVENT_SYNC_ERROR, on_sync_error, reporter);
    events_listen(reporter->events, EVENT_ODD_FRAGMENT, on_odd_fragment, reporter);
}
