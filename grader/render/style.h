// How text looks on a terminal, and the line that shows progress there.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Escape sequences, or empty strings where colour is not wanted.
struct style {
    const char *bold, *faint, *red, *green, *yellow, *plain;
    unsigned columns; // of the terminal; 0 if the stream is not one
};

#define PLAIN_STYLE(columns) ((struct style){"", "", "", "", "", "", columns})

// Colour only on a terminal, and never if NO_COLOR is set.
struct style style_for(FILE *stream);

// Replaces the line of progress on stderr, if that is a terminal. "" removes it.
void status_line_show(const char *text);
