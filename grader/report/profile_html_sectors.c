// One warp's access to global memory: a row for each line of 128 bytes that it touches.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/render/page.h"
#include "grader/report/profile_pictures.h"
#include "grader/support/text.h"

enum { ROW_SECTORS = ROW_BYTES / SECTOR_BYTES, HEADING = 20, GAP = 4, ROOMY_ROWS = 8 };

struct row {
    uint64_t line;
    bool is_used[ROW_BYTES];
};

struct footprint {
    struct row rows[WARP_LANES];
    unsigned row_count, sectors, used_bytes;
};

static bool is_moved(const struct row *row, unsigned sector)
{
    return memchr(row->is_used + sector * SECTOR_BYTES, true, SECTOR_BYTES) != NULL;
}

static unsigned row_of(const struct footprint *footprint, uint64_t address)
{
    unsigned at = 0;
    while (at < footprint->row_count && footprint->rows[at].line != address / ROW_BYTES)
        at++;
    return at;
}

static int compare_rows(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    return (a->line > b->line) - (a->line < b->line);
}

static bool find_footprint(const struct warp_sample *sample, struct footprint *footprint)
{
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        if (!(sample->lanes >> lane & 1))
            continue;
        uint64_t address = lane_address(sample, lane);
        if (address % ROW_BYTES + sample->bytes > ROW_BYTES)
            return false;
        unsigned at = row_of(footprint, address);
        footprint->row_count += at == footprint->row_count;
        footprint->rows[at].line = address / ROW_BYTES;
        memset(footprint->rows[at].is_used + address % ROW_BYTES, true, sample->bytes);
    }
    qsort(footprint->rows, footprint->row_count, sizeof *footprint->rows, compare_rows);
    for (unsigned at = 0; at < footprint->row_count; at++) {
        for (unsigned sector = 0; sector < ROW_SECTORS; sector++)
            footprint->sectors += is_moved(&footprint->rows[at], sector);
        for (unsigned byte = 0; byte < ROW_BYTES; byte++)
            footprint->used_bytes += footprint->rows[at].is_used[byte];
    }
    return footprint->sectors > 0 && footprint->sectors == sample->cost;
}

static void add_sentence(GString *page, const struct footprint *footprint)
{
    unsigned moved = footprint->sectors * SECTOR_BYTES;
    unsigned needed = (footprint->used_bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
    g_string_append(page, "<p><b class=\"cost\">");
    page_add_counted(page, footprint->sectors, "sector", "sectors");
    g_string_append(page, "</b> in ");
    page_add_counted(page, footprint->row_count, "line", "lines");
    g_autofree char *digits = text_count(moved);
    page_add(page, " of the cache. The warp uses %u of the %s bytes that move (%.0f%%)",
             footprint->used_bytes, digits, 100 * share_of(footprint->used_bytes, moved));
    if (needed < footprint->sectors) {
        g_string_append(page, ", which would fit in ");
        page_add_counted(page, needed, "sector", "sectors");
    }
    g_string_append(page, ".</p>\n");
}

static void add_row(GString *page, const struct warp_sample *sample, const struct row *row,
                    unsigned top, unsigned height)
{
    // The first line may start before the array does.
    int64_t start = (int64_t)(row->line * ROW_BYTES) - sample->skew % ROW_BYTES;
    g_autofree char *digits = text_count((uint64_t)llabs(start));
    page_add(page, "<text class=\"end\" x=\"%d\" y=\"%u\">%s%s</text>", ROW_LEFT - 8,
             top + height / 2 + 4, start < 0 ? "−" : "", digits);
    for (unsigned sector = 0; sector < ROW_SECTORS; sector++)
        page_add(page, "<rect class=\"%s\" x=\"%u\" y=\"%u\" width=\"%d\" height=\"%u\"/>",
                 is_moved(row, sector) ? "sector" : "idle",
                 ROW_LEFT + sector * SECTOR_BYTES * BYTE_PIXELS, top, SECTOR_BYTES * BYTE_PIXELS,
                 height);
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        uint64_t address = lane_address(sample, lane);
        uint32_t lanes = lanes_beside(sample, lane, 1);
        if (lanes && (unsigned)__builtin_ctz(lanes) == lane && address / ROW_BYTES == row->line)
            page_add_lane_box(page, sample,
                              &(struct lane_box){"served", lanes, address % ROW_BYTES,
                                                 sample->bytes, top, height});
    }
    for (unsigned sector = 1; sector < ROW_SECTORS; sector++)
        page_add(page, "<path class=\"border\" d=\"M%u %uv%u\"/>",
                 ROW_LEFT + sector * SECTOR_BYTES * BYTE_PIXELS, top, height);
}

static void add_gap(GString *page, uint64_t lines, unsigned middle)
{
    unsigned right = ROW_LEFT + ROW_BYTES * BYTE_PIXELS;
    page_add(page,
             "<path class=\"gap\" d=\"M%d %uH%u\"/><text class=\"skipped\" x=\"%u\" y=\"%u\">",
             ROW_LEFT, middle, right + 6, right + 9, middle + 4);
    page_add_counted(page, lines, "line", "lines");
    g_string_append(page, "</text>\n");
}

bool profile_add_sectors(GString *page, const struct warp_sample *sample)
{
    struct footprint footprint = {0};
    if (!find_footprint(sample, &footprint))
        return false;
    add_sentence(page, &footprint);

    unsigned height = footprint.row_count > ROOMY_ROWS ? 13 : 24, top = HEADING;
    g_autoptr(GString) rows = g_string_new(NULL);
    bool has_gaps = false;
    for (unsigned at = 0; at < footprint.row_count; at++, top += height) {
        const struct row *row = &footprint.rows[at];
        if (at > 0 && row->line > row[-1].line + 1) {
            add_gap(rows, row->line - row[-1].line - 1, top + GAP / 2);
            top += GAP;
            has_gaps = true;
        }
        add_row(rows, sample, row, top, height);
    }
    page_add(page,
             "<div class=\"scrolls\"><svg class=\"sectors\" viewBox=\"0 0 %d %u\" role=\"group\" "
             "aria-label=\"Sectors\">\n<text class=\"end\" x=\"%d\" y=\"13\">from byte</text>",
             WARP_PICTURE_WIDTH, top + 2, ROW_LEFT - 8);
    for (unsigned sector = 0; sector < ROW_SECTORS; sector++)
        page_add(page, "<text class=\"middle\" x=\"%u\" y=\"13\">sector %u</text>",
                 ROW_LEFT + (2 * sector + 1) * SECTOR_BYTES * BYTE_PIXELS / 2, sector);
    if (has_gaps)
        page_add(page, "<text x=\"%d\" y=\"13\">left out</text>",
                 ROW_LEFT + ROW_BYTES * BYTE_PIXELS + 9);
    g_string_append_printf(
        page,
        "\n%s</svg></div>\n<p class=\"legend\"><span class=\"served\">used by that lane, or by "
        "&times;<i>n</i> lanes</span> <span class=\"wasted\">moved and not used</span> <span "
        "class=\"idle\">not moved</span></p>\n",
        rows->str);
    return true;
}
