#include "grader/render/labels.h"

#include <math.h>

#include "grader/render/page.h"

enum { NEAREST = 10, FARTHEST = 400, RING_STEP = 9, DIRECTIONS = 24, PIECE = 4 };

static const double COLUMN_WIDTH = 7.9, LINE_HEIGHT = 17;

struct size {
    double width, height;
};

double label_width(const char *text)
{
    unsigned columns = 0;
    for (; *text; text = g_utf8_next_char(text))
        columns += 1 + g_unichar_iswide(g_utf8_get_char(text));
    return columns * COLUMN_WIDTH;
}

struct label_layout label_layout_new(struct box frame)
{
    return (struct label_layout){frame, g_array_new(FALSE, FALSE, sizeof frame),
                                 g_array_new(FALSE, FALSE, sizeof frame),
                                 g_array_new(FALSE, FALSE, sizeof frame)};
}

void label_layout_clear(struct label_layout *layout)
{
    g_array_unref(layout->labels);
    g_array_unref(layout->marks);
    g_array_unref(layout->thin);
}

void label_layout_avoid(struct label_layout *layout, struct box box)
{
    g_array_append_val(layout->marks, box);
}

static unsigned piece_count(struct point from, struct point to)
{
    return (unsigned)(hypot(to.x - from.x, to.y - from.y) / PIECE) + 1;
}

static struct box piece_of(struct point from, struct point to, double share)
{
    double x = from.x + share * (to.x - from.x), y = from.y + share * (to.y - from.y);
    return (struct box){x - 1, y - 1, x + 1, y + 1};
}

void label_layout_avoid_line(struct label_layout *layout, struct point from, struct point to)
{
    for (unsigned i = 0, count = piece_count(from, to); i < count; i++) {
        struct box piece = piece_of(from, to, (double)i / count);
        g_array_append_val(layout->thin, piece);
    }
}

static bool touches(const GArray *boxes, struct box box)
{
    for (unsigned i = 0; i < boxes->len; i++) {
        const struct box *other = &g_array_index(boxes, struct box, i);
        if (box.left < other->right && other->left < box.right && box.top < other->bottom &&
            other->top < box.bottom)
            return true;
    }
    return false;
}

static struct point box_nearest(struct box box, struct point mark)
{
    return (struct point){CLAMP(mark.x, box.left, box.right), CLAMP(mark.y, box.top, box.bottom)};
}

// It starts among the marks that lie on top of its own, so its first pieces may touch those.
static bool leader_is_clear(const struct label_layout *layout, struct point from, struct point to)
{
    for (unsigned i = 0, count = piece_count(from, to); i < count; i++) {
        struct box piece = piece_of(from, to, (double)i / count);
        if (touches(layout->labels, piece) ||
            (i * PIECE >= 2 * NEAREST && touches(layout->marks, piece)))
            return false;
    }
    return true;
}

// Even directions turn one way from the right, and odd ones the other.
static struct box candidate(const struct box *frame, struct point mark, struct size size,
                            unsigned distance, unsigned direction)
{
    unsigned turns = (direction + 1) / 2;
    double angle = (direction % 2 ? 2 : -2) * G_PI * turns / DIRECTIONS;
    double left = mark.x + distance * cos(angle) - size.width * CLAMP(0.5 - 2 * cos(angle), 0, 1);
    double top = mark.y + distance * sin(angle) - size.height * CLAMP(0.5 - sin(angle), 0, 1);
    left = CLAMP(left, frame->left + PIECE, frame->right - PIECE - size.width);
    top = CLAMP(top, frame->top, frame->bottom - size.height);
    return (struct box){left, top, left + size.width, top + size.height};
}

enum strictness { WITH_CLEAR_LEADER, CLEAR_OF_LINES, CLEAR_OF_TEXT };

static bool find_place(const struct label_layout *layout, struct point mark, struct size size,
                       enum strictness strictness, struct box *place)
{
    for (unsigned distance = NEAREST; distance < FARTHEST; distance += RING_STEP) {
        for (unsigned direction = 0; direction < DIRECTIONS; direction++) {
            *place = candidate(&layout->frame, mark, size, distance, direction);
            if (!touches(layout->labels, *place) && !touches(layout->marks, *place) &&
                (strictness == CLEAR_OF_TEXT || !touches(layout->thin, *place)) &&
                (strictness != WITH_CLEAR_LEADER ||
                 leader_is_clear(layout, mark, box_nearest(*place, mark))))
                return true;
        }
    }
    return false;
}

void page_add_label(GString *page, struct label_layout *layout, const char *class,
                    struct point mark, const char *const *lines)
{
    struct size size = {0};
    for (unsigned i = 0; lines[i]; i++)
        size = (struct size){MAX(size.width, label_width(lines[i])), size.height + LINE_HEIGHT};
    struct box place;
    if (!find_place(layout, mark, size, WITH_CLEAR_LEADER, &place) &&
        !find_place(layout, mark, size, CLEAR_OF_LINES, &place)) {
        // Lines that have no room together may find it one by one.
        if (lines[0] && lines[1]) {
            for (unsigned i = 0; lines[i]; i++)
                page_add_label(page, layout, class, mark, (const char *[]){lines[i], NULL});
            return;
        }
        if (!find_place(layout, mark, size, CLEAR_OF_TEXT, &place))
            return;
    }
    struct point end = box_nearest(place, mark);
    struct box taken = {place.left - PIECE, place.top, place.right + PIECE, place.bottom};
    g_array_append_val(layout->labels, taken);
    label_layout_avoid_line(layout, mark, end);

    if (hypot(end.x - mark.x, end.y - mark.y) > NEAREST + 1)
        page_add(page, "<path class=\"leader\" d=\"M%.1f %.1fL%.1f %.1f\"/>", mark.x, mark.y, end.x,
                 end.y);
    // A bracket holds several lines together, on the side of their mark.
    if (size.height > LINE_HEIGHT)
        page_add(page, "<path class=\"leader\" d=\"M%.1f %.1fV%.1f\"/>",
                 2 * mark.x < place.left + place.right ? place.left - 2 : place.right + 2,
                 place.top + 2, place.bottom - 2);
    for (unsigned i = 0; lines[i]; i++)
        page_add(page, "<text class=\"label %s\" x=\"%.1f\" y=\"%.1f\">%s</text>\n", class,
                 place.left, place.top + (i + 0.75) * LINE_HEIGHT, lines[i]);
}
