#include "grader/classroom/labels.h"

#include <string.h>

#include "grader/classroom/students.h"

// Moodle, Canvas with anonymous grading, and Canvas, where a link or a text has no attachment.
enum { MOODLE_FORMAT, ANONYMOUS_FORMAT, CANVAS_FORMAT, FORMAT_COUNT };
static const char *const formats[FORMAT_COUNT] = {
    "^(?<name>.+)_(?<id>\\d+)_assignsubmission_[a-z]+_?(?<file>.*)$",
    "^(?<late>LATE_)?(?<name>anon_[[:alnum:]]+)_((?<attachment>\\d+)_)?(?<file>.+)$",
    ("^(?<name>.{SKIP,}?)(?<late>_LATE|_late)?_(?<id>\\d+)_"
     "((?<attachment>\\d+)_|(?=(link|text)\\.html$))(?<file>.+)$"),
};

void label_clear(struct label *label)
{
    g_free(label->name);
    g_free(label->id);
    g_free(label->file);
}

static char *fetch(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);
    return text ? text : g_strdup("");
}

// With a name of at least `skip` characters.
static bool read_format(const char *top, int format, long skip, struct label *label)
{
    g_autoptr(GString) pattern = g_string_new(formats[format]);
    g_autofree char *count = g_strdup_printf("%ld", skip);
    g_string_replace(pattern, "SKIP", count, 1);
    g_autoptr(GRegex) regex = g_regex_new(pattern->str, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, top, 0, &match))
        return false;
    g_autofree char *late = fetch(match, "late"), *attachment = fetch(match, "attachment");
    *label = (struct label){
        .name = fetch(match, "name"),
        .id = fetch(match, "id"),
        .file = fetch(match, "file"),
        .attachment = g_ascii_strtoull(attachment, NULL, 10),
        .is_late = *late != '\0',
        .platform = format == MOODLE_FORMAT ? PLATFORM_MOODLE : PLATFORM_CANVAS,
    };
    return true;
}

static int certainty(const struct label *label, const struct roster *canvas)
{
    const struct enrolment *enrolment = roster_find(canvas, label->id);
    return 4 * label->is_late + (enrolment ? 1 + name_may_derive(label->name, enrolment->name) : 0);
}

// A group's name may end in numbers, as in group_1_501_9001_scan.cu, and a file's may begin with
// them. Without a roster, a number of one or two digits before two longer ones is part of the name.
static void weigh_readings(const char *top, const struct roster *canvas, struct label *best)
{
    struct label next;
    for (long skip = g_utf8_strlen(best->name, -1) + (best->is_late ? 6 : 1);
         read_format(top, CANVAS_FORMAT, skip, &next);) {
        skip = g_utf8_strlen(next.name, -1) + (next.is_late ? 6 : 1);
        size_t digits = strlen(best->id);
        int lead = certainty(&next, canvas) - certainty(best, canvas);
        bool is_longer = digits <= 2 && strlen(next.id) > digits && next.attachment >= 100;
        if (lead > 0 || (lead == 0 && is_longer)) {
            label_clear(best);
            *best = next;
            best->is_doubtful = lead == 0;
        } else {
            best->is_doubtful |= lead == 0 && strlen(next.id) >= digits;
            label_clear(&next);
        }
    }
}

bool read_platform_label(const char *top, bool is_folder, const struct roster *canvas,
                         struct label *label)
{
    for (int format = 0; format < (is_folder ? ANONYMOUS_FORMAT : FORMAT_COUNT); format++) {
        if (!read_format(top, format, 0, label))
            continue;
        if (format == CANVAS_FORMAT)
            weigh_readings(top, canvas, label);
        return true;
    }
    return false;
}

struct label read_label(const char *top, bool is_folder, const struct roster *canvas)
{
    struct label label;
    if (read_platform_label(top, is_folder, canvas, &label))
        return label;
    g_autofree char *stem = is_folder ? g_strdup(top) : name_stem(top);
    g_autoptr(GRegex) marks =
        g_regex_new("(?<=.)(_LATE|_late| ?\\(\\d+\\)|(?i)[ _-]attempt[ _-]?\\d+)+$", 0, 0, NULL);
    char *name = g_regex_replace_literal(marks, stem, -1, 0, "", 0, NULL);
    return (struct label){
        .name = name,
        .id = g_strdup(""),
        // The name of a folder stays in the path if it tells attempts apart.
        .file = g_strdup(is_folder && g_str_equal(name, top) ? "" : top),
        .is_late = name_matches("_late", stem + strlen(name)),
        .platform = PLATFORM_NONE,
    };
}

char *top_of(const struct upload *upload, size_t skip, bool *is_folder)
{
    const char *path = upload->path + skip;
    char *top = g_strndup(path, strcspn(path, "/"));
    *is_folder = (upload->is_folder || strchr(path, '/')) && !name_is_archive(top);
    return top;
}
