// What watching a set and watching a program have in common: keys, saves and a clean end.
#pragma once

#include "grader/compile/lab.h"
#include "grader/tuning/tuning.h"
#include "grader/watch/keyboard.h"
#include "grader/watch/saves.h"

struct loop {
    struct lab *lab;
    struct keyboard keyboard;
    struct saves saves;
};

bool loop_open(struct loop *loop, GError **error);

// Waits a moment, and gives the key that was pressed, or KEY_NONE; a save counts as 'r'. Returns
// false when it is time to quit.
bool loop_turn(struct loop *loop, int *key);

// Does not return if a signal ended the loop. Nothing may still be running in the lab.
void loop_close(struct loop *loop);

// A profile has to fit the screen, so its lines wait for the key that shows all. `tuning` is NULL
// if there are findings in its place.
enum profile_detail loop_detail(const struct tuning *tuning, bool shows_all);

// A line that names the keys. `keys` holds each key and what it does, and ends with NULL.
void loop_print_keys(const char *const *keys);
