// A diagnosis for people to read.
#pragma once

#include "grader/diagnosis/diagnosis.h"
#include "grader/render/style.h"

// "title: file (simulator, CUDA 13.0, seed 1)", and the notes.
void terminal_heading(FILE *stream, const char *title, const struct diagnosis *diagnosis);

// The first causes in full and a line for each of the others: about one screen. `shows_all` gives
// every finding in full.
void terminal_findings(FILE *stream, const struct diagnosis *diagnosis, bool shows_all);

// One finding, like a compiler's, with its source lines and hint. The caller frees it.
char *terminal_finding(const struct diagnosis *diagnosis, const struct finding *finding,
                       const struct style *style);

// Adds `label`, `words` and a line feed. On a terminal, breaks long lines between words.
void terminal_append_indented(GString *text, const char *label, const char *words,
                              const struct style *style);

// PASS, FAIL, or NOT and the participle, in their colours and with nothing after them.
void terminal_verdict(FILE *stream, const struct diagnosis *diagnosis, const char *participle);

// "no errors", "2 errors and 1 warning". The caller frees it.
char *terminal_tally(const struct diagnosis *diagnosis);

// All that nvcc printed.
void terminal_compiler_output(FILE *stream, const struct diagnosis *diagnosis);

// The weightiest few of them. That something is unused is told only after a failure.
void terminal_compiler_warnings(FILE *stream, const struct diagnosis *diagnosis);
