// Watching a whole program. It is checked on a thread of its own, so that keys and saves are
// noticed while it runs.
#include <stdatomic.h>
#include <string.h>

#include "grader/check/show.h"
#include "grader/render/style.h"
#include "grader/support/text.h"
#include "grader/watch/loop.h"
#include "grader/watch/watch.h"

enum { SHOWN_LINES = 20 }; // of what it printed

struct program_watch {
    struct loop loop;
    const struct check_options *checking, *profiling; // see watch_program()
    const GError *refusal;
    bool profiles;                // each save is profiled, and not just checked
    struct check_options options; // of the latest run
    GCancellable *cancellable;
    bool shows_all;

    GThread *thread; // NULL between checks, when the next two are ours
    struct check_result *result;
    GError *error;
    struct tuning *tuning; // of that result, or NULL
    atomic_bool has_ended;
    volatile sig_atomic_t wants_stop;
    char *_Atomic step; // the latest, until it is shown
};

static void note_step(void *context, const char *step)
{
    struct program_watch *watch = context;
    g_free(atomic_exchange(&watch->step, g_strconcat(*step ? step : "running", " ...", NULL)));
}

static void note_progress(void *context, const struct progress_record *progress)
{
    struct program_watch *watch = context;
    if (progress)
        g_free(atomic_exchange(&watch->step, check_progress_words(progress)));
}

static void *check_in_background(void *context)
{
    struct program_watch *watch = context;
    watch->result = check_program(watch->loop.lab, &watch->options, &watch->error);
    watch->has_ended = true;
    return NULL;
}

static void print_output(const struct program_watch *watch, const struct style *style)
{
    g_autofree char *all = printed_text(&watch->result->out);
    g_autofree char *text = text_printable(all);
    const char *start = g_strchomp(text) + strlen(text);
    for (unsigned lines = 0;
         start > text && (start[-1] != '\n' || watch->shows_all || ++lines < SHOWN_LINES);)
        start--;
    if (*text)
        printf("%s--- %s ---%s\n%s\n\n", style->faint,
               start == text ? "your output" : "the end of your output", style->plain, start);
}

static void print_result(const struct program_watch *watch, const struct style *style)
{
    if (!watch->tuning || watch->shows_all)
        print_output(watch, style);
    if (watch->profiles)
        tuning_print_program(stdout, stdout, watch->result, watch->tuning,
                             loop_detail(watch->tuning, watch->shows_all));
    else
        check_print(stdout, watch->result, watch->shows_all);
}

static void draw(const struct program_watch *watch)
{
    struct style style = style_for(stdout);
    status_line_show("");
    fputs(style.columns ? "\033[H\033[2J" : "\n", stdout);
    if (watch->thread) {
        g_autofree char *file = text_printable(watch->loop.saves.paths->pdata[0]);
        printf("%s%s: watching %s%s\n", style.bold, watch->profiles ? "profile" : "check", file,
               style.plain);
    } else if (watch->result) {
        print_result(watch, &style);
    } else {
        g_autofree char *trouble = text_printable(watch->error->message);
        printf("%scs344:%s %s\n", style.red, style.plain, trouble);
    }
    if (style.columns || !watch->thread) {
        putchar('\n');
        loop_print_keys((const char *[]){watch->thread ? "s" : "a",
                                         watch->thread   ? "stop, and show where it is"
                                         : watch->tuning ? "lines and output"
                                                         : "all findings and output",
                                         "p", watch->profiles ? "check" : "profile", "r",
                                         "run again", "q", "quit", NULL});
    }
    fflush(stdout);
}

static void forget_check(struct program_watch *watch)
{
    g_cancellable_cancel(watch->cancellable);
    g_clear_pointer(&watch->thread, g_thread_join);
    g_cancellable_reset(watch->cancellable);
    g_clear_pointer(&watch->tuning, tuning_free);
    g_clear_pointer(&watch->result, check_result_free);
    g_clear_error(&watch->error);
    g_free(atomic_exchange(&watch->step, NULL));
    watch->shows_all = false;
    watch->has_ended = false;
    watch->wants_stop = false;
}

static void check_again(struct program_watch *watch)
{
    forget_check(watch);
    const struct check_options *options = watch->profiles ? watch->profiling : watch->checking;
    if (options) {
        watch->options = *options;
        watch->options.cancellable = watch->cancellable;
        watch->options.interrupt = &watch->wants_stop;
        watch->options.keeps_stderr_apart = false;
        watch->options.prints_to_terminal = true;
        watch->options.observer = (struct check_observer){note_step, NULL, note_progress, watch};
        watch->thread = g_thread_new("checking", check_in_background, watch);
    } else {
        watch->error = g_error_copy(watch->refusal);
    }
    draw(watch);
}

static void show_news(struct program_watch *watch)
{
    g_autofree char *step = atomic_exchange(&watch->step, NULL);
    if (step)
        status_line_show(step);
    if (!watch->has_ended)
        return;
    g_clear_pointer(&watch->thread, g_thread_join);
    if (watch->result && watch->profiles)
        watch->tuning = tuning_of_program(&watch->options, watch->result);
    // The compiler has said which headers it found through -I.
    const GPtrArray *files = watch->result ? watch->result->diagnosis.source->files : NULL;
    for (unsigned i = 0; files && i < files->len; i++)
        saves_add(&watch->loop.saves, ((const struct source_file *)files->pdata[i])->path);
    draw(watch);
}

bool watch_program(const struct check_options *checking, const struct check_options *profiling,
                   const GError *refusal, GError **error)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    struct program_watch watch = {.checking = checking,
                                  .profiling = profiling,
                                  .refusal = refusal,
                                  .cancellable = cancellable};
    g_auto(GStrv) files = nvcc_line_files(checking->line, false);
    if (!check_files(checking->line, error) || !loop_open(&watch.loop, error))
        return false;
    watch.loop.saves = saves_open(*files);
    for (char **file = files; *file; file++)
        saves_add(&watch.loop.saves, *file);

    check_again(&watch);
    for (int key; loop_turn(&watch.loop, &key);) {
        watch.wants_stop |= key == 's';
        watch.profiles ^= key == 'p';
        if (key == 'r' || key == 'p') {
            check_again(&watch);
        } else if (watch.thread) {
            show_news(&watch);
        } else if (key == 'a') {
            watch.shows_all = !watch.shows_all;
            draw(&watch);
        }
    }
    forget_check(&watch);
    loop_close(&watch.loop);
    return true;
}
