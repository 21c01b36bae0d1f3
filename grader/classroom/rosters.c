// Which rosters a set has: those that the run is given, or else those that its folder keeps.
#include <unistd.h>

#include "grader/classroom/folder.h"
#include "grader/classroom/gradebook.h"
#include "grader/support/paths.h"

static bool parse_given(const struct class_options *options, GError **error)
{
    GPtrArray *parsed = options->parsed_rosters;
    g_ptr_array_set_free_func(parsed, (GDestroyNotify)roster_unref);
    while (options->rosters[parsed->len]) {
        struct roster *roster = roster_read(options->rosters[parsed->len], error);
        if (!roster)
            return false;
        g_ptr_array_add(parsed, roster);
    }
    return true;
}

// Of one kind, a single roster is for all sets, and otherwise each set has its own. Moodle numbers
// its participants anew for each assignment.
bool rosters_read(const struct class_options *options, struct roster **rosters, GError **error)
{
    bool is_new = !folder_is_claimed(options->output);
    unsigned counts[PLATFORM_COUNT] = {0};
    if (!parse_given(options, error))
        return false;
    for (unsigned i = 0; i < options->parsed_rosters->len; i++) {
        struct roster *roster = options->parsed_rosters->pdata[i];
        if (counts[roster->platform]++ > options->set_index)
            continue;
        roster_unref(rosters[roster->platform]);
        rosters[roster->platform] = roster_ref(roster);
    }
    for (enum platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        if (counts[platform] > (platform == PLATFORM_CANVAS) &&
            counts[platform] != options->set_count)
            return fail(error, EXIT_USAGE, "give %s for each set, in their order.",
                        platform == PLATFORM_CANVAS ? "one roster from Canvas, or one"
                                                    : "one worksheet from Moodle");
        g_autofree char *own = folder_roster_path(options->output, platform_name(platform));
        g_autofree char *terms = folder_roster_path(options->term, platform_name(platform));
        const char *kept = terms && is_new ? terms : own;
        if (!counts[platform] && !options->forgets && g_file_test(kept, G_FILE_TEST_EXISTS) &&
            !(rosters[platform] = roster_read(kept, error)))
            return false;
    }
    return true;
}

static bool keep(const struct roster *roster, const char *folder, enum platform platform,
                 GError **error)
{
    g_autofree char *kept = folder_roster_path(folder, platform_name(platform)), *text = NULL;
    size_t bytes;
    if (!roster)
        unlink(kept);
    return !roster || (g_file_get_contents(roster->path, &text, &bytes, error) &&
                       file_write(kept, text, bytes, error));
}

bool rosters_keep(const struct class_options *options, struct roster *const *rosters,
                  GError **error)
{
    const struct roster *canvas = rosters[PLATFORM_CANVAS];
    bool is_for_term = options->term && canvas && g_strv_contains(options->rosters, canvas->path);
    return keep(canvas, options->output, PLATFORM_CANVAS, error) &&
           keep(rosters[PLATFORM_MOODLE], options->output, PLATFORM_MOODLE, error) &&
           (!is_for_term || keep(canvas, options->term, PLATFORM_CANVAS, error));
}
