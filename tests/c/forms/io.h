/* Functions with `...`, files and longjmp. */
#pragma once
#include <stdarg.h>
#include <stdarg.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct journal journal;
typedef struct { int x, y; } pair;
typedef int (*combine)(int left, int right);

const char *compose(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
const char *compose_after(double scale, long a, long b, long c, long d, long e, long f, const char *format, ...);
const char *compose_for(pair where, const char *format, ...);
int compose_snprintf(char *buffer, size_t size, const char *, ...);
const char *quote_printf(const char *, ...); /* takes one %q */
int read_scanf(const char *format, ...);
double total(const char *fmt, ...); /* "i" for a long, "d" for a double, "p" for a pair * */
int count_words(int first, ...) __attribute__((sentinel));
void fill(int count, ...); /* each is an int * */
int combine_with(int left, ...);
const char *compose_list(double scale, const char *format, va_list values);
int count_listed(int first, va_list words);
pair pair_listed(va_list values);
int set_properties(const char *first_property, ...) __attribute__((sentinel));
int values_unpack(int count, ...);
int ruled_option(int option, ...);
typedef size_t (*item_writer)(char *buffer, size_t size, size_t nitems);
size_t write_through(int option, ...); /* takes an item_writer */

typedef struct { char *text; } note;
note *note_referring_to(const char *text);
void note_add_reference(note *, const char *text);
void memory_free(void *memory);
long journal_fread(journal *, void *, size_t);
typedef struct { int *values; size_t count, capacity; } numbers;
void numbers_push(numbers *, int value);
typedef struct { size_t len; int items[]; } run;
run *run_of(size_t len);
typedef struct { char **args; } command;
const char *command_last(const command *);
void pairs_get(pair **pairs, size_t *count);
void names_get(char ***names, int *count);
float mix(void (*process)(const float *in, float *out, size_t frames));
typedef struct { void *data; int kind; } watcher;
typedef struct { void *data; int kind; long timeout; } timer_watcher;
int watcher_kind(watcher *);
typedef struct volume volume;
volume *volume_open(int status);
int volume_close(volume *);
char *text_new(void);

#define DIAL_LONG 0
#define DIAL_STRINGPOINT 100
#define DIAL_LIST 200
#define DIAL_FUNCTIONPOINT 300
typedef enum {
    DIAL_LEVEL = DIAL_LONG + 1,
    DIAL_NAME = DIAL_STRINGPOINT + 2,
    DIAL_PAIRS = DIAL_LIST + 3,
    DIAL_NOTIFY = DIAL_FUNCTIONPOINT + 4,
    DIAL_LIMIT, /* int, int *former */
    DIAL_OTHER, /* long ago, this did something */
} dial_option;
int dial_set(dial_option, ...);
int dial_get(dial_option, ...);
#define DIAL_CONFIG_NAME 1  /* const char* */
#define DIAL_CONFIG_LIMIT 2 /* int int* */
int dial_config(int, ...);
const char *(*composer(void))(const char *format, ...);

journal *journal_new(void);
void journal_set_option(journal *, int option, ...); /* stores a text */
const char *journal_option(journal *);
void journal_set_file(journal *, FILE *file);
void journal_write(journal *, const char *text);
int journal_read(journal *);
FILE *journal_file(journal *);

int protect(int (*body)(void)); /* gives the code of a failure, or the negated result */
void fail_with(int code);

void greet(FILE *out, int times);
int scan_number(FILE *in);
long size_of_file(FILE *file);
long size_by_descriptor(FILE *file);
void shout_next(FILE *file); /* reads a letter, and writes its capital after it */
int finish(FILE *file);
FILE *scratch_file(void);
void use_output(FILE *file); /* stores it */
void emit(void);

#ifdef __cplusplus
}

#include <string>
struct Log {
    void add(const char *format, ...) {
        char line[100];
        va_list values;
        va_start(values, format);
        vsnprintf(line, sizeof line, format, values);
        va_end(values);
        text += line;
    }
    std::string text;
};
#endif
