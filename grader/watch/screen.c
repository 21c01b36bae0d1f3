#include "grader/watch/screen.h"

#include "grader/report/course.h"
#include "grader/report/hints.h"
#include "grader/report/terminal.h"
#include "grader/sets/files.h"
#include "grader/support/text.h"
#include "grader/watch/loop.h"

static void draw_grading(const struct screen *screen)
{
    const struct style *style = &screen->style;
    if (screen->result && screen->profiles) {
        tuning_print_case(stdout, screen->result, screen->tuning,
                          loop_detail(screen->tuning, screen->shows_all));
        return;
    }
    if (screen->result) {
        terminal_report(stdout, screen->result, screen->shows_all);
        return;
    }
    g_autofree char *file = text_printable(screen->file);
    g_autofree char *lesson = set_lesson(screen->set);
    if (style->columns > 0 || (!screen->first_failure && !screen->trouble)) {
        printf("%s%s: %s %s%s\n", style->bold, screen->set->name,
               screen->profiles ? "profiling" : "watching", file, style->plain);
        if (lesson)
            printf("The lesson is %s\n", lesson);
    }
    if (screen->suspicion && style->columns > 0)
        printf("\n%s%s%s\n", style->yellow, screen->suspicion, style->plain);
    if (screen->first_failure && !screen->profiles)
        printf("\nThe first failure, while larger cases run:\n%s", screen->first_failure);
}

static void draw_panel(const struct screen *screen)
{
    g_autoptr(GError) error = NULL;
    if (screen->panel != PANEL_NONE)
        putchar('\n');
    if (screen->panel == PANEL_HINT)
        hint_print(stdout, screen->hints, screen->hint_number);
    if (screen->panel == PANEL_LIST && !course_print(stdout, &error)) {
        g_autofree char *cause = text_printable(error->message);
        puts(cause);
    }
}

static void draw_keys(const struct screen *screen)
{
    putchar('\n');
    if (screen->result && screen->result->diagnosis.verdict == VERDICT_PASS &&
        !screen->result->is_partial)
        puts("Done. Press p to make it faster, or press n to go on.");
    loop_print_keys((const char *[]){
        "h", screen->panel == PANEL_HINT ? "next hint" : "hint", "n", "next set", "l", "list", "a",
        screen->tuning ? "lines" : "all findings", "p", screen->profiles ? "grade" : "profile", "r",
        "run again", "q", "quit", NULL});
}

void screen_draw(const struct screen *screen, enum screen_part changed)
{
    bool is_terminal = screen->style.columns > 0;
    status_line_show("");
    if (is_terminal)
        fputs("\033[H\033[2J", stdout);
    else if (changed == SCREEN_GRADING)
        putchar('\n');
    if (is_terminal || changed == SCREEN_GRADING)
        draw_grading(screen);
    if (is_terminal || changed == SCREEN_PANEL)
        draw_panel(screen);
    if (screen->trouble)
        printf("\n%scs344:%s %s\n", screen->style.red, screen->style.plain, screen->trouble);
    if (is_terminal || screen->result || screen->trouble)
        draw_keys(screen);
    fflush(stdout);
}

void screen_forget_grading(struct screen *screen)
{
    g_clear_pointer(&screen->first_failure, g_free);
    g_clear_pointer(&screen->suspicion, g_free);
    g_clear_pointer(&screen->tuning, tuning_free);
    g_clear_pointer(&screen->result, result_free);
    g_clear_pointer(&screen->trouble, g_free);
    screen->shows_all = false;
    screen->panel = PANEL_NONE;
}

void screen_clear(struct screen *screen)
{
    screen_forget_grading(screen);
    g_clear_pointer(&screen->file, g_free);
    g_clear_pointer(&screen->hints, g_ptr_array_unref);
    screen->hint_number = 0;
    screen->profiles = false;
}
