#include "io.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct journal {
    const char *option;
    FILE *file;
};

static char line[1000];

#define WITH_VALUES(last, statement) \
    va_list values;                  \
    va_start(values, last);          \
    statement;                       \
    va_end(values)
#define COMPOSE(format) WITH_VALUES(format, vsnprintf(line, sizeof line, format, values)); return line

const char *compose(const char *pattern, ...) { COMPOSE(pattern); }
const char *compose_after(double scale, long a, long b, long c, long d, long e, long f, const char *format, ...) { COMPOSE(format); }
const char *compose_for(pair where, const char *format, ...) { COMPOSE(format); }
const char *(*composer(void))(const char *format, ...) { return compose; }
int read_scanf(const char *format, ...) { return 0; }

int compose_snprintf(char *buffer, size_t size, const char *format, ...) {
    WITH_VALUES(format, int length = vsnprintf(buffer, size, format, values));
    return length;
}

const char *quote_printf(const char *format, ...) {
    WITH_VALUES(format, const char *text = va_arg(values, const char *));
    snprintf(line, sizeof line, "'%s'", text ? text : "nothing");
    return line;
}

double total(const char *fmt, ...) {
    double sum = 0;
    WITH_VALUES(fmt, for (; *fmt; ++fmt) sum = 2 * sum + (*fmt == 'i' ? va_arg(values, long) : *fmt == 'd' ? va_arg(values, double) : va_arg(values, pair *)->y));
    return sum;
}

int count_words(int first, ...) {
    WITH_VALUES(first, while (va_arg(values, const char *)) ++first);
    return first;
}

void fill(int count, ...) { WITH_VALUES(count, for (; count; --count) *va_arg(values, int *) = count); }

int combine_with(int left, ...) {
    WITH_VALUES(left, combine function = va_arg(values, combine); int right = va_arg(values, int));
    return function(left, right);
}

journal *journal_new(void) { return calloc(1, sizeof(journal)); }
void journal_set_option(journal *self, int option, ...) { WITH_VALUES(option, self->option = va_arg(values, const char *)); }
const char *journal_option(journal *self) { return self->option; }
void journal_set_file(journal *self, FILE *file) { self->file = file; }
void journal_write(journal *self, const char *text) { fputs(text, self->file); }
int journal_read(journal *self) { return fgetc(self->file); }
FILE *journal_file(journal *self) { return self->file; }

void greet(FILE *out, int times) {
    while (times--) fprintf(out, "h%c%c%d;", 0xC3, 0xA9, times);
}

int scan_number(FILE *in) {
    int number;
    return fscanf(in, "%d", &number) == 1 ? number : -1;
}

long size_of_file(FILE *file) {
    long here = ftell(file), size = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
    fseek(file, here, SEEK_SET);
    return size;
}

long size_by_descriptor(FILE *file) {
    struct stat status;
    return fstat(fileno(file), &status) ? -1 : status.st_size;
}

void shout_next(FILE *file) {
    int letter = fgetc(file);
    fseek(file, 0, SEEK_CUR);
    fputc(toupper(letter), file);
}

int finish(FILE *file) { return fputs("end", file), fclose(file); }
FILE *scratch_file(void) { return tmpfile(); }

static FILE *output;
void use_output(FILE *file) { output = file; }
void emit(void) { fputs("emitted", output); }

static jmp_buf *handlers[8];
static int depth;

int protect(int (*body)(void)) {
    jmp_buf here;
    int level = depth++, code;
    handlers[level] = &here;
    if (!(code = setjmp(here))) code = -body();
    return depth = level, code;
}

void fail_with(int code) { longjmp(*handlers[depth - 1], code); }

const char *compose_list(double scale, const char *format, va_list values) { return vsnprintf(line, sizeof line, format, values), line; }
int count_listed(int first, va_list words) {
    while (va_arg(words, const char *)) ++first;
    return first;
}
pair pair_listed(va_list values) {
    pair made;
    return made.x = va_arg(values, int), made.y = va_arg(values, double), made;
}
int set_properties(const char *first_property, ...) { return 1; }
int values_unpack(int count, ...) { return 1; }
int ruled_option(int option, ...) { return 1; }
int dial_set(dial_option option, ...) { return 1; }
int dial_get(dial_option option, ...) { return 1; }
int dial_config(int option, ...) { return 1; }
size_t write_through(int option, ...) {
    char text[] = "abc";
    WITH_VALUES(option, item_writer write = va_arg(values, item_writer));
    return write(text, 1, 3);
}

note *note_referring_to(const char *text) {
    static note made;
    return note_add_reference(&made, text), &made;
}
void note_add_reference(note *self, const char *text) { self->text = (char *)text; }
void memory_free(void *memory) { free(memory); }
long journal_fread(journal *self, void *buffer, size_t size) { return memset(buffer, 'j', size), size; }
void numbers_push(numbers *self, int value) {
    if (self->count == self->capacity) self->values = realloc(self->values, (self->capacity = 2 * self->count + 1) * sizeof value);
    self->values[self->count++] = value;
}
run *run_of(size_t len) {
    run *made = calloc(1, sizeof *made + len * sizeof(int));
    return made->items[len - 1] = 7, made->len = len, made;
}
const char *command_last(const command *self) {
    char **each = self->args;
    while (each[1]) ++each;
    return *each;
}
void pairs_get(pair **pairs, size_t *count) {
    static pair all[] = {{1, 2}, {3, 4}};
    *pairs = all, *count = 2;
}
void names_get(char ***names, int *count) {
    static char *all[] = {"a", "b"};
    *names = all, *count = 2;
}
float mix(void (*process)(const float *, float *, size_t)) {
    float in[] = {1, 2}, out[2] = {0};
    return process(in, out, 2), out[1];
}
int watcher_kind(watcher *self) { return self->kind; }
struct volume { int status; };
volume *volume_open(int status) {
    volume *made = malloc(sizeof *made);
    return made->status = status, made;
}
int volume_close(volume *self) {
    int status = self->status;
    return free(self), status;
}
char *text_new(void) { return strdup("new"); }
