// A library of which only the declarations are in sight.
#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sealed {
struct Item {
    static int alive;
    int value;
    explicit Item(int value);
    Item(const Item &) = delete;
    ~Item();
};
struct Cursor { virtual ~Cursor(); virtual int read() const = 0; };
class Engine {
    struct Impl;
    std::unique_ptr<Impl> impl;
public:
    explicit Engine(const std::string &name);
    ~Engine();
    void attach(Item &item);
    void load(const unsigned char *data, std::size_t size);
    int weigh(const Item &item);
    void watch(const Item &item);
    void follow(const Item &item);
    void label(const char *text);
    std::string label() const;
    std::size_t put(const void *data, std::size_t size);
    void write(const char *data, std::size_t size);
    std::string name() const;
    int read() const;
    std::unique_ptr<Cursor> scan() const;
    std::vector<std::unique_ptr<Cursor>> scans() const;
    std::shared_ptr<Cursor> cached(const Item &item) const;
};
class Sink {
    struct Impl;
    std::unique_ptr<Impl> impl;
public:
    Sink();
    ~Sink();
    void send(const unsigned char *data, std::size_t size);
    void send_any(const void *data, std::size_t size);
    void send_floats(const float *data, std::size_t size);
    void add_line(const char *text);
    void hold_middle(const unsigned char *data, std::size_t size);
    void hold_packed(const unsigned char *data, std::size_t size);
    void hold_disguised(const unsigned char *data, std::size_t size);
    int held() const;
};
class Taps {
    const float *taps;
public:
    Taps(const float *taps, int count);
    float process(const float *input, int count);
    float read() const;
};

class Widget {
    Widget *up;
    std::vector<Widget *> children;
    Item item{7};
public:
    explicit Widget(Widget *up = nullptr);
    virtual ~Widget();
    void move_to(Widget *other);
    int descendants() const;
};

struct Hook { const Item *item = nullptr; int read() const; };
void hang(const Item &item, Hook &hook);
void mount(Item *item, Engine &engine);
class Porter {
    Hook *hook;
public:
    explicit Porter(Hook *hook);
    void carry(Item *item);
};
class Ship {
    void *state = nullptr;
public:
    ~Ship();
    friend void board(Ship *ship, Engine *engine);
};
void board(Ship *ship, Engine *engine);
int read_at_sinking();
void set_default(const Item &item);
void open_log(const char *name);
std::string log_name();
int consume(std::unique_ptr<Item> item);

void get_speed(float *speed);
float trace(const float *m);
int name_ncmp(const char *a, const char *b, std::size_t n);
void histogram(const unsigned char *in, std::size_t n, int *bins);
void digitize(const float *values, int n, int *bins);
void hash_of(const unsigned char *data, std::size_t len, unsigned char *digest);
void encrypt(unsigned char *out, const unsigned char *in, std::size_t len, const unsigned char *key);
struct sum_ctx { int total = 0; };
void sum_update(sum_ctx *sum, std::size_t length, const unsigned char *data);
int squeeze(const char *source, char *dst, int inputSize);
int key_length(const unsigned char *key, int len, unsigned char *out);
void to_rgba(const unsigned char *src_y, int stride_y, const unsigned char *src_uv, int stride_uv, unsigned char *dst,
             int dst_stride, int width, int height);
float sum_by_bytes(const float *values, int n, int stride);
void fill_by_bytes(float *out, int n, int stride);
void fill_by_elements(float *out, int n, int stride);
struct Mesh {
    Mesh(int vertex_count, const float *vertices, int stride);
    float last() const;
private:
    const float *last_;
};
struct Column : Mesh { Column(const float *data, int n, int stride); };
void load_matrix(const float *m);
float loaded_trace();
int distance(const float *from, const float *to);
int paint(float *frame);
void encode_hex(char *dst, std::size_t length, const unsigned char *src);
void mix_stereo(float *samples, int frame_count);
void clear_rgba(unsigned char *pixels, int width, int height);
int load_identity(float *m);
int trim(char *text);
void mark_at(int *cells, int where);
void to_gray(const unsigned char *colours, unsigned char *gray, int n);
float last_z(const float *vertices, int count);
void extremes(const float *values, int n, float *lo, float *hi);
void negate(const float *values, int n, float *y);
std::function<std::string()> joiner(const char *raw, std::string_view view, const std::string &text);
struct Corner { int x; };
class Outline {
    std::vector<Corner> corners{{0}, {1}, {2}};
public:
    const Corner &corner(int index) const;
    int index_of(const Corner &corner) const;
};
std::string setting(const char *key, unsigned n);

