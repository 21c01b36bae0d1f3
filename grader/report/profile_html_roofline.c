// Each kernel's speed against its work for a byte of DRAM traffic, under the card's limits.
//
// A kernel without floating-point work has no place on the usual chart. It gets a second one, whose
// work is instructions.
#include <math.h>

#include "grader/render/labels.h"
#include "grader/render/page.h"
#include "grader/report/profile_pictures.h"

enum { WIDTH = 960, HEIGHT = 430, RADIUS = 6, MAX_TICKS = 10 };
enum { MAX_LABELS = 20, MAX_STACK = 12, CROWD = 4 };
enum { SCHEDULERS = 4 }; // in a multiprocessor: each issues one instruction in a cycle

static const struct box FRAME = {66, 8, WIDTH - 24, HEIGHT - 46};

// With less than a flop in so many instructions of its threads, a kernel counts as having none.
static const double RARE_FLOPS = 100;

enum roof { ROOF_FP32, ROOF_FP64, ROOF_TENSOR, ROOF_ISSUE, ROOF_COUNT };

static const struct {
    const char *class, *words;
} ROOFS[ROOF_COUNT] = {
    {"fp32", "fp32"}, {"fp64", "fp64"}, {"tensor", "tensor cores"}, {"issue", "all schedulers"}};

struct mark {
    const struct kernel_profile *kernel;
    enum roof roof;
    double intensity; // infinite if it leaves DRAM alone
    double speed;     // for each second
};

struct axis {
    int low; // powers of ten
    double high;
};

struct chart {
    bool counts_flops;
    double bandwidth, peaks[ROOF_COUNT];
    bool shows[ROOF_COUNT];
    GArray *marks;
    struct axis x, y;
    struct label_layout labels;
};

static void find_peaks(struct chart *chart, const struct card_model *card)
{
    double cycles = card->multiprocessors * card->gigahertz * 1e9;
    chart->bandwidth = card->dram_gigabytes_per_second * 1e9;
    chart->peaks[ROOF_FP32] = 2 * card->fp32_lanes * cycles;
    chart->peaks[ROOF_FP64] = 2 * card->fp64_lanes * cycles;
    chart->peaks[ROOF_TENSOR] = 2 * card->tensor_multiply_adds * cycles;
    chart->peaks[ROOF_ISSUE] = SCHEDULERS * cycles;
}

// Its work is of the kind that keeps its units busy longest.
static struct mark mark_of(const struct chart *chart, const struct kernel_profile *kernel)
{
    const struct profile_counts *counts = &kernel->launches.counts;
    // PTX has instructions that the card never issues, so these are the model's.
    double issued =
        kernel->estimate.model.demand.busy[RESOURCE_ISSUE] / 1e6 * chart->peaks[ROOF_ISSUE];
    const double work[ROOF_COUNT] = {(double)counts->flops, (double)counts->double_flops,
                                     2 * (double)counts->tensor_multiply_adds, issued};
    enum roof roof = ROOF_FP32;
    for (enum roof other = ROOF_FP64; other < ROOF_ISSUE; other++)
        if (work[other] / chart->peaks[other] > work[roof] / chart->peaks[roof])
            roof = other;
    if (work[roof] == 0 || work[roof] * RARE_FLOPS < kernel_work(kernel))
        roof = ROOF_ISSUE;
    return (struct mark){kernel, roof,
                         counts->dram_bytes ? work[roof] / (double)counts->dram_bytes : INFINITY,
                         work[roof] / kernel->estimate.on_card * 1e6};
}

static int longer_first(const void *first, const void *second)
{
    double a = ((const struct mark *)first)->kernel->estimate.on_card;
    double b = ((const struct mark *)second)->kernel->estimate.on_card;
    return (a < b) - (a > b);
}

