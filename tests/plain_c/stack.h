/* Written for C alone: no extern "C", and names that C++ reserves. */
#ifndef STACK_H
#define STACK_H 1
#include <stdbool.h>
#include <stddef.h>
#include <sys/time.h>

#define STACK_LIMIT 4
typedef struct stack stack_t_;
typedef struct { int class; _Bool private; } entry;
typedef enum { STACK_OK, STACK_FULL } stack_status;
struct message { int length; char body[]; };

extern const char stack_version[];
extern int stacks_open;
stack_status stack_open(stack_t_ **out);
void stack_close(stack_t_ *stack);
stack_status stack_push(stack_t_ *restrict stack, int new);
size_t stack_copy(const stack_t_ *stack, int *values, size_t count);
void stack_each(const stack_t_ *stack, void (*visit)(void *data, int value), void *data);
long seconds(struct timeval when);
static inline int class_of(entry this) { return this.class; }
#endif
