// Who handed in what: sorts the files of a download by student.
#pragma once

#include <stdint.h>

#include "grader/classroom/roster.h"
#include "grader/classroom/upload.h"

struct student_file {
    const struct upload *upload;
    char *path;          // within the student's own folder; empty for that folder itself
    uint64_t attachment; // Canvas's number for the upload, which grows with time; or 0
    bool is_late;
};

struct student {
    char *name;             // a roster's, if the student is on one
    char *filed_as;         // the name in the download; empty if the student is only on a roster
    char *id;               // Canvas's or Moodle's, or empty
    enum platform platform; // whose ID that is
    char *slug;             // names the student's reports: safe, and unique in the class
    const struct enrolment *enrolled[PLATFORM_COUNT]; // on each roster, or NULL
    bool may_be_group;
    GArray *files;      // struct student_file
    GPtrArray *guesses; // sentences, on who this is
};

// A list of struct student. It points into `uploads`. Canvas's roster, which may be NULL, tells an
// ID from the other numbers in a name.
GPtrArray *students_from_download(const GPtrArray *uploads, const struct roster *canvas);

// Gives them their real names, and adds those who have handed in nothing. Any roster may be NULL.
// Fails if one is that of another class or assignment.
bool students_enrol(GPtrArray *students, struct roster *const rosters[PLATFORM_COUNT],
                    GError **error);

// Gives each a slug, and sorts them by name.
void students_arrange(GPtrArray *students);

// The download's, or else a roster's; or empty.
const char *student_id(const struct student *student);
enum platform student_platform(const struct student *student); // whose ID that is
const char *student_login(const struct student *student);      // a roster's, or empty

// Whether a name, an ID, a login or an address is the student's.
bool student_answers_to(const struct student *student, const char *text);

struct student *student_new(const char *name, const char *id, enum platform platform);
// When all of `uploads` are one student's.
struct student *student_from_uploads(const GPtrArray *uploads);
void student_free(void *student);

// Whether they are one name, in any order of its parts, and without its spaces, case and accents.
bool names_agree(const char *first, const char *second);
// Whether Canvas may have made the first from the second, by dropping letters that it does not
// like.
bool name_may_derive(const char *filed, const char *real);

// Whether a file is called what the course calls it: student_func.cu, student.cu or a copy's name.
bool name_is_customary(const char *path);
