#include "shop.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ticket { int references; };
struct shop { const char *error; int carts; cart *last; ticket ticket; };
struct cart { shop *shop; int amount; };
struct token { int size; };

static char freed[256], shown[256];
static int live;

static void *take(size_t size) { return ++live, calloc(1, size); }
static void note(const char *what) { strncat(freed, what, sizeof freed - strlen(freed) - 1); }

const char *shop_log(void) { return strcpy(shown, freed), *freed = 0, shown; }
int shop_live(void) { return live; }
const char *shop_strerror(int code) { return code == -3 ? "code three" : NULL; }
const char *shop_errmsg(shop *self) { return self->error; }
void shop_release_memory(void *memory) { --live, free(memory); }

int shop_open(shop **out, const char *name) {
    *out = take(sizeof **out);
    return *name ? 0 : ((*out)->error = "a shop needs a name", -1);
}
void shop_free(shop *self) { note(self->carts ? "shop with carts;" : "shop;"), shop_release_memory(self); }
int shop_count_carts(shop *self) { return self->carts; }
long shop_write(shop *self, const void *data, size_t size) { return size ? (long)size : -3; }
shop_code shop_audit(shop *self, int code) { return code; }
int shop_describe(shop *self, char **text) { return strcpy(*text = take(8), "a shop"), self->carts ? -2 : 0; }
unsigned char *shop_dump(shop *self, size_t *size) { return memcpy(take(3), "\0\1\2", *size = 3); }
const void *shop_logo(shop *self, int which) { return "a\0bcd"; }
int shop_logo_bytes(shop *self, int which) { return which; }
const unsigned char *shop_motto(shop *self) { return (const unsigned char *)"caf\xc3\xa9"; }
int shop_rename(shop *self, const char *name, int flags) { return name ? flags : -flags; }
int shop_visit(shop *self, int (*visit)(void *), void *data) { return visit(data), self->carts - 1; }

cart *cart_new(shop *owner) {
    if (owner->carts == 3) return owner->error = "no carts left", NULL;
    cart *made = owner->last = take(sizeof *made);
    return made->shop = owner, ++owner->carts, made;
}
int cart_copy(cart **out, const cart *from) { return (*out = cart_new(from->shop))->amount = from->amount, 0; }
int cart_pay(cart *self, int amount) { return amount < 0 ? (self->shop->error = "no refunds", -7) : (self->amount += amount, 0); }
void cart_free(cart *self) { --self->shop->carts, note("cart;"), shop_release_memory(self); }
int cart_abandon(cart *self) {
    int amount = self->amount;
    return cart_free(self), -amount;
}
shop *cart_shop(cart *self) { return self->shop; }
int cart_get_shop(cart *self, shop **out) { return *out = self->shop, 0; }
int cart_total(size_t count, const cart *carts[]) {
    int total = 0;
    for (size_t i = 0; i < count; ++i) total += carts[i]->amount;
    return total;
}
void cart_reverse(cart **carts, size_t count) {
    for (size_t i = 0; i < count / 2; ++i) {
        cart *first = carts[i];
        carts[i] = carts[count - 1 - i], carts[count - 1 - i] = first;
    }
}
void shop_drop_last_cart(shop *self) { cart_free(self->last); }

int ticket_lookup(ticket **out, shop *owner) { return ++(*out = &owner->ticket)->references, 0; }
int ticket_references(const ticket *self) { return self->references; }
void ticket_free(ticket *self) { --self->references; }

tape *tape_alloc(void) { return take(sizeof(tape)); }
void tape_free(tape **self) { note("tape;"), shop_release_memory(*self), *self = NULL; }
tape_status tape_pull(tape *self, int force) { return force > 5 ? TAPE_TORN : TAPE_OK; }
const char *tape_status_text(tape_status status) { return "it tore"; }

int token_new(token **out, size_t size) {
    static token pool[8];
    static int next;
    return (*out = &pool[next++ % 8])->size = (int)size, 0;
}
int token_size(token *self) { return self->size; }
void token_free(token *self) { self->size = -1; }

int text_length(const char *text, int n) {
    int length = 0, end = n < 0 ? (int)strlen(text) : n;
    for (int i = 0; i < end; ++i) length += text[i] != '?';
    return length;
}
int text_sum(const char *text, int n) {
    int sum = 0;
    while (n--) sum += *text++;
    return sum;
}
int text_join(char **words, int count, char *out, size_t out_size) {
    int used = 0;
    for (int i = 0; i < count; ++i) *words[i] = toupper(*words[i]), used += snprintf(out + used, out_size - used, "%s", words[i]);
    return used;
}
int text_count(const char **names) {
    int count = 0;
    while (*names++) ++count;
    return count;
}
int text_encode(char **bytes, size_t *size, int repeats) {
    static char memory[] = "a\0ba\0b";
    return *bytes = memory, *size = 3 * repeats, 0;
}
int text_squares(int **values, size_t *count) {
    static int squares[] = {1, 4, 9};
    return *values = squares, *count = 3, 0;
}
const char *const *text_colours(void) {
    static const char *const all[] = {"red", "green", NULL};
    return all;
}

