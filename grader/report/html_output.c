#include "grader/report/html_output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "grader/render/page.h"
#include "grader/sets/compare.h"
#include "grader/support/text.h"
#include "utils/picture_file.h"

enum {
    MAX_PICTURE_SIDE = 1024, // a larger picture is shown with every second, third, ... pixel
    COARSE_SIDE = 200,       // up to here, pixels are drawn as squares
    MIN_PLOTTED = 4,         // the finding's own table says all about fewer values
    PLOT_LEFT = 90,
    PLOT_WIDTH = 860,
    PLOT_TOP = 8,
    PLOT_HEIGHT = 150,
    STRIP_HEIGHT = 22,
    PLOT_POINTS = 430,
};

static struct pixel pixel_at(const struct wrong_output *output, GBytes *values, size_t index)
{
    const uint8_t *bytes = g_bytes_get_data(values, NULL);
    if (output->type == ELEMENT_RGBA)
        return ((const struct pixel *)bytes)[index];
    return (struct pixel){bytes[index], bytes[index], bytes[index], 255};
}

// Red for a difference, over a pale copy of the expected picture by which to find one's way. One
// level is rounding, which every set allows.
static struct pixel difference_of(struct pixel expected, struct pixel got, bool shows_alpha)
{
    int difference = MAX(abs(expected.red - got.red), abs(expected.green - got.green));
    difference = MAX(difference, abs(expected.blue - got.blue));
    difference = MAX(difference, shows_alpha ? abs(expected.alpha - got.alpha) : 0);
    if (difference <= 1) {
        uint8_t grey = (uint8_t)(205 + (expected.red + expected.green + expected.blue) / 16);
        return (struct pixel){grey, grey, grey, 255};
    }
    int strength = MIN(difference, 32);
    return (struct pixel){255 - 2 * strength, 200 - 6 * strength, 90 - 2 * strength, 255};
}

static void add_picture(GString *page, const struct picture *picture, const char *caption)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = picture_encode(picture, ".png", &error);
    g_string_append(page, "<figure>");
    if (file) {
        g_autofree char *data =
            g_base64_encode(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
        page_add(page, "<img alt=\"%s\" class=\"%s\" ", caption,
                 MAX(picture->rows, picture->columns) <= COARSE_SIDE ? "coarse" : "fine");
        g_string_append_printf(page, "src=\"data:image/png;base64,%s\">", data);
    } else {
        g_autofree char *cause = text_printable(error->message);
        page_add(page, "<p class=\"faint\">No picture: %s</p>", cause);
    }
    page_add(page, "<figcaption>%s</figcaption></figure>\n", caption);
}

static void add_pictures(GString *page, const struct wrong_output *output, bool shows_alpha)
{
    size_t rows = output->count / output->columns;
    size_t step = (MAX(rows, output->columns) + MAX_PICTURE_SIDE - 1) / MAX_PICTURE_SIDE;
    enum { EXPECTED, GOT, DIFFERENCE, PICTURE_COUNT };
    struct picture pictures[PICTURE_COUNT];
    for (int which = 0; which < PICTURE_COUNT; which++)
        pictures[which] =
            picture_new((rows + step - 1) / step, (output->columns + step - 1) / step);

    // Of the pixels that share a place, one that differs is shown, so that a thin fault survives.
    for (size_t i = 0; i < output->count; i++) {
        size_t row = i / output->columns, column = i % output->columns;
        size_t place = row / step * pictures[GOT].columns + column / step;
        struct pixel expected = pixel_at(output, output->expected, i),
                     got = pixel_at(output, output->got, i);
        struct pixel difference = difference_of(expected, got, shows_alpha);
        if (row % step + column % step > 0 && difference.red == difference.blue)
            continue;
        pictures[EXPECTED].pixels[place] = expected;
        pictures[GOT].pixels[place] = got;
        pictures[DIFFERENCE].pixels[place] = difference;
    }

    static const char *const captions[] = {"Expected", "Got",
                                           "Difference: yellow from 2 levels, red from 32"};
    g_string_append(page, "<div class=\"pictures\">\n");
    for (int which = 0; which < PICTURE_COUNT; which++) {
        add_picture(page, &pictures[which], captions[which]);
        picture_free(&pictures[which]);
    }
    g_string_append(page, "</div>\n");
}

