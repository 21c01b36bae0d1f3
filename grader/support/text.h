// Small things done to text. The caller frees every result.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// The flags of a regular expression for any bytes. GLib would take the byte 0x85, which is part of
// many a UTF-8 character, for the end of a line.
#define TEXT_BYTES (G_REGEX_RAW | G_REGEX_NEWLINE_ANYCRLF)

// Valid UTF-8 with no control characters but tabs and line feeds, so that a file's name, source or
// output cannot drive a terminal.
char *text_printable(const char *bytes);

// "Did you mean 'scan'?", or all the choices if none is close to what was typed.
char *text_suggest(const char *typed, const GPtrArray *choices);
char *text_suggest_from(const char *typed, const char *const *choices); // which end with NULL

// As a word of a shell command, in quotes only if it needs them.
char *text_shell_word(const char *word);

// 10,240,000
char *text_count(uint64_t count);

// The first group of the first match of a regular expression, or NULL. Works on any bytes.
char *text_capture(const char *pattern, const char *text);
bool text_matches(const char *pattern, const char *text);

// Sorts an array of strings by their bytes.
int text_compare(const void *first, const void *second);
