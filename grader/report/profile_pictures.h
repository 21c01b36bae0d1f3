// The parts of a profile's web page, one to a file. All that they draw comes from the profiled
// process, so any count may be 0 or absurd, and any time negative.
#pragma once

#include "grader/render/html_source.h"
#include "grader/report/profile.h"

// profile_html.c

// From 0 to 1, whatever the two are.
double share_of(double part, double whole);

// "1 launch", "2,000 launches"
void page_add_counted(GString *page, uint64_t count, const char *one, const char *many);
void page_add_time(GString *page, double microseconds);

// A heading that says for which card its section is estimated.
void page_add_estimate_heading(GString *page, const struct profile *profile, const char *id,
                               const char *title);

// Its name in at most 30 characters. The caller frees it.
char *kernel_short_name(const struct kernel_profile *kernel);

// "global load"
const char *activity_words(enum activity activity);

static inline const struct kernel_profile *profile_kernel(const struct profile *profile,
                                                          unsigned index)
{
    return &g_array_index(profile->kernels, struct kernel_profile, index);
}

// The sections, in the page's order.

void profile_add_summary(GString *page, const struct profile_report *report,
                         const struct listing *listing);
void profile_add_rooflines(GString *page, const struct profile *profile);
void profile_add_timeline(GString *page, const struct profile *profile);
void profile_add_source(GString *page, const struct profile *profile,
                        const struct listing *listing);

// One warp's access. Both pictures are rows of 128 bytes: a line of the cache, or a word from each
// bank.

enum { WARP_LANES = 32, ROW_BYTES = 128, BYTE_PIXELS = 6, ROW_LEFT = 92, WARP_PICTURE_WIDTH = 970 };

// Each adds a sentence and a picture. If the addresses are none that a GPU takes, or do not come to
// the sample's cost, it adds nothing and returns false.
bool profile_add_sectors(GString *page, const struct warp_sample *sample);
bool profile_add_banks(GString *page, const struct warp_sample *sample, enum activity activity);

// profile_html_lanes.c

// From the multiple of 128 bytes at or before the buffer's start.
uint64_t lane_address(const struct warp_sample *sample, unsigned lane);

// The lanes that took part, and whose addresses lie in the same `unit` bytes as that of `lane`.
uint32_t lanes_beside(const struct warp_sample *sample, unsigned lane, unsigned unit);

// A box that stands for `lanes`, at `first_byte` of a row.
struct lane_box {
    const char *class;
    uint32_t lanes;
    unsigned first_byte, bytes;
    unsigned top, height;
};

void page_add_lane_box(GString *page, const struct warp_sample *sample, const struct lane_box *box);
