#include "grader/watch/watch.h"

#include <sys/stat.h>

#include "grader/grading/progress.h"
#include "grader/report/hints.h"
#include "grader/sets/registry.h"
#include "grader/support/text.h"
#include "grader/watch/attempt.h"
#include "grader/watch/loop.h"
#include "grader/watch/screen.h"

struct watch {
    struct loop loop;
    struct grade_options options;
    const struct card_model *card;
    struct attempt *attempt; // NULL between gradings
    struct screen screen;
};

static bool is_passed(const struct progress *progress)
{
    return progress->state == PROGRESS_PASSED && !progress->has_changed;
}

const struct problem_set *watch_choose_set(GError **error)
{
    const struct problem_set *const *sets = course_sets(error), *chosen = NULL;
    if (!sets)
        return NULL;
    time_t latest = 0;
    for (const struct problem_set *const *set = sets; *set; set++) {
        struct progress progress;
        if (!progress_read(*set, &progress, error))
            return NULL;
        g_autofree char *file = student_file(*set);
        struct stat status;
        time_t saved = stat(file, &status) == 0 ? status.st_mtime : 0;
        if (!is_passed(&progress) && (!chosen || saved > latest)) {
            chosen = *set;
            latest = saved;
        }
    }
    return chosen ? chosen : sets[0];
}

// The first after `current` that has not been passed, going round. If all have, just the next.
static const struct problem_set *set_after(const struct problem_set *current)
{
    const struct problem_set *const *sets = course_sets(NULL);
    if (!sets)
        return current;
    size_t count = 1, index = 0;
    for (; sets[count]; count++)
        index = sets[count] == current ? count : index;
    for (size_t step = 1; step < count; step++) {
        const struct problem_set *set = sets[(index + step) % count];
        struct progress progress;
        if (!progress_read(set, &progress, NULL) || !is_passed(&progress))
            return set;
    }
    return sets[(index + 1) % count];
}

static void note_trouble(struct screen *screen, const GError *error)
{
    g_free(screen->trouble);
    screen->trouble = text_printable(error->message);
}

static void grade_again(struct watch *watch)
{
    g_clear_pointer(&watch->attempt, attempt_end);
    screen_forget_grading(&watch->screen);
    screen_draw(&watch->screen, SCREEN_GRADING);
    watch->attempt =
        attempt_start(watch->loop.lab, &watch->options, watch->screen.profiles ? watch->card : NULL,
                      &watch->screen.style);
}

static bool turn_to(struct watch *watch, const struct problem_set *set, GError **error)
{
    if (!student_file_create(set, NULL, error))
        return false;
    g_clear_pointer(&watch->attempt, attempt_end);
    screen_clear(&watch->screen);
    saves_close(&watch->loop.saves);

    // A case belongs to its set.
    if (set != watch->options.set)
        watch->options.only_case = NULL;
    watch->options.set = watch->screen.set = set;
    watch->options.file = watch->screen.file = student_file(set);
    watch->loop.saves = saves_open(watch->screen.file);
    grade_again(watch);
    return true;
}

static void show_news(struct watch *watch)
{
    struct screen *screen = &watch->screen;
    struct attempt_news news = attempt_take_news(watch->attempt);
    g_autofree char *step = news.step;
    g_autoptr(GError) error = news.error;
    if (news.first_failure)
        screen->first_failure = news.first_failure;
    if (news.suspicion)
        screen->suspicion = news.suspicion;

    if (news.result || error) {
        g_clear_pointer(&watch->attempt, attempt_end);
        screen->result = news.result;
        screen->tuning = news.tuning;
        if (news.result && !progress_record(news.result, &error))
            g_prefix_error(&error, "your progress was not saved: ");
        if (error)
            note_trouble(screen, error);
    }
    if (news.first_failure || (news.suspicion && screen->style.columns > 0) || !watch->attempt)
        screen_draw(screen, SCREEN_GRADING);
    if (step && watch->attempt) {
        g_autofree char *line = g_strconcat(step, " ...", NULL);
        status_line_show(line);
    }
}

// A hint that has been on the screen before comes back first, and only the next key reveals a new
// one. After the last, the first comes round again.
static bool show_hint(struct screen *screen, GError **error)
{
    unsigned seen;
    if (!screen->hints && !(screen->hints = hints_read(screen->set, error)))
        return false;
    if (!progress_read_hints(screen->set, &seen, error))
        return false;
    if (screen->panel == PANEL_HINT)
        screen->hint_number = screen->hint_number % screen->hints->len + 1;
    else
        screen->hint_number = CLAMP(seen, 1, screen->hints->len);
    screen->panel = PANEL_HINT;
    return screen->hint_number <= seen ||
           progress_record_hints(screen->set, screen->hint_number, error);
}

static void answer_key(struct watch *watch, int key)
{
    struct screen *screen = &watch->screen;
    g_autoptr(GError) error = NULL;
    switch (key) {
    case 'r':
        grade_again(watch);
        return;
    case 'p':
        screen->profiles = !screen->profiles;
        grade_again(watch);
        return;
    case 'n':
        if (turn_to(watch, set_after(screen->set), &error))
            return;
        break;
    case 'h':
        show_hint(screen, &error);
        break;
    case 'l':
        screen->panel =
            screen->panel == PANEL_LIST && screen->style.columns ? PANEL_NONE : PANEL_LIST;
        break;
    case 'a':
        screen->shows_all = !screen->shows_all;
        screen->panel = PANEL_NONE;
        break;
    default:
        return;
    }
    if (error)
        note_trouble(screen, error);
    screen_draw(screen, key == 'a' ? SCREEN_GRADING : SCREEN_PANEL);
}

bool watch_run(const struct grade_options *options, const struct card_model *card, GError **error)
{
    struct watch watch = {.options = *options, .card = card, .screen.style = style_for(stdout)};
    if (!loop_open(&watch.loop, error))
        return false;
    bool has_started = turn_to(&watch, options->set, error);
    for (int key; has_started && loop_turn(&watch.loop, &key);) {
        answer_key(&watch, key);
        if (watch.attempt)
            show_news(&watch);
    }
    g_clear_pointer(&watch.attempt, attempt_end);
    screen_clear(&watch.screen);
    loop_close(&watch.loop);
    return has_started;
}
