/* A C library with handles, status codes and arrays. */
#pragma once
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct shop shop;
typedef struct cart cart;
typedef struct ticket ticket;
typedef struct token token;
typedef struct tape { int length; } tape;
typedef int shop_code;
typedef enum { TAPE_OK, TAPE_TORN } tape_status;

const char *shop_log(void); /* the frees since the last call */
int shop_live(void);
const char *shop_strerror(int code);
const char *shop_errmsg(shop *);
void shop_release_memory(void *);

int shop_open(shop **out, const char *name);
void shop_free(shop *);
int shop_count_carts(shop *);
long shop_write(shop *, const void *data, size_t size);
shop_code shop_audit(shop *, int code);
int shop_describe(shop *, char **text);
unsigned char *shop_dump(shop *, size_t *size);
const void *shop_logo(shop *, int);
int shop_logo_bytes(shop *, int);
const unsigned char *shop_motto(shop *);
int shop_rename(shop *, const char *name, int flags);
int shop_visit(shop *, int (*visit)(void *), void *);

cart *cart_new(shop *);
int cart_copy(cart **out, const cart *);
/** @return 0 on success */
int cart_pay(cart *, int amount);
int cart_abandon(cart *);
int cart_set_empty(cart *);
int cart_paid(cart *);
void cart_free(cart *);
shop *cart_shop(cart *);
int cart_get_shop(cart *, shop **out);
int cart_total(size_t count, const cart *carts[]);
void cart_reverse(cart **carts, size_t count);
void shop_drop_last_cart(shop *);

int ticket_lookup(ticket **out, shop *); /* one ticket, with a count */
int ticket_references(const ticket *);
ticket *ticket_ref(ticket *);
void ticket_free(ticket *);

tape *tape_alloc(void);
void tape_free(tape **);
tape_status tape_pull(tape *, int force);
const char *tape_status_text(tape_status);

typedef void TILL;
typedef void *drawer;
TILL *till_new(void);
void till_free(TILL *);
int till_add(TILL *, size_t size);
void till_set_label(TILL *, const char *label);
const char *till_label(TILL *);
TILL *till_self(TILL *);
int till_ring(TILL *, int (*bell)(void *));
int drawer_open(TILL *, drawer *out);
void drawer_close(drawer);

/* No rule names these. Tokens come from a pool. */
int token_new(token **out, size_t size);
int token_size(token *);
void token_free(token *);

/* If n is negative, the text is read up to its terminator. */
int text_length(const char *text, int n);
/* The first n bytes. */
int text_sum(const char *text, int n);
int text_join(char **words, int count, char *out, size_t out_size);
int text_count(const char **names);
int text_run(char *const argv[]);
int text_width(const unsigned char *text);
int text_encode(char **bytes, size_t *size, int repeats);
int text_squares(int **values, size_t *count);
const char *const *text_colours(void);

typedef struct { int x, y; } spot;
typedef struct { const char *data; size_t size; } slice;
typedef struct { size_t mv_size; void *mv_data; } datum;
typedef struct { spot *items; int flags; int num_items; } route;
typedef struct { char **strings; size_t count; } strarray;
typedef struct { const char *name; int size; } font;
typedef struct { const char *version; unsigned version_num; const char *name; unsigned length; } column;
typedef struct { float *xs; float *ys; int points; } curve;
typedef struct { int *cells; int rows, cols; } grid;
typedef struct { int *data; int size; } sized;
typedef struct { const unsigned char *name; } label;
typedef struct { union { struct { unsigned char *tag, *value; size_t length; } scalar; int number; } data; } event;
typedef struct { size_t size; char *data; } block;
typedef struct { size_t size; const char *data; } wish;
typedef struct { slice inner; slice *other; } slices;
typedef struct { unsigned char *next_in; unsigned avail_in; unsigned char *next_out; unsigned avail_out; } pump;
typedef struct { char *title; } book;
typedef struct { const char *data; size_t size; void (*done)(void); } feed;
typedef struct { void *buffer; size_t size; void (*full)(void); } sink;
typedef struct { size_t *progress; } gauge;

void gauge_report_to(gauge *, size_t *size_written);
void gauge_advance(gauge *);
int slice_last(slice);
int slices_last(const slices *);
int slices_total(const slice *items, size_t count);
void block_alloc(block *);
void block_append(block *, char letter);
void block_clear(block *);
void block_tallied_append(block *, char letter);
void block_tallied_clear(block *);
void block_marked_clear(block *);
void block_pooled_clear(block *);
int pool_drain(void);
size_t wish_size(const wish *);
void strarray_dispose(strarray *);
void book_clear(book *);
void pump_run(pump *);
pump *pump_shared(void);
column column_first(void);
void slice_truncate(slice *slice, size_t length);
void rows_fill(unsigned char **image);
void rows_gain(float **channels, int num_channels, int num_samples);
slice slice_middle(void);
route *route_fixed(void);
int datum_bump(datum *);
size_t strarray_shout(strarray *);

#ifdef __cplusplus
}
#endif
