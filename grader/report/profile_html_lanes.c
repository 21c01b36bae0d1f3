// What the pictures of sectors and of banks share: the boxes that stand for lanes.
#include <inttypes.h>

#include "grader/render/page.h"
#include "grader/report/profile_pictures.h"

uint64_t lane_address(const struct warp_sample *sample, unsigned lane)
{
    return (uint64_t)sample->offsets[lane] + sample->skew % ROW_BYTES;
}

uint32_t lanes_beside(const struct warp_sample *sample, unsigned lane, unsigned unit)
{
    uint32_t lanes = 0;
    for (unsigned other = 0; other < WARP_LANES; other++)
        if (lane_address(sample, other) / unit == lane_address(sample, lane) / unit)
            lanes |= 1U << other;
    return lanes & sample->lanes;
}

// "0-3, 8"
static void add_lane_list(GString *page, uint32_t lanes)
{
    const char *separator = "";
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        unsigned first = lane;
        while (lane + 1 < WARP_LANES && lanes >> (lane + 1) & 1)
            lane++;
        g_string_append_printf(page, "%s%u", separator, first);
        if (lane > first)
            g_string_append_printf(page, "&ndash;%u", lane);
        separator = ", ";
    }
}

void page_add_lane_box(GString *page, const struct warp_sample *sample, const struct lane_box *box)
{
    unsigned count = (unsigned)__builtin_popcount(box->lanes);
    unsigned first = (unsigned)__builtin_ctz(box->lanes);
    unsigned left = ROW_LEFT + box->first_byte * BYTE_PIXELS, width = box->bytes * BYTE_PIXELS;
    page_add(page, "<g class=\"lanes %s\"><title>%s ", box->class, count > 1 ? "lanes" : "lane");
    add_lane_list(page, box->lanes);
    page_add(page,
             ": byte %" PRIu32 " of the array</title><rect x=\"%u\" y=\"%u\" width=\"%u\" "
             "height=\"%u\"/>",
             sample->offsets[first], left, box->top, width, box->height);
    if (box->bytes >= (count > 1 ? 4 : 2))
        page_add(page, "<text x=\"%u\" y=\"%u\">%s%u</text>", left + width / 2,
                 box->top + box->height / 2 + 4, count > 1 ? "×" : "", count > 1 ? count : first);
    g_string_append(page, "</g>\n");
}
