module: plain_c
headers: stack.h
sources: stack.c
rules:
  stack_close: {destroys: stack}
