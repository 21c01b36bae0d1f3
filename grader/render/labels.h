// Finds places in a chart for labels, clear of each other and of what is drawn.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct point {
    double x, y;
};

struct box {
    double left, top, right, bottom;
};

// Labels are set in a monospaced font of 13 pixels, so their size is known without a browser.
double label_width(const char *text);

struct label_layout {
    struct box frame;
    GArray *labels, *marks; // struct box
    GArray *thin;           // struct box: pieces of lines, which a leader may cross
};

struct label_layout label_layout_new(struct box frame);
void label_layout_clear(struct label_layout *layout);

void label_layout_avoid(struct label_layout *layout, struct box box);
void label_layout_avoid_line(struct label_layout *layout, struct point from, struct point to);

// Adds SVG: the lines of text, one under the other, in the free place that is nearest to `mark`,
// and a leader if that is far. Adds nothing if the chart has no room. `lines` ends with NULL.
void page_add_label(GString *page, struct label_layout *layout, const char *class,
                    struct point mark, const char *const *lines);
