// One warp's access to shared memory: a column for each bank, and a row for each pass. The rule is
// that of simulator/meter/shapes.c.
#include "grader/render/page.h"
#include "grader/report/profile_pictures.h"

enum { BANKS = 32, BANK_BYTES = 4, WIDEST_ACCESS = 16, HEADING = 20, ROOMY_ROWS = 8 };

// What one pass takes from a bank, or from several neighbours.
struct request {
    uint32_t lanes;
    unsigned bank, pass;
    bool has_waited;
};

struct schedule {
    struct request requests[WARP_LANES];
    unsigned request_count;
    unsigned group; // so many neighbouring lanes are served together
    unsigned passes, needed_passes, ways;
};

static struct schedule schedule_of(const struct warp_sample *sample, unsigned group,
                                   bool takes_turns)
{
    struct schedule schedule = {.group = group};
    for (unsigned first = 0; first < WARP_LANES; first += group) {
        uint32_t members = sample->lanes & UINT32_MAX >> (WARP_LANES - group) << first;
        unsigned queues[BANKS] = {0}, longest = 0;
        for (uint32_t waiting = members; waiting;) {
            unsigned lane = (unsigned)__builtin_ctz(waiting);
            unsigned bank = lane_address(sample, lane) / BANK_BYTES % BANKS;
            uint32_t lanes =
                takes_turns ? 1U << lane : members & lanes_beside(sample, lane, BANK_BYTES);
            schedule.requests[schedule.request_count++] =
                (struct request){lanes, bank, schedule.passes + queues[bank], queues[bank] > 0};
            queues[bank]++;
            longest = MAX(longest, queues[bank]);
            waiting &= ~lanes;
        }
        schedule.passes += longest;
        schedule.needed_passes += members != 0;
        schedule.ways = MAX(schedule.ways, longest);
    }
    return schedule;
}

// Some wide loads serve twice as many lanes at a time. A sample does not say which instruction
// made it, but its cost tells.
static bool find_schedule(const struct warp_sample *sample, enum activity activity,
                          struct schedule *schedule)
{
    if (__builtin_popcount(sample->bytes) != 1 || sample->bytes > WIDEST_ACCESS)
        return false;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        if (sample->lanes >> lane & 1 && lane_address(sample, lane) % sample->bytes != 0)
            return false;
    unsigned group = ROW_BYTES / MAX(sample->bytes, BANK_BYTES);
    *schedule = schedule_of(sample, group, activity == ACTIVITY_SHARED_ATOMIC);
    if (schedule->passes != sample->cost && group < WARP_LANES && activity == ACTIVITY_SHARED_LOAD)
        *schedule = schedule_of(sample, 2 * group, false);
    return schedule->passes > 0 && schedule->passes == sample->cost;
}

static void add_sentence(GString *page, const struct warp_sample *sample,
                         const struct schedule *schedule, enum activity activity)
{
    g_string_append(page, "<p><b class=\"cost\">");
    page_add_counted(page, schedule->passes, "pass", "passes");
    if (schedule->ways == 1)
        g_string_append(page, "</b>, with no conflict.");
    else
        page_add(page, "</b> where %u would do: a %u-way conflict. %s", schedule->needed_passes,
                 schedule->ways,
                 activity == ACTIVITY_SHARED_ATOMIC
                     ? "Atomics take turns in a bank, even at one word."
                     : "A bank serves one word in a pass.");
    if (schedule->group < WARP_LANES)
        page_add(page, " Accesses of %u bytes are served %u lanes at a time.", sample->bytes,
                 schedule->group);
    if (schedule->request_count < (unsigned)__builtin_popcount(sample->lanes))
        g_string_append(page, " Lanes that want the same word share it at no cost.");
    g_string_append(page, "</p>\n");
}

static void add_grid(GString *page, unsigned passes, unsigned height)
{
    enum { BANK_PIXELS = BANK_BYTES * BYTE_PIXELS };
    page_add(page, "<text class=\"end\" x=\"%d\" y=\"13\">bank</text>", ROW_LEFT - 8);
    for (unsigned bank = 0; bank < BANKS; bank++)
        page_add(page,
                 "<text class=\"middle\" x=\"%u\" y=\"13\">%u</text><rect class=\"idle\" x=\"%u\" "
                 "y=\"%d\" width=\"%d\" height=\"%u\"/>",
                 ROW_LEFT + bank * BANK_PIXELS + BANK_PIXELS / 2, bank,
                 ROW_LEFT + bank * BANK_PIXELS, HEADING, BANK_PIXELS, passes * height);
    for (unsigned pass = 0; pass < passes; pass++)
        page_add(page, "<text class=\"end pass-name\" x=\"%d\" y=\"%u\">pass %u</text>",
                 ROW_LEFT - 8, HEADING + pass * height + height / 2 + 4, pass + 1);
    g_string_append_c(page, '\n');
}

bool profile_add_banks(GString *page, const struct warp_sample *sample, enum activity activity)
{
    struct schedule schedule;
    if (!find_schedule(sample, activity, &schedule))
        return false;
    add_sentence(page, sample, &schedule, activity);

    unsigned height = schedule.passes > ROOMY_ROWS ? 15 : 24;
    page_add(page,
             "<div class=\"scrolls\"><svg class=\"banks\" viewBox=\"0 0 %d %u\" role=\"group\" "
             "aria-label=\"Banks\">\n",
             WARP_PICTURE_WIDTH, HEADING + schedule.passes * height + 2);
    add_grid(page, schedule.passes, height);
    for (unsigned i = 0; i < schedule.request_count; i++) {
        const struct request *request = &schedule.requests[i];
        page_add_lane_box(page, sample,
                          &(struct lane_box){request->has_waited ? "waits" : "served",
                                             request->lanes, request->bank * BANK_BYTES,
                                             MAX(sample->bytes, BANK_BYTES),
                                             HEADING + request->pass * height, height});
    }
    g_string_append(page,
                    "</svg></div>\n<p class=\"legend\"><span class=\"served\">that lane, or "
                    "&times;<i>n</i> lanes, served at once</span> <span class=\"waits\">waits "
                    "for its bank</span> <span class=\"idle\">idle</span></p>\n");
    return true;
}