std::string option(const char *key, unsigned n);
struct Size { int width, height; int area() const; };
float last_of(const float *pixels, const Size &size, int channels = 1);
const int *squares(int highest);
void count_up(int *numbers, int n, int &total, int step);
void remember(const Item &item);
int remembered();

void finish_by_reference(Item *&item);
void finish_by_pointer(Item **item);
void destroy_untyped(void *item);

struct Finder { virtual ~Finder(); const Item *found = nullptr; };
class Shelf {
    const Item *item = nullptr;
public:
    void put(const Item *item);
    void search(Finder &finder) const;
};

void gather(const float *values, const int *indices, int n, float *out);
void scatter(const float *values, const int *where, int n, float *out);
float weighted(const float *values, const int *weights, int n);
float translate(const float *lut, const unsigned char *in, int n);
void multiply(const float *a, const float *b, float *c, int m, int n, int k);

struct Tag { std::string name = std::string(40, 't'); std::vector<int> numbers{1, 2, 3}; };
class Badge {
    const char *text = nullptr;
    std::span<const int> numbers;
public:
    void show(const Tag &tag);
    void count(const std::vector<int> &numbers);
    std::string read() const;
    int sum() const;
};
void copy_hook(const Hook &from, Hook &to);
void swap_hooks(Hook &one, Hook &other);
class Sharer {
    std::vector<std::shared_ptr<Item>> items;
public:
    void add(Item *item);
    int read() const;
};

struct Errand { Item item{7}; virtual ~Errand(); void run(bool is_last); };
struct Chore : Errand {};
void see_to(const Errand &errand);

// Each of these needs its rule.
struct Job { Item item{7}; void finish(); };
void retire(const Item *item);
class Tags {
    std::vector<Tag> tags{1};
public:
    Tag &at(int index);
    void refill(const Tag &tag);
};
struct Crate { std::vector<const Item *> items; void add(const Item *item); void clear(); };
class Ward;
class Keep {
    std::vector<Ward *> wards;
    friend class Ward;
public:
    ~Keep();
    int count() const;
};
class Ward {
    Keep *parent;
    Item item{7};
public:
    explicit Ward(Keep *parent);
    ~Ward();
};
class Stock {
    std::vector<std::unique_ptr<Item>> items;
public:
    Item *add(int value);
    void drop();
};
class Gauge {
    void *state = nullptr;
    Item own{0};
public:
    void measure(Item *item);
    int read() const;
};
void square(Corner *corners);

// A world has a wagon, whose sensor looks at the world. The world's destructor uses the wagon's load.
class Load {
    void *state = nullptr;
public:
    ~Load();
    static int alive_at_worlds_end();
    Load();
};
class World {
    void *state = nullptr;
public:
    ~World();
    void add(Load *load);
    void add(class Wagon *wagon);  // which is no member of this class
};
class Sensor {
    void *state = nullptr;
public:
    explicit Sensor(World *world);
};
class Wagon {
    Load *load;
    Sensor *sensor;
public:
    Wagon(Load *load, Sensor *sensor);
};
int corner_of(const int *const *rows, int count, int cols);
int last_in(const int *const rows[2], int highest);
class Voucher {
    int state = 0;
public:
    int complete(int code);  // deletes it
};
struct Row { int number = 0; std::string text; };
struct Spot { int x = 0; };
struct Tally { int count = 0; std::string label; };
class Reader {
    struct Impl;
    std::unique_ptr<Impl> impl;
public:
    struct iterator {
        Reader *reader;
        Row &operator*() const { return reader->Current(); }
        void operator++() { reader->Next(); }
        bool operator!=(const iterator &) const { return reader->More(); }
    };
    explicit Reader(bool reuses);
    ~Reader();
    bool More() const;
    void Next();
    Row &Current();
    Spot *NextSpot();
    std::vector<int> &row();
    const Tally &tally_of(int count);
    Tally &recount(int count);
    int total() const;
    iterator begin() { return {this}; }
    iterator end() { return {this}; }
};
class Index {
    void *state;
public:
    Index();
    ~Index();
    void put(const char *key);
    void set_title(const char *title);
    std::string joined() const;
};
}
