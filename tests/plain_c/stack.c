#include "stack.h"

#include <stdlib.h>

struct stack { int values[STACK_LIMIT]; size_t size; };
const char stack_version[] = "1.0";
int stacks_open;

stack_status stack_open(stack_t_ **out) { *out = calloc(1, sizeof **out); ++stacks_open; return STACK_OK; }
void stack_close(stack_t_ *stack) { free(stack); --stacks_open; }
stack_status stack_push(stack_t_ *restrict stack, int new) {
    if (stack->size == STACK_LIMIT) return STACK_FULL;
    stack->values[stack->size++] = new;
    return STACK_OK;
}
size_t stack_copy(const stack_t_ *stack, int *values, size_t count) {
    size_t i = 0;
    for (; i < count && i < stack->size; ++i) values[i] = stack->values[i];
    return i;
}
void stack_each(const stack_t_ *stack, void (*visit)(void *, int), void *data) {
    for (size_t i = 0; i < stack->size; ++i) visit(data, stack->values[i]);
}
long seconds(struct timeval when) { return when.tv_sec; }
