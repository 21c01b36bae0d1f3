// One line for each set, then what to do next.
#include "grader/report/course.h"

#include <string.h>

#include "grader/grading/progress.h"
#include "grader/render/style.h"
#include "grader/sets/registry.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

static char *describe(const struct progress *progress, const struct style *style)
{
    const char *since = progress->has_changed ? ", changed since" : "";
    switch (progress->state) {
    case PROGRESS_NOT_STARTED:
        return g_strconcat(style->faint, "not started", style->plain, NULL);
    case PROGRESS_STARTED:
        return g_strdup("started");
    case PROGRESS_FAILED:
        return g_strdup_printf("%sfailed%s, %g/%g%s", style->red, style->plain, progress->score,
                               progress->max_score, since);
    default:
        return g_strconcat(*since ? style->yellow : style->green, "passed", since, style->plain,
                           NULL);
    }
}

const char *course_track(const struct problem_set *set)
{
    return set->track ? set->track : set->elective ? "Electives" : "The course";
}

bool course_print(FILE *stream, GError **error)
{
    struct style style = style_for(stream);
    const struct problem_set *const *sets = course_sets(error);
    if (!sets)
        return false;
    int name_width = 0, title_width = 0;
    for (const struct problem_set *const *set = sets; *set; set++) {
        name_width = MAX(name_width, (int)strlen((*set)->name));
        title_width = MAX(title_width, (int)strlen((*set)->title));
    }

    g_autofree char *next = NULL;
    unsigned count = 0, passed = 0;
    for (const struct problem_set *const *set = sets; *set; set++, count++) {
        struct progress progress;
        if (!progress_read(*set, &progress, error))
            return false;
        if (set == sets || !g_str_equal(course_track(set[0]), course_track(set[-1])))
            fprintf(stream, "%s%s%s\n", style.bold, course_track(*set), style.plain);
        g_autofree char *state = describe(&progress, &style);
        fprintf(stream, "  %-*s  %-3s  %-*s  %s\n", name_width, (*set)->name,
                (*set)->alias ? (*set)->alias : "", title_width, (*set)->title, state);
        if (progress.state == PROGRESS_PASSED && !progress.has_changed)
            passed++;
        else if (!next)
            next = g_strjoin(" ", progress.state == PROGRESS_NOT_STARTED ? "start" : "grade",
                             (*set)->name, NULL);
    }

    g_autofree char *program = text_shell_word(program_name());
    fprintf(stream, "\n%u of %u passed.", passed, count);
    if (next)
        fprintf(stream, " Next: %s %s", program, next);
    fputc('\n', stream);
    return true;
}