static void find_marks(struct chart *chart, const struct profile *profile)
{
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        struct mark mark = mark_of(chart, profile_kernel(profile, i));
        if ((mark.roof != ROOF_ISSUE) != chart->counts_flops || !isnormal(mark.speed) ||
            mark.speed < 0 || !(mark.intensity > 0))
            continue;
        g_array_append_val(chart->marks, mark);
        chart->shows[mark.roof] = true;
        chart->shows[ROOF_FP64] |= chart->counts_flops && mark.kernel->launches.counts.double_flops;
    }
    chart->shows[ROOF_FP32] = chart->counts_flops;
    g_array_sort(chart->marks, longer_first);
}

// With `margin` powers of ten to spare on each side.
static void axis_include(struct axis *axis, double value, double margin)
{
    if (!isfinite(value))
        return;
    axis->low = MIN(axis->low, (int)floor(log10(value) - margin));
    axis->high = MAX(axis->high, log10(value) + margin);
}

static void find_axes(struct chart *chart)
{
    chart->x = chart->y = (struct axis){INT_MAX, INT_MIN};
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++) {
        if (!chart->shows[roof])
            continue;
        axis_include(&chart->x, chart->peaks[roof] / chart->bandwidth, 1.1);
        axis_include(&chart->y, chart->peaks[roof], 0.4);
    }
    for (unsigned i = 0; i < chart->marks->len; i++) {
        axis_include(&chart->x, g_array_index(chart->marks, struct mark, i).intensity, 0.2);
        axis_include(&chart->y, g_array_index(chart->marks, struct mark, i).speed, 0.15);
    }
    // The slope enters from the left.
    axis_include(&chart->y, pow(10, chart->x.low) * chart->bandwidth, 0);
}

static struct point point_at(const struct chart *chart, double intensity, double speed)
{
    double x = share_of(log10(intensity) - chart->x.low, chart->x.high - chart->x.low);
    double y = share_of(log10(speed) - chart->y.low, chart->y.high - chart->y.low);
    return (struct point){FRAME.left + x * (FRAME.right - FRAME.left),
                          FRAME.bottom - y * (FRAME.bottom - FRAME.top)};
}

static struct point place_of(const struct chart *chart, const struct mark *mark)
{
    struct point at = point_at(chart, mark->intensity, mark->speed);
    return (struct point){MIN(at.x, FRAME.right - 2 * RADIUS), at.y};
}

// "66.9 T"
static char *with_prefix(double amount)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    int step = CLAMP((int)floor(log10(amount * 1.0005) / 3), 0, (int)G_N_ELEMENTS(prefixes) - 1);
    return g_strdup_printf("%.3g %s", amount / pow(1000, step), prefixes[step]);
}

static const char *unit_of(const struct chart *chart)
{
    return chart->counts_flops ? "FLOP/s" : " instructions/s";
}

static void add_axes(GString *page, const struct chart *chart)
{
    page_add(page, "<rect class=\"frame\" x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\"/>\n",
             FRAME.left, FRAME.top, FRAME.right - FRAME.left, FRAME.bottom - FRAME.top);
    for (int power = chart->x.low; power <= chart->x.high;
         power += 1 + (int)(chart->x.high - chart->x.low) / MAX_TICKS) {
        double x = point_at(chart, pow(10, power), 1).x;
        page_add(page,
                 "<path class=\"grid\" d=\"M%.1f %gV%g\"/><text class=\"middle\" x=\"%.1f\" "
                 "y=\"%g\">%g</text>\n",
                 x, FRAME.top, FRAME.bottom, x, FRAME.bottom + 17, pow(10, power));
    }
    for (int power = chart->y.low; power <= chart->y.high;
         power += 1 + (int)(chart->y.high - chart->y.low) / MAX_TICKS) {
        double y = point_at(chart, 1, pow(10, power)).y;
        g_autofree char *amount = with_prefix(pow(10, power));
        page_add(page,
                 "<path class=\"grid\" d=\"M%g %.1fH%g\"/><text class=\"end\" x=\"%g\" "
                 "y=\"%.1f\">%s</text>\n",
                 FRAME.left, y, FRAME.right, FRAME.left - 6, y + 4, amount);
    }
    const char *work = chart->counts_flops ? "Floating-point operations" : "Warp instructions";
    page_add(page,
             "<text class=\"middle\" x=\"%g\" y=\"%d\">%s for each byte of DRAM traffic</text>\n"
             "<text class=\"middle\" transform=\"translate(13 %g) rotate(-90)\">%s a "
             "second</text>\n",
             (FRAME.left + FRAME.right) / 2, HEIGHT - 6, work, (FRAME.top + FRAME.bottom) / 2,
             work);
}

