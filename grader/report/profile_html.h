// A profile as one web page. docs/profile-report.md describes it.
#pragma once

#include "grader/report/profile.h"

// The caller frees it. `report->profile` is not NULL.
char *profile_to_html(const struct profile_report *report);
