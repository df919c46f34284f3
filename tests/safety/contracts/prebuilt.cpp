#include "prebuilt.hpp"

#include <numeric>
#include <algorithm>
#include <cstring>

namespace sealed {
int Item::alive = 0;
Item::Item(int value) : value(value) { ++alive; }
Item::~Item() { value = -1, --alive; }
Cursor::~Cursor() = default;

struct Engine::Impl {
    const std::string &name;
    const Item *item = nullptr;
    const unsigned char *data = nullptr;
    const char *label = nullptr;
    std::shared_ptr<Cursor> cached = nullptr;
};
Engine::Engine(const std::string &name) : impl(new Impl{name}) {}
Engine::~Engine() = default;
void Engine::attach(Item &item) { impl->item = &item; }
void Engine::load(const unsigned char *data, std::size_t) { impl->data = data; }
int Engine::weigh(const Item &item) { return item.value; }
void Engine::watch(const Item &item) { impl->item = &item; }
void Engine::follow(const Item &item) { impl->item = &item; }
void Engine::label(const char *text) { impl->label = text; }
std::string Engine::label() const { return impl->label; }
std::size_t Engine::put(const void *data, std::size_t size) { return load(static_cast<const unsigned char *>(data), size), size; }
void Engine::write(const char *, std::size_t) {}
std::string Engine::name() const { return impl->name; }
int Engine::read() const { return impl->item ? impl->item->value : *impl->data; }
std::unique_ptr<Cursor> Engine::scan() const {
    struct Scan : Cursor { const Engine *engine; int read() const override { return engine->read(); } };
    auto scan = std::make_unique<Scan>();
    scan->engine = this;
    return scan;
}

std::vector<std::unique_ptr<Cursor>> Engine::scans() const {
    std::vector<std::unique_ptr<Cursor>> all(2);
    for (auto &each : all) each = scan();
    return all;
}
std::shared_ptr<Cursor> Engine::cached(const Item &item) const {
    struct Over : Cursor { const Item *item; int read() const override { return item->value; } };
    if (impl->cached) return impl->cached;
    auto over = std::make_shared<Over>();
    over->item = impl->item = &item;
    return impl->cached = over;
}

struct Sink::Impl {
    struct [[gnu::packed]] Entry { char kind; const unsigned char *data; };
    std::vector<const unsigned char *> middles;
    std::vector<Entry> entries;
    std::vector<std::size_t> disguised;
};
Sink::Sink() : impl(new Impl) {}
Sink::~Sink() = default;
void Sink::send(const unsigned char *, std::size_t) {}
void Sink::send_any(const void *, std::size_t) {}
void Sink::send_floats(const float *, std::size_t) {}
void Sink::add_line(const char *) {}
void Sink::hold_middle(const unsigned char *data, std::size_t size) { impl->middles.push_back(data + size / 2); }
void Sink::hold_packed(const unsigned char *data, std::size_t) { impl->entries.push_back({1, data}); }
void Sink::hold_disguised(const unsigned char *data, std::size_t) { impl->disguised.push_back(~std::size_t(data)); }
int Sink::held() const {
    int total = 0;
    for (auto *middle : impl->middles) total += *middle;
    for (auto entry : impl->entries) total += *entry.data;
    for (auto address : impl->disguised) total += *reinterpret_cast<const unsigned char *>(~address);
    return total;
}

Taps::Taps(const float *taps, int) : taps(taps) {}
float Taps::process(const float *input, int) { return *taps * *input; }
float Taps::read() const { return *taps; }

Widget::Widget(Widget *up) : up(nullptr) { move_to(up); }
Widget::~Widget() {
    while (!children.empty()) delete children.back();
    move_to(nullptr);
}
void Widget::move_to(Widget *other) {
    if (up) up->children.erase(std::find(up->children.begin(), up->children.end(), this));
    if ((up = other)) up->children.push_back(this);
}
int Widget::descendants() const {
    int count = children.size();
    for (Widget *child : children) count += child->descendants();
    return count;
}

int Hook::read() const { return item->value; }
void hang(const Item &item, Hook &hook) { hook.item = &item; }
void mount(Item *item, Engine &engine) { engine.attach(*item); }
Porter::Porter(Hook *hook) : hook(hook) {}
void Porter::carry(Item *item) { hook->item = item; }
static int last_read;
Ship::~Ship() { last_read = static_cast<Engine *>(state)->read(); }
void board(Ship *ship, Engine *engine) { ship->state = engine; }
int read_at_sinking() { return last_read; }
void set_default(const Item &item) { remember(item); }
static const char *log;
void open_log(const char *name) { log = name; }
std::string log_name() { return log; }
int consume(std::unique_ptr<Item> item) { return item->value; }

void get_speed(float *speed) { *speed = 2; }
float trace(const float *m) { return m[0] + m[5] + m[10] + m[15]; }
int name_ncmp(const char *a, const char *b, std::size_t n) { return std::strncmp(a, b, n); }
void histogram(const unsigned char *in, std::size_t n, int *bins) { while (n--) ++bins[in[n]]; }
void digitize(const float *values, int n, int *bins) { std::copy_n(values, n, bins); }
void hash_of(const unsigned char *data, std::size_t len, unsigned char *digest) { std::fill_n(digest, 4, data[len - 1]); }
void encrypt(unsigned char *out, const unsigned char *in, std::size_t len, const unsigned char *key) {
    while (len--) out[len] = in[len] ^ key[len % 2];
}
void sum_update(sum_ctx *sum, std::size_t length, const unsigned char *data) { while (length) sum->total += data[--length]; }
int squeeze(const char *source, char *dst, int size) { return std::unique_copy(source, source + size, dst) - dst; }
int key_length(const unsigned char *, int len, unsigned char *) { return len; }
void to_rgba(const unsigned char *src_y, int stride_y, const unsigned char *src_uv, int stride_uv, unsigned char *dst,
             int dst_stride, int width, int height) {
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            std::fill_n(dst + y * dst_stride + 4 * x, 4, src_y[y * stride_y + x] + src_uv[y / 2 * stride_uv + x]);
}
float sum_by_bytes(const float *values, int n, int stride) { return n ? *values + sum_by_bytes(values + stride / 4, n - 1, stride) : 0; }
void fill_by_bytes(float *out, int n, int stride) { fill_by_elements(out, n, stride / 4); }
void fill_by_elements(float *out, int n, int stride) { while (n--) out[n * stride] = 1; }
Mesh::Mesh(int vertex_count, const float *vertices, int stride) : last_(vertices + (vertex_count - 1) * stride / 4) {}
float Mesh::last() const { return *last_; }
Column::Column(const float *data, int n, int stride) : Mesh(n, data, 4 * stride) {}
static const float *loaded;
void load_matrix(const float *m) { loaded = m; }
float loaded_trace() { return trace(loaded); }
int distance(const float *from, const float *to) { return to - from; }
int paint(float *frame) {
    for (int i = 0; i < 300000; ++i) frame[i] = 1;
    return 0;
}
void encode_hex(char *dst, std::size_t length, const unsigned char *) { std::fill_n(dst, 2 * length, '0'); }
void mix_stereo(float *samples, int frame_count) { std::fill_n(samples, 2 * frame_count, 1); }
void clear_rgba(unsigned char *pixels, int width, int height) { std::fill_n(pixels, 4 * width * height, 1); }
int load_identity(float *m) {
    for (int i = 0; i < 16; ++i) m[i] = i % 5 == 0;
    return 16;
}
int trim(char *text) {
    int size = std::strlen(text);
    while (size && text[size - 1] == ' ') text[--size] = 0;
    return size;
}
void mark_at(int *cells, int where) { cells[where] = 1; }
void to_gray(const unsigned char *colours, unsigned char *gray, int n) { while (n--) gray[n] = colours[3 * n]; }
float last_z(const float *vertices, int count) { return vertices[3 * count - 1]; }
void extremes(const float *values, int n, float *lo, float *hi) { *lo = *values, *hi = values[n - 1]; }
void negate(const float *values, int n, float *y) { while (n--) y[n] = -values[n]; }
std::function<std::string()> joiner(const char *raw, std::string_view view, const std::string &text) {
    return [raw, view, &text] { return raw + std::string(view) + text; };
}
const Corner &Outline::corner(int index) const { return corners.at(index); }
int Outline::index_of(const Corner &corner) const { return &corner - corners.data(); }
std::string setting(const char *key, unsigned n) { return key + ("=" + std::to_string(n)); }

std::string option(const char *key, unsigned n) { return setting(key, n); }
int Size::area() const { return width * height; }
float last_of(const float *pixels, const Size &size, int channels) { return pixels[size.area() * channels - 1]; }
const int *squares(int) {
    static const int all[] = {0, 1, 4, 9, 16};
    return all;
}
void count_up(int *numbers, int n, int &total, int step) {
    for (int i = 0; i < n; ++i) total += numbers[i] = i * step;
}
static const Item *last;
void remember(const Item &item) { last = &item; }
int remembered() { return last->value; }

void finish_by_reference(Item *&item) { delete item, item = nullptr; }
void finish_by_pointer(Item **item) { finish_by_reference(*item); }
void destroy_untyped(void *item) { delete static_cast<Item *>(item); }

Finder::~Finder() = default;
void Shelf::put(const Item *given) { item = given; }
void Shelf::search(Finder &finder) const { finder.found = item; }

static int loads, loads_at_worlds_end;
Load::Load() { ++loads; }
Load::~Load() { --loads; }
int Load::alive_at_worlds_end() { return loads_at_worlds_end; }
World::~World() { loads_at_worlds_end = loads; }
void World::add(Load *) {}
void World::add(Wagon *) {}
Sensor::Sensor(World *) {}
Wagon::Wagon(Load *load, Sensor *sensor) : load(load), sensor(sensor) {}
}