static void add_roof(GString *page, struct chart *chart, const char *class, struct point from,
                     struct point to)
{
    page_add(page, "<path class=\"roof %s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", class, from.x, from.y,
             to.x, to.y);
    label_layout_avoid_line(&chart->labels, from, to);
}

static void add_roofs(GString *page, struct chart *chart)
{
    double highest = 0, least = pow(10, chart->x.low);
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++) {
        if (!chart->shows[roof])
            continue;
        double peak = chart->peaks[roof];
        highest = MAX(highest, peak);
        add_roof(page, chart, ROOFS[roof].class, point_at(chart, peak / chart->bandwidth, peak),
                 point_at(chart, INFINITY, peak));
    }
    add_roof(page, chart, "dram", point_at(chart, least, least * chart->bandwidth),
             point_at(chart, highest / chart->bandwidth, highest));

    for (enum roof roof = 0; roof < ROOF_COUNT; roof++) {
        if (!chart->shows[roof])
            continue;
        g_autofree char *peak = with_prefix(chart->peaks[roof]);
        g_autofree char *text =
            g_strdup_printf("%s: %s%s", ROOFS[roof].words, peak, unit_of(chart));
        struct point end = point_at(chart, INFINITY, chart->peaks[roof]);
        end.y += roof == ROOF_FP64 ? 11 : -11; // that of fp32 may lie just above it
        page_add_label(page, &chart->labels, ROOFS[roof].class,
                       (struct point){end.x - label_width(text) - 16, end.y},
                       (const char *[]){text, NULL});
    }
    g_autofree char *bandwidth = with_prefix(chart->bandwidth);
    g_autofree char *text = g_strdup_printf("DRAM: %sB/s", bandwidth);
    double middle = sqrt(least * highest / chart->bandwidth);
    struct point slope = point_at(chart, middle, middle * chart->bandwidth);
    page_add_label(page, &chart->labels, "dram",
                   (struct point){slope.x - label_width(text) - 16, slope.y - 8},
                   (const char *[]){text, NULL});
}

static double percent_of_roof(const struct chart *chart, const struct mark *mark)
{
    return 100 * mark->speed / fmin(chart->peaks[mark->roof], mark->intensity * chart->bandwidth);
}

static char *label_of(const struct chart *chart, const struct mark *mark)
{
    g_autofree char *name = kernel_short_name(mark->kernel);
    double percent = percent_of_roof(chart, mark);
    return percent < 1 ? g_strdup_printf("%s <1%%", name)
                       : g_strdup_printf("%s %.3g%%", name, round(percent));
}

// Points that lie on each other share one place for their names.
static void add_names(GString *page, struct chart *chart)
{
    const struct mark *marks = (const void *)chart->marks->data;
    unsigned count = MIN(chart->marks->len, MAX_LABELS);
    bool is_named[MAX_LABELS] = {false};
    for (unsigned i = 0; i < count; i++) {
        if (is_named[i])
            continue;
        struct point at = place_of(chart, &marks[i]);
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        for (unsigned j = i; j < count && names->len < MAX_STACK; j++) {
            struct point other = place_of(chart, &marks[j]);
            if (is_named[j] || hypot(other.x - at.x, other.y - at.y) > RADIUS)
                continue;
            g_ptr_array_add(names, label_of(chart, &marks[j]));
            is_named[j] = true;
        }
        g_ptr_array_add(names, NULL);
        page_add_label(page, &chart->labels, "name", at, (const char *const *)names->pdata);
    }
}