slice slice_middle(void) { return (slice){&"abcdef"[1], 2}; }
route *route_fixed(void) {
    static spot spots[] = {{1, 2}, {3, 4}};
    static route fixed = {spots, 0, 2};
    return &fixed;
}
int datum_bump(datum *self) { return ++*(char *)self->mv_data; }
size_t strarray_shout(strarray *self) {
    for (size_t i = 0; i < self->count; ++i) *self->strings[i] = toupper(*self->strings[i]);
    return self->count;
}

ticket *ticket_ref(ticket *self) { return ++self->references, self; }
int cart_set_empty(cart *self) { return self->amount = 0; }
int cart_paid(cart *self) { return self->amount; }
int text_run(char *const argv[]) { return *argv ? 1 + text_run(argv + 1) : 0; }
int text_width(const unsigned char *text) { return strlen((const char *)text); }
column column_first(void) { return (column){"1.2", 66000, "id", 255}; }
void slice_truncate(slice *self, size_t length) { self->size = length; }
void rows_fill(unsigned char **image) { image[0][0] = image[1][1] = 7; }
void rows_gain(float **channels, int num_channels, int num_samples) { channels[num_channels - 1][num_samples - 1] *= 2; }

int slice_last(slice self) { return self.size ? self.data[self.size - 1] : 0; }
int slices_last(const slices *self) { return slice_last(self->inner) + (self->other ? slice_last(*self->other) : 0); }
int slices_total(const slice *items, size_t count) { return count ? slice_last(*items) + slices_total(items + 1, count - 1) : 0; }
void block_alloc(block *self) { self->data = memset(malloc(self->size), '-', self->size); }
void block_append(block *self, char letter) { (self->data = realloc(self->data, self->size + 1))[self->size] = letter, ++self->size; }
void block_clear(block *self) { free(self->data), *self = (block){0}; }
size_t wish_size(const wish *self) { return self->size; }
void strarray_dispose(strarray *self) {
    while (self->count) free(self->strings[--self->count]);
    free(self->strings), self->strings = NULL;
}
void book_clear(book *self) { free(self->title), self->title = NULL; }
void pump_run(pump *self) {
    for (; self->avail_in && self->avail_out; --self->avail_in, --self->avail_out) *self->next_out++ = *self->next_in++;
}
void gauge_report_to(gauge *self, size_t *size_written) { self->progress = size_written; }
void gauge_advance(gauge *self) { ++*self->progress; }
pump *pump_shared(void) {
    static pump shared;
    return &shared;
}

struct till { int sum; const char *label; };
TILL *till_new(void) { return take(sizeof(struct till)); }
void till_free(TILL *self) { note("till;"), shop_release_memory(self); }
int till_add(TILL *self, size_t size) { return ((struct till *)self)->sum += (int)size; }
void till_set_label(TILL *self, const char *label) { ((struct till *)self)->label = label; }
const char *till_label(TILL *self) { return ((struct till *)self)->label; }
TILL *till_self(TILL *self) { return self; }
int drawer_open(TILL *till, drawer *out) { return *(TILL **)(*out = take(sizeof till)) = till, 0; }
void drawer_close(drawer self) { note("drawer;"), shop_release_memory(self); }
int till_ring(TILL *self, int (*bell)(void *)) { return bell(self); }

/* An allocator that has the size in a header, and one that chains its free blocks. */
enum { HEADER = 16, POOLED = 16 };
static size_t tallied;
static char *pool;
void block_tallied_append(block *self, char letter) {
    size_t *header = realloc(self->data - HEADER, HEADER + self->size + 1);
    self->data = (char *)header + HEADER;
    self->data[self->size] = letter;
    tallied += *header = ++self->size;
}
void block_tallied_clear(block *self) { free(self->data - HEADER), *self = (block){0}; }
void block_marked_clear(block *self) {
    size_t *header = (size_t *)self->data - 6;
    tallied -= header[0], header[1] = 0xdead;
    free(header), *self = (block){0};
}
void block_pooled_clear(block *self) { memcpy(self->data, &pool, sizeof pool), pool = self->data, *self = (block){0}; }
int pool_drain(void) {
    int count = 0;
    for (char *each; (each = pool); ++count) memcpy(&pool, each, sizeof pool), free(memset(each, '!', POOLED));
    return count;
}