namespace sealed {
void gather(const float *values, const int *indices, int n, float *out) {
    for (int i = 0; i < n; ++i) out[i] = values[indices[i]];
}
void scatter(const float *values, const int *where, int n, float *out) {
    for (int i = 0; i < n; ++i) out[where[i]] = values[i];
}
float weighted(const float *values, const int *weights, int n) {
    return std::inner_product(values, values + n, weights, 0.f);
}
float translate(const float *lut, const unsigned char *in, int n) { return lut[in[n - 1]]; }
void multiply(const float *a, const float *b, float *c, int m, int n, int k) {
    for (int i = 0; i < m * n * k; ++i) c[i / k] += a[i / k / n * k + i % k] * b[i % k * n + i / k % n];
}

void Badge::show(const Tag &tag) { text = tag.name.c_str(); }
void Badge::count(const std::vector<int> &given) { numbers = given; }
std::string Badge::read() const { return text; }
int Badge::sum() const { return std::accumulate(numbers.begin(), numbers.end(), 0); }
void copy_hook(const Hook &from, Hook &to) { to = from; }
void swap_hooks(Hook &one, Hook &other) { std::swap(one, other); }
void Sharer::add(Item *item) { items.emplace_back(item); }
int Sharer::read() const { return items[0]->value; }

Errand::~Errand() {}
void Errand::run(bool is_last) {
    if (is_last) delete this;
}
void see_to(const Errand &errand) { delete &errand; }

void Job::finish() { delete this; }
void retire(const Item *item) { delete item; }
Tag &Tags::at(int index) { return tags[index]; }
void Tags::refill(const Tag &tag) { tags.clear(), tags.push_back(tag); }
void Crate::add(const Item *item) { items.push_back(item); }
void Crate::clear() { items.clear(); }
Keep::~Keep() {}
int Keep::count() const { return wards.size(); }
Ward::Ward(Keep *parent) : parent(parent) { parent->wards.push_back(this); }
Ward::~Ward() { std::erase(parent->wards, this); }
Item *Stock::add(int value) { return items.emplace_back(new Item(value)).get(); }
void Stock::drop() { items.pop_back(); }
void Gauge::measure(Item *item) { state = item; }
int Gauge::read() const { return static_cast<Item *>(state)->value; }
void square(Corner *corners) { std::fill_n(corners, 4, Corner{1}); }
int corner_of(const int *const *rows, int count, int cols) { return rows[count - 1][cols - 1]; }
int last_in(const int *const rows[2], int highest) { return rows[1][highest]; }
int Voucher::complete(int code) { return delete this, code; }
struct Reader::Impl {
    bool reuses;
    int at = 0;
    Row rows[4];
    Spot spot;
    Tally tally;
    std::vector<int> row{0};
    Row &current() { return rows[reuses ? 0 : at]; }
};
Reader::Reader(bool reuses) : impl(new Impl{reuses}) { impl->rows[0].text.assign(40, 'a'); }
Reader::~Reader() = default;
bool Reader::More() const { return impl->at < 3; }
void Reader::Next() { impl->row[0] = ++impl->at, impl->current().text.assign(40, 'a' + impl->at); }
Row &Reader::Current() { return impl->current(); }
Spot *Reader::NextSpot() { return ++impl->spot.x, &impl->spot; }
std::vector<int> &Reader::row() { return impl->row; }
const Tally &Reader::tally_of(int count) { return recount(count); }
Tally &Reader::recount(int count) { return impl->tally.count = count, impl->tally; }
int Reader::total() const { return impl->rows[0].number + impl->rows[1].number + impl->rows[2].number; }
using Keys = std::vector<const char *>;
Index::Index() : state(new Keys) {}
Index::~Index() { delete static_cast<Keys *>(state); }
void Index::put(const char *key) { if (*key != '-') static_cast<Keys *>(state)->push_back(key); }
void Index::set_title(const char *) {}
std::string Index::joined() const {
    std::string all;
    for (const char *key : *static_cast<Keys *>(state)) all += key;
    return all;
}
}