static void add_point(GString *page, const struct chart *chart, const struct mark *mark)
{
    struct point at = place_of(chart, mark);
    g_autofree char *speed = with_prefix(mark->speed);
    g_autofree char *traffic = g_format_size(mark->kernel->launches.counts.dram_bytes);
    page_add(
        page,
        "<circle class=\"point %s%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%d\"><title>%s\n%s%s, and %s "
        "of DRAM traffic\n%.3g%% of its roof</title></circle>\n",
        ROOFS[mark->roof].class, isfinite(mark->intensity) ? "" : " hollow", at.x, at.y, RADIUS,
        mark->kernel->name, speed, unit_of(chart), traffic, percent_of_roof(chart, mark));
}

static void add_caption(GString *page, const struct chart *chart)
{
    bool has_hollow = false, passes_roof = false;
    for (unsigned i = 0; i < chart->marks->len; i++) {
        const struct mark *mark = &g_array_index(chart->marks, struct mark, i);
        has_hollow |= !isfinite(mark->intensity);
        passes_roof |= mark->speed > chart->peaks[mark->roof];
    }
    g_string_append(page, "<figcaption>");
    if (!chart->counts_flops)
        g_string_append(page, "These kernels do little or no floating-point work, so their "
                              "instructions stand in for it. Needless instructions lift a point "
                              "too: judge a change by its time. ");
    g_string_append(
        page, "The percentage says how near a kernel is to the roof above it. Near the slope "
              "it waits for DRAM, and near a flat roof it is busy computing. Far below both, "
              "something else bounds it: see its bars under <a href=\"#kernels\">Kernels</a>.");
    if (has_hollow)
        g_string_append(page, " A hollow point has too little DRAM traffic to count.");
    if (passes_roof)
        g_string_append(page, " Some operations, such as those on pairs of halves or on 8-bit "
                              "matrices, are faster than their roof.");
    if (chart->marks->len > MAX_LABELS)
        page_add(page, " The %d longest kernels have labels. Point at another for its name.",
                 MAX_LABELS);
    g_string_append(page, "</figcaption>");
}

static void add_chart(GString *page, struct chart *chart)
{
    find_axes(chart);
    page_add(page,
             "<div class=\"card\"><figure id=\"%s\"><div class=\"scrolls\"><svg class=\"roofline\" "
             "viewBox=\"0 0 %d %d\" role=\"group\" aria-label=\"Roofline\">\n",
             chart->counts_flops ? "flops" : "instructions", WIDTH, HEIGHT);
    add_axes(page, chart);
    const struct mark *marks = (const void *)chart->marks->data;
    // In a crowd the labels keep their distance, so that each has a leader to say whose it is.
    double room = chart->marks->len > CROWD ? 2 * RADIUS : RADIUS;
    for (unsigned i = 0; i < chart->marks->len; i++) {
        struct point at = place_of(chart, &marks[i]);
        label_layout_avoid(&chart->labels,
                           (struct box){at.x - room, at.y - room, at.x + room, at.y + room});
    }
    add_roofs(page, chart);
    add_names(page, chart);
    // The longest kernel lies on top.
    for (unsigned i = chart->marks->len; i-- > 0;)
        add_point(page, chart, &marks[i]);
    g_string_append(page, "</svg></div>\n");
    add_caption(page, chart);
    g_string_append(page, "</figure></div>\n");
}

void profile_add_rooflines(GString *page, const struct profile *profile)
{
    bool has_heading = false;
    for (int counts_flops = 1; counts_flops >= 0; counts_flops--) {
        g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
        struct chart chart = {counts_flops, .marks = marks};
        find_peaks(&chart, &profile->card);
        find_marks(&chart, profile);
        if (marks->len == 0)
            continue;
        if (!has_heading)
            page_add_estimate_heading(page, profile, "roofline", "Roofline");
        has_heading = true;
        chart.labels = label_layout_new(FRAME);
        add_chart(page, &chart);
        label_layout_clear(&chart.labels);
    }
}