// NaN for what cannot be drawn.
static double value_at(const struct wrong_output *output, GBytes *array, size_t index)
{
    struct argument drawn = {
        .role = ROLE_OUTPUT, .type = output->type, .got = g_bytes_get_data(array, NULL)};
    double value = (double)element_get(output->type, drawn.got, index);
    bool is_unwritten = array == output->got && output->unwritten_count > 0 &&
                        element_bytes(output->type) > 1 && element_is_untouched(&drawn, index);
    return isfinite(value) && !is_unwritten ? value : NAN;
}

struct range {
    double low, high;
};

static struct range range_of(const struct wrong_output *output, GBytes *array, size_t start,
                             size_t end)
{
    struct range range = {INFINITY, -INFINITY};
    for (size_t i = start; i < end; i++) {
        range.low = fmin(range.low, value_at(output, array, i));
        range.high = fmax(range.high, value_at(output, array, i));
    }
    return range;
}

// Garbage must not flatten the expected values, so the axis stretches only so far for what was got.
static struct range axis_range(const struct wrong_output *output)
{
    struct range axis = range_of(output, output->expected, 0, output->count);
    struct range got = range_of(output, output->got, 0, output->count);
    double room = fmax(axis.high - axis.low, 1);
    axis.low = fmax(fmin(axis.low, got.low), axis.low - room);
    axis.high = fmin(fmax(axis.high, got.high), axis.high + room);
    if (!(axis.high > axis.low))
        return isfinite(axis.low) ? (struct range){axis.low - room, axis.low + room}
                                  : (struct range){0, 1};
    return axis;
}

static double plot_y(struct range axis, double value)
{
    double share = CLAMP((value - axis.low) / (axis.high - axis.low), 0, 1);
    return PLOT_TOP + 4 + (PLOT_HEIGHT - 8) * (1 - share);
}

// Where many values share a place, the line runs through their lowest and their highest.
static void add_curve(GString *page, const struct wrong_output *output, GBytes *array,
                      struct range axis, const char *class)
{
    size_t points = MIN(output->count, PLOT_POINTS);
    g_string_append_printf(page, "<path class=\"%s\" d=\"", class);
    char command = 'M';
    for (size_t point = 0; point < points; point++) {
        struct range values = range_of(output, array, point * output->count / points,
                                       (point + 1) * output->count / points);
        if (values.low > values.high) {
            command = 'M';
            continue;
        }
        double x = PLOT_LEFT + PLOT_WIDTH * ((double)point + 0.5) / (double)points;
        g_string_append_printf(page, "%c%.1f %.1fV%.1f", command, x, plot_y(axis, values.low),
                               plot_y(axis, values.high));
        command = 'L';
    }
    g_string_append(page, "\"/>\n");
}

static void add_label(GString *page, int x, int y, const char *anchor, const char *text)
{
    page_add(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, text);
}

static void add_curves(GString *page, const struct wrong_output *output)
{
    struct range axis = axis_range(output);
    page_add(page, "<rect class=\"frame\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n",
             PLOT_LEFT, PLOT_TOP, PLOT_WIDTH, PLOT_HEIGHT);
    add_curve(page, output, output->expected, axis, "expected");
    add_curve(page, output, output->got, axis, "got");
    int digits = element_is_real(output->type) ? 6 : 11;
    g_autofree char *high = g_strdup_printf("%.*g", digits, axis.high);
    g_autofree char *low = g_strdup_printf("%.*g", digits, axis.low);
    add_label(page, PLOT_LEFT - 6, PLOT_TOP + 10, "end", high);
    add_label(page, PLOT_LEFT - 6, PLOT_TOP + PLOT_HEIGHT, "end", low);
}

