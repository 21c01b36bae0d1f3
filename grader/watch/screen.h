// What watch shows: the latest grading or profile, a panel that a key asked for, and the keys.
#pragma once

#include "grader/render/style.h"
#include "grader/tuning/tuning.h"

enum panel { PANEL_NONE, PANEL_HINT, PANEL_LIST };

struct screen {
    struct style style;
    const struct problem_set *set;
    char *file;
    bool profiles; // each save is profiled, and not graded

    // Of the latest grading; each may be NULL.
    char *first_failure, *suspicion;
    struct result *result;
    struct tuning *tuning;
    char *trouble; // why there is no result, or why a key did not work
    bool shows_all;

    enum panel panel;
    GPtrArray *hints; // NULL until one is asked for
    unsigned hint_number;
};

enum screen_part { SCREEN_GRADING = 1, SCREEN_PANEL = 2 };

// A terminal is drawn afresh. A pipe or a file gets just the part that has changed.
void screen_draw(const struct screen *screen, enum screen_part changed);

void screen_forget_grading(struct screen *screen);
void screen_clear(struct screen *screen);
