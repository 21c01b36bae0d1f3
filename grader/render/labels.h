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

// Labels are set in a monospaced font of 12 pixels, so their size is known without a browser.
enum { LABEL_HEIGHT = 16 };
double label_width(const char *text);

struct label_layout {
    struct box frame;
    GArray *solid; // struct box: text and marks
    GArray *thin;  // struct box: pieces of lines, which a leader may cross
};

struct label_layout label_layout_new(struct box frame);
void label_layout_clear(struct label_layout *layout);

void label_layout_avoid(struct label_layout *layout, struct box box);
void label_layout_avoid_line(struct label_layout *layout, struct point from, struct point to);

// Takes the free place that is nearest to `mark`. False if the chart has none.
bool label_layout_place(struct label_layout *layout, struct point mark, double width,
                        struct box *place);

// Where a leader from `mark` meets the label.
struct point box_nearest(struct box box, struct point mark);