// A bar for each stretch of the output, as high as the share of it that is wrong.
static void add_strip(GString *page, const struct wrong_output *output, int top)
{
    page_add(page, "<rect class=\"right\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n",
             PLOT_LEFT, top, PLOT_WIDTH, STRIP_HEIGHT);
    size_t length = mismatch_stretch_length(output->count);
    for (size_t stretch = 0; stretch * length < output->count; stretch++) {
        size_t wrong = output->wrong_by_stretch[stretch], start = stretch * length;
        size_t count = MIN(length, output->count - start);
        if (wrong == 0)
            continue;
        double height = STRIP_HEIGHT * (0.25 + 0.75 * (double)wrong / (double)count);
        // The bars overlap a little, or rounding would leave gaps between them.
        double scale = PLOT_WIDTH / (double)output->count;
        page_add(page,
                 "<rect class=\"wrong\" shape-rendering=\"crispEdges\" x=\"%.2f\" y=\"%.1f\" "
                 "width=\"%.2f\" height=\"%.1f\">"
                 "<title>%zu to %zu: %zu wrong</title></rect>\n",
                 PLOT_LEFT + scale * (double)start, top + STRIP_HEIGHT - height,
                 fmax(scale * (double)count + 0.2, 3), height, start, start + count - 1, wrong);
    }
    g_autofree char *last = text_count(output->count - 1);
    add_label(page, PLOT_LEFT - 6, top + 15, "end", "wrong");
    add_label(page, PLOT_LEFT, top + STRIP_HEIGHT + 15, "start", "0");
    add_label(page, PLOT_LEFT + PLOT_WIDTH / 2, top + STRIP_HEIGHT + 15, "middle", "index");
    add_label(page, PLOT_LEFT + PLOT_WIDTH, top + STRIP_HEIGHT + 15, "end", last);
}

static void add_plot(GString *page, const struct wrong_output *output)
{
    bool has_curves = output->got && output->type != ELEMENT_RGBA;
    int strip_top = PLOT_TOP + (has_curves ? PLOT_HEIGHT + 6 : 0);
    page_add(page,
             "<figure><svg role=\"img\" aria-label=\"Where %s is wrong\" viewBox=\"0 0 %d %d\">\n",
             output->name, PLOT_LEFT + PLOT_WIDTH + 4, strip_top + STRIP_HEIGHT + 20);
    if (has_curves)
        add_curves(page, output);
    add_strip(page, output, strip_top);
    g_string_append(page, "</svg><figcaption>");
    if (has_curves)
        g_string_append(
            page, "<b class=\"key-expected\">Expected</b> (wide) and <b class=\"key-got\">got</b> "
                  "(thin). Values off the scale lie on its edge; unwritten ones are left out. ");
    g_string_append(page, "The strip is red where elements are wrong, and higher where more "
                          "are.</figcaption></figure>\n");
}

// The course case is the one that looks like something. Failing that, the largest shows most.
static const struct case_result *choose_mismatch(const struct result *result)
{
    const struct case_result *best = NULL;
    size_t best_merit = 0;
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        const struct wrong_output *output = one->wrong_output;
        if (!output || (output->count < MIN_PLOTTED && !output->is_picture))
            continue;
        size_t merit = one->test_case->tier == TIER_COURSE  ? SIZE_MAX
                       : one->test_case->tier == TIER_SCALE ? 1
                                                            : output->count + 1;
        if (merit > best_merit) {
            best = one;
            best_merit = merit;
        }
    }
    return best;
}

static void add_mismatch(GString *page, const struct case_result *one)
{
    const struct finding *finding = finding_list_error(one->findings, FINDING_MISMATCH);
    const struct wrong_output *output = one->wrong_output;
    g_autofree char *wrong = text_count(output->wrong_count);
    g_autofree char *all = text_count(output->count);
    page_add(page,
             "<h2 id=\"output\">Where the output is wrong</h2>\n<div class=\"card\">\n"
             "<p>In case <code>%s</code> (%s), %s of the %s %s of <code>%s</code> %s wrong.</p>\n",
             one->test_case->name, one->test_case->description, wrong, all,
             output->is_picture ? "pixels" : "elements", output->name,
             output->wrong_count == 1 ? "is" : "are");
    if (output->is_picture && output->got)
        add_pictures(page, output, g_strcmp0(finding->pattern, "wrong_alpha") == 0);
    else
        add_plot(page, output);
    g_string_append(page, "</div>\n");
}

void html_add_output(GString *page, const struct result *result)
{
    const struct case_result *mismatch = choose_mismatch(result);
    if (mismatch) {
        add_mismatch(page, mismatch);
        return;
    }
    for (unsigned i = 0; i < result->cases->len; i++) {
        const struct case_result *one = result->cases->pdata[i];
        if (!one->right_picture || !one->right_picture->got)
            continue;
        page_add(page,
                 "<h2 id=\"output\">Output</h2>\n<div class=\"card\">\n<p>In case <code>%s</code> "
                 "(%s), <code>%s</code> is right.</p>\n",
                 one->test_case->name, one->test_case->description, one->right_picture->name);
        add_pictures(page, one->right_picture, false);
        g_string_append(page, "</div>\n");
        return;
    }
}
