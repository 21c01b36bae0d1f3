// What grader.c and patterns.c share.
#pragma once

#include "grader/sets/set.h"

enum { TONEMAP_VALUES, TONEMAP_CDF, TONEMAP_LOWEST, TONEMAP_HIGHEST }; // the call's arguments
