# Every kind of call that is timed. The bodies cost next to nothing.
#
#   covers    The rows of the docs' tables that an entry stands for, by their first cell
#   cpp       Declarations. nanobind gets a plain `def` for each inline function that `nanobind` does not mention.
#   preset    Lines for bindsmith's preset
#   nanobind  What a user of nanobind would write; `helpers` comes before its module
#   pybind11  Only the plain calls have this. They are timed with SWIG too.
#   calls     The statements, after `setup`. Those under `sized` are timed with each of `sizes` as `size`.

- title: Plain calls
  covers: ["A constructor, a result by value, a `unique_ptr`"]
  cpp: |
    struct Vec {
        double x, y;
        Vec(double x, double y) : x(x), y(y) {}
        double norm() const { return x + y; }
        double dot(const Vec &other) const { return x * other.x + y * other.y; }
        Vec scaled(double factor) const { return {x * factor, y * factor}; }
    };
    inline void noop() {}
    inline int add(int a, int b) { return a + b; }
    inline int pick(const Vec &) { return 1; }
    inline int pick(int, int) { return 2; }
    inline int pick(bool) { return 3; }
    inline int pick(double) { return 4; }
  nanobind: |
    nb::class_<Vec>(m, "Vec").def(nb::init<double, double>(), "x"_a, "y"_a).def_rw("x", &Vec::x).def_rw("y", &Vec::y)
        .def("norm", &Vec::norm).def("dot", &Vec::dot, "other"_a).def("scaled", &Vec::scaled, "factor"_a);
    m.def("add", &add, "a"_a, "b"_a);
    m.def("pick", nb::overload_cast<const Vec &>(&pick)).def("pick", nb::overload_cast<int, int>(&pick));
    m.def("pick", nb::overload_cast<bool>(&pick)).def("pick", nb::overload_cast<double>(&pick));
  pybind11: |
    py::class_<Vec>(m, "Vec").def(py::init<double, double>(), "x"_a, "y"_a)
        .def_readwrite("x", &Vec::x).def_readwrite("y", &Vec::y)
        .def("norm", &Vec::norm).def("dot", &Vec::dot, "other"_a).def("scaled", &Vec::scaled, "factor"_a);
    m.def("noop", &noop).def("add", &add, "a"_a, "b"_a);
    m.def("pick", py::overload_cast<const Vec &>(&pick)).def("pick", py::overload_cast<int, int>(&pick));
    m.def("pick", py::overload_cast<bool>(&pick)).def("pick", py::overload_cast<double>(&pick));
  setup: v = Vec(1.0, 2.0)
  calls:
    "`noop()`": noop()
    "`add(1, 2)`": add(1, 2)
    "`add(a=1, b=2)`": add(a=1, b=2)
    The fourth overload: pick(1.5)
    "`v.norm()`": v.norm()
    "`v.dot(v)`": v.dot(v)
    Return by value: v.scaled(2.0)
    Construct: Vec(1.0, 2.0)
    Read a field: v.x
    Write a field: v.x = 1.0

- title: Numbers
  covers: ["Integers, `bool`, floating point", "`char`, wide characters", Enums]
  cpp: |
    inline long long same_long(long long value) { return value; }
    inline unsigned long long same_unsigned(unsigned long long value) { return value; }
    inline bool flipped(bool value) { return !value; }
    inline float halved(float value) { return value / 2; }
    inline double total_of_six(double a, double b, double c, double d, double e, double f) { return a + b + c + d + e + f; }
    inline char same_char(char letter) { return letter; }
    enum class Color { red, green };
    inline int number_of(Color color) { return int(color); }
    inline Color favorite() { return Color::green; }
  nanobind: nb::enum_<Color>(m, "Color").value("red", Color::red).value("green", Color::green);
  setup: green = Color.green
  calls:
    A 40-bit integer: same_long(1 << 40)
    A 64-bit unsigned integer: same_unsigned(1 << 63)
    "`bool`": flipped(True)
    "`float`": halved(1.5)
    An `int` for a `float`: halved(3)
    Six floats: total_of_six(1.0, 2.0, 3.0, 4.0, 5.0, 6.0)
    "`char`": same_char('a')
    Enum in: number_of(green)
    Enum out: favorite()

- title: Text
  covers: ["Strings and string views, of any width", "`const char *`", "A `char[N]` field"]
  cpp: |
    inline int length(const std::string &text) { return int(text.size()); }
    inline int view_length(std::string_view text) { return int(text.size()); }
    inline int initial(const char *text) { return text[0]; }
    inline const char *version() { return "1.2.3"; }
    inline std::string echo(const std::string &text) { return text; }
    inline std::wstring wide_echo(const std::wstring &text) { return text; }
    struct Label { std::string text = "short"; char code[8] = "abc"; };
  nanobind: |
    nb::class_<Label>(m, "Label").def(nb::init<>()).def_rw("text", &Label::text)
        .def_prop_ro("code", [](const Label &self) { return +self.code; });
  setup: long_text, accented, label = "x" * 10_000, "é" * 20, Label()
  calls:
    "`std::string` in": length('hello')
    "`string_view` in": view_length('hello')
    "`const char *` in": initial('hello')
    "`const char *` out": version()
    In and out: echo('hello')
    Accented: echo(accented)
    10 kB: echo(long_text)
    Wide: wide_echo('hello')
    Read a field: label.text
    Write a field: label.text = 'hello'
    Read a `char[8]`: label.code

- title: Standard values
  covers:
    - "`optional`, `variant`, `complex`, `chrono`, `path`"
    - "`optional`, `variant`"
    - "`complex`, `duration`, `path`"
    - "`time_point`"
    - Pair, tuple
  cpp: |
    inline std::optional<int> twice(std::optional<int> value) { return value ? std::optional(2 * *value) : std::nullopt; }
    inline std::optional<std::string> maybe_text(const std::optional<std::string> &text) { return text; }
    inline std::optional<Vec> maybe_vec(const std::optional<Vec> &value) { return value; }
    using Either = std::variant<int, double, std::string>;
    inline int which(const Either &value) { return int(value.index()); }
    inline Either same_variant(const Either &value) { return value; }
    inline std::complex<double> conjugate(std::complex<double> value) { return std::conj(value); }
    inline std::chrono::milliseconds doubled(std::chrono::milliseconds time) { return 2 * time; }
    inline std::chrono::system_clock::time_point same_time(std::chrono::system_clock::time_point time) { return time; }
    inline bool is_blank(const std::filesystem::path &path) { return path.empty(); }
    inline std::filesystem::path home() { return "a/b"; }
    inline int first_of_pair(std::pair<int, double> pair) { return pair.first; }
    inline std::pair<int, double> some_pair() { return {1, 2}; }
    inline std::tuple<int, std::string, Vec> same_tuple(const std::tuple<int, std::string, Vec> &parts) { return parts; }
  nanobind: m.def("twice", &twice, "value"_a.none());
  setup: |
    import datetime, pathlib
    v, second, moment, path = Vec(1.0, 2.0), datetime.timedelta(seconds=1), datetime.datetime(2020, 1, 2), pathlib.Path("a/b")
    parts = 1, "a", v
  calls:
    Optional: twice(2)
    Empty optional: twice(None)
    Optional text: maybe_text('hello')
    Optional object: maybe_vec(v)
    Variant, first: which(1)
    Variant, third: which('a')
    Variant in and out: same_variant(1.5)
    Complex: conjugate(1j)
    "`timedelta`": doubled(second)
    "`datetime`": same_time(moment)
    A `str` for a path: is_blank('a/b')
    "`Path` in": is_blank(path)
    "`Path` out": home()
    Pair in: first_of_pair((1, 2.0))
    Pair out: some_pair()
    Tuple in and out: same_tuple(parts)

- title: Converted sequences
  covers: [Sequence, View of const elements, View of mutable elements, C array]
  cpp: |
    inline std::size_t count_longs(const std::vector<long> &items) { return items.size(); }
    inline std::size_t count_reals(const std::vector<double> &items) { return items.size(); }
    inline std::size_t count_words(const std::vector<std::string> &items) { return items.size(); }
    inline std::size_t count_vecs(const std::vector<Vec> &items) { return items.size(); }
    inline std::size_t count_pointers(const std::vector<const Vec *> &items) { return items.size(); }
    inline std::size_t count_rows(const std::vector<std::vector<long>> &items) { return items.size(); }
    inline std::size_t count_pairs(const std::vector<std::pair<int, double>> &items) { return items.size(); }
    inline std::size_t count_nodes(const std::list<int> &items) { return items.size(); }
    inline std::size_t count_span(std::span<const double> items) { return items.size(); }
    inline void clear_first(std::span<double> items) { if (!items.empty()) items[0] = 0; }
    inline std::array<double, 3> same_array(const std::array<double, 3> &items) { return items; }
    inline double first_of_three(const double (&items)[3]) { return items[0]; }
    inline std::vector<long> longs(int size) { return std::vector<long>(size, 7); }
    inline std::vector<double> reals(int size) { return std::vector<double>(size, 0.5); }
    inline std::vector<std::string> words(int size) { return std::vector<std::string>(size, "word"); }
    inline std::vector<Vec> vecs(int size) { return std::vector<Vec>(size, Vec(1, 2)); }
    inline std::vector<std::vector<long>> rows(int size) { return std::vector<std::vector<long>>(size, {1, 2, 3}); }
  nanobind: |
    m.def("count_span", [](nb::ndarray<const double, nb::ndim<1>, nb::c_contig> a) { return count_span({a.data(), a.size()}); });
    m.def("clear_first", [](nb::ndarray<double, nb::ndim<1>, nb::c_contig> a) { clear_first({a.data(), a.size()}); });
    m.def("first_of_three", [](std::array<double, 3> a) { return first_of_three({a[0], a[1], a[2]}); });
  sizes: [8, 10000]
  setup: |
    import numpy
    numbers, floats, texts, objects, nested = list(range(size)), reals(size), words(size), vecs(size), rows(size)
    pairs, array, three = list(zip(numbers, floats)), numpy.ones(size), [1.0, 2.0, 3.0]
  sized:
    Integers in: count_longs(numbers)
    Floats in: count_reals(floats)
    NumPy array in: count_reals(array)
    Strings in: count_words(texts)
    Objects in: count_vecs(objects)
    Pointers in: count_pointers(objects)
    Lists in: count_rows(nested)
    Pairs in: count_pairs(pairs)
    "`std::list` in": count_nodes(numbers)
    Integers out: longs(size)
    Floats out: reals(size)
    Strings out: words(size)
    Objects out: vecs(size)
    Lists out: rows(size)
  calls:
    NumPy array for a span: count_span(array)
    NumPy array for a mutable span: clear_first(array)
    "`std::array` in and out": same_array(three)
    C array in: first_of_three(three)

- title: Converted sets and maps
  covers: ["Set, map", "Multiset, multimap"]
  cpp: |
    inline std::size_t count_set(const std::set<int> &items) { return items.size(); }
    inline std::size_t count_map(const std::map<std::string, int> &items) { return items.size(); }
    inline std::size_t count_hashed(const std::unordered_map<int, double> &items) { return items.size(); }
    inline std::size_t count_multiset(const std::multiset<int> &items) { return items.size(); }
    inline std::set<int> some_set(int size) {
        std::set<int> made;
        while (size--) made.insert(made.begin(), size);
        return made;
    }
    inline std::map<int, double> some_map(int size) {
        std::map<int, double> made;
        while (size--) made.emplace_hint(made.begin(), size, 0.5);
        return made;
    }
  nanobind: |
    m.def("count_multiset", [](const std::vector<long> &items) { return count_multiset({items.begin(), items.end()}); });
  sizes: [2, 1000]
  setup: |
    numbers, keys, by_name, by_number = list(range(size)), some_set(size), {str(n): n for n in range(size)}, some_map(size)
  sized:
    Set in: count_set(keys)
    Map in: count_map(by_name)
    Hash map in: count_hashed(by_number)
    Multiset in: count_multiset(numbers)
    Set out: some_set(size)
    Map out: some_map(size)

- title: Bound containers
  covers: ["`sequence`", "`view`", "`tuple`", "`set`, `map`", The other shapes]
  cpp: |
    struct Cell { int value = 0; };
    struct Sheet { std::vector<Cell> cells{8}; };
    using Numbers = std::vector<int>;
    using Ages = std::map<std::string, long>;
    using Ends = std::pair<short, short>;
    using Window = std::span<const int>;
    using Slot = std::optional<short>;
    inline std::size_t count_bound(const Numbers &items) { return items.size(); }
  preset:
    instantiate:
      Numbers: std::vector<int>
      Ages: std::map<std::string, long>
      Ends: std::pair<short, short>
      Window: std::span<const int>
      Slot: std::optional<short>
  helpers: |
    NB_MAKE_OPAQUE(std::vector<Cell>) NB_MAKE_OPAQUE(Ages) NB_MAKE_OPAQUE(Ends) NB_MAKE_OPAQUE(Slot) NB_MAKE_OPAQUE(Numbers)
  nanobind: |
    nb::class_<Cell>(m, "Cell").def(nb::init<>()).def_rw("value", &Cell::value);
    nb::bind_vector<std::vector<Cell>, nb::rv_policy::reference_internal>(m, "Cells");
    nb::class_<Sheet>(m, "Sheet").def(nb::init<>()).def_rw("cells", &Sheet::cells);
    nb::bind_vector<Numbers>(m, "Numbers");
    nb::bind_map<Ages>(m, "Ages");
    nb::class_<Ends>(m, "Ends").def(nb::init<short, short>()).def("get0", [](const Ends &self) { return self.first; });
    nb::class_<Window>(m, "Window").def(nb::init<const Numbers &>(), nb::keep_alive<1, 2>())
        .def("__getitem__", [](Window self, std::size_t i) { return i < self.size() ? self[i] : throw nb::index_error(); });
    nb::class_<Slot>(m, "Slot").def(nb::init<short>()).def("value", [](const Slot &self) { return self.value(); });
  sizes: [10, 100000]
  setup: |
    import numpy
    numbers = list(range(size))
    vector, spare, ints, sheet, ages = Numbers(numbers), Numbers(), numpy.array(numbers, numpy.intc), Sheet(), Ages()
    cells, ends, window, slot, ages["Ann"] = sheet.cells, Ends(1, 2), Window(Numbers(numbers)), Slot(1), 30
  sized:
    Iterate: "for number in vector: pass"
    Append each: "spare.clear()\nfor number in numbers: spare.append(number)"
    From a list: Numbers(numbers)
    To a list: list(vector)
  calls:
    From a NumPy array: Numbers(ints)
    Pass one: count_bound(vector)
    "`len`": len(vector)
    Read an element: vector[3]
    Write an element: vector[3] = 1
    Read a container field: sheet.cells
    An element's field: cells[3].value
    Iterate over 8 objects: "for cell in cells: pass"
    Read a key: ages['Ann']
    Write a key: ages['Ann'] = 1
    "`in`": "'Bob' in ages"
    A tuple's part: ends.get0()
    A view's element: window[3]
    An optional's value: slot.value()

- title: Pointers and counts
  covers:
    - "`int &`, `int *`, `std::string &`, `T **`, a mutable container"
    - A pointer with its count; `(begin, end)`
    - A mutable pointer in a signature with a count; `T out[4]`; `char *`
    - A buffer with a pointer to its length
    - A pointer with `width` and `height`, `rows` and `cols`, or `size` and `count`
    - "`argc` and `argv`"
    - A lone mutable pointer to a number
    - A pointer that the body indexes
    - A mutable pointer beside a count that is named like one value (`error`, `consumed`, `offset`)
    - A lone `const int *`
    - "`void *`"
    - A pointer to an incomplete type
  cpp: |
    inline int divide(int a, int b, int &rest) { return rest = a % b, a / b; }
    inline void shout(std::string &text) { text += '!'; }
    inline void bump(int *number) { ++*number; }
    inline int peek(const int *number) { return *number; }
    inline int first_byte(const char *data, std::size_t size) { return size ? data[size - 1] : 0; }
    inline double last_real(const double *values, std::size_t count) { return count ? values[count - 1] : 0; }
    inline void wipe(unsigned char *buffer, std::size_t size) { if (size) buffer[size - 1] = 0; }
    inline void shorten(unsigned char *buffer, std::size_t *size) { if (*size) buffer[--*size] = 0; }
    inline int corner(const unsigned char *pixels, int width, int height) { return pixels[width * height - 1]; }
    inline int scan(const char *data, std::size_t size, int *error) { return *error = 0, size ? data[size - 1] : 0; }
    inline float third(const float *point) { return point[2]; }
    inline int options(int argc, char **argv) { return argc && argv[0][0]; }
    inline void *same_address(void *address) { return address; }
    inline void *some_address() { static int somewhere; return &somewhere; }
    struct Hidden;
    inline Hidden *some_handle() { return static_cast<Hidden *>(some_address()); }
    inline bool is_handle(Hidden *handle) { return handle; }
  helpers: struct Hidden {};
  nanobind: |
    m.def("divide", [](int a, int b) { int rest, whole = divide(a, b, rest); return std::pair(whole, rest); });
    m.def("shout", [](std::string text) { return shout(text), text; });
    m.def("bump", [](int number) { return bump(&number), number; });
    m.def("peek", [](int number) { return peek(&number); });
    m.def("first_byte", [](nb::bytes data) { return first_byte(data.c_str(), data.size()); });
    m.def("last_real", [](const std::vector<double> &values) { return last_real(values.data(), values.size()); });
    m.def("wipe", [](nb::bytearray data) { wipe(static_cast<unsigned char *>(data.data()), data.size()); });
    m.def("shorten", [](nb::bytearray data) {
        std::size_t size = data.size();
        return shorten(static_cast<unsigned char *>(data.data()), &size), size;
    });
    m.def("corner", [](nb::bytes data, int width, int height) {
        if (std::size_t(width) * height > data.size()) throw nb::value_error();
        return corner(static_cast<const unsigned char *>(data.data()), width, height);
    });
    m.def("scan", [](nb::bytes data) { int error, last = scan(data.c_str(), data.size(), &error); return std::pair(last, error); });
    m.def("third", [](std::array<float, 3> point) { return third(point.data()); });
    m.def("options", [](std::vector<std::string> texts) {
        std::vector<char *> pointers;
        for (std::string &text : texts) pointers.push_back(text.data());
        return options(int(pointers.size()), pointers.data());
    });
    nb::class_<Hidden>(m, "Hidden");
    m.def("some_handle", &some_handle, nb::rv_policy::reference);
  setup: |
    data, buffer, three, texts, address, handle = bytes(16), bytearray(16), [1.0, 2.0, 3.0], ["a", "-b"], some_address(), some_handle()
  calls:
    An `int &` out: divide(7, 2)
    A `std::string &`: shout('hello')
    A lone `int *`: bump(1)
    A lone `const int *`: peek(1)
    "`bytes` for a pointer and count": first_byte(data)
    A list for a pointer and count: last_real(three)
    A buffer to fill: wipe(buffer)
    A buffer with a pointer to its length: shorten(buffer)
    Width and height: corner(data, 4, 4)
    An error beside a count: scan(data)
    An indexed pointer: third(three)
    "`argv`": options(texts)
    "`void *`": same_address(address)
    An opaque handle: is_handle(handle)

- title: Objects and lifetimes
  covers:
    - "`T &&`"
    - A pointer to a new object, alone or in a container, from a visible body
    - A `shared_ptr`, or a class listed under `counted`
    - Any other pointer, a reference or a field
    - A result points into an object
    - C++ stores a pointer to an argument
    - C++ frees what Python refers to
    - A later call overwrites a result
  cpp: |
    struct Named {
        std::string name;
        explicit Named(int) : name("short") {}
        Named copy() const { return *this; }
    };
    struct Holder {
        Named named{0};
        Named *other = nullptr;
        Named &get() { return named; }
        const Named &view() const { return named; }
        Named &on_heap() {
            static Named *const made = new Named(0);
            return *made;
        }
    };
    class Keeper {
        Named *kept = nullptr;
        Vec current{0, 0};
    public:
        void keep(Named *named) { kept = named; }
        const Vec &next() { return current.x += 1, current; }
    };
    struct Sharer { std::shared_ptr<Named> held = std::make_shared<Named>(0); };
    inline int by_value(Named named) { return int(named.name.size()); }
    inline int by_rvalue(Named &&named) { return int(named.name.size()); }
    inline Named *make_raw() { return new Named(0); }
    inline std::unique_ptr<Named> make_unique() { return std::make_unique<Named>(0); }
    inline bool take_unique(std::unique_ptr<Named> named) { return bool(named); }
    inline std::shared_ptr<Named> make_shared() { return std::make_shared<Named>(0); }
    inline bool take_shared(const std::shared_ptr<Named> &named) { return bool(named); }
  nanobind: |
    constexpr auto part = nb::rv_policy::reference_internal;
    nb::class_<Named>(m, "Named").def(nb::init<int>()).def("copy", &Named::copy)
        .def("__copy__", &Named::copy);
    nb::class_<Holder>(m, "Holder").def(nb::init<>()).def("get", &Holder::get, part).def("view", &Holder::view, part)
        .def("on_heap", &Holder::on_heap, part).def_rw("named", &Holder::named)
        .def_rw("other", &Holder::other, nb::for_setter(nb::keep_alive<1, 2>()));
    nb::class_<Keeper>(m, "Keeper").def(nb::init<>()).def("keep", &Keeper::keep, nb::keep_alive<1, 2>())
        .def("next", &Keeper::next, nb::rv_policy::copy);
    nb::class_<Sharer>(m, "Sharer").def(nb::init<>()).def_rw("held", &Sharer::held);
  setup: |
    named, another, holder, held, keeper, sharer, many = Named(0), Named(0), Holder(), Holder(), Keeper(), Sharer(), range(10_000)
    kept, shared = held.get(), make_shared()
  calls:
    Construct: Named(0)
    Return by value: named.copy()
    Keep 10,000 results: "[named.copy() for _ in many]"
    "`__copy__`": named.__copy__()
    Pass by value: by_value(named)
    Pass as `T &&`: by_rvalue(named)
    Return a reference: holder.get()
    Return a `const` reference: holder.view()
    Return a known reference: held.get()
    Return a reference to the heap: holder.on_heap()
    Return what is overwritten: keeper.next()
    Read an object field: holder.named
    Write an object field: holder.named = named
    Write a pointer field: holder.other = named
    Store an argument: keeper.keep(named); keeper.keep(another)
    Return `new`: make_raw()
    "`unique_ptr` out": make_unique()
    "`unique_ptr` out and in": take_unique(make_unique())
    "`shared_ptr` out": make_shared()
    "`shared_ptr` in": take_shared(shared)
    "`shared_ptr` in, made by Python": take_shared(named)
    Read a `shared_ptr` field: sharer.held

- title: Dispatch
  covers:
    - Constants, and macros that stand for a constant number or string
    - An `atomic` field or variable
    - Other globals and static members
  cpp: |
    inline int offset(int a, int b = 2, double c = 3.0) { return a + b + int(c); }
    inline int describe(const std::vector<long> &) { return 1; }
    inline int describe(const std::string &) { return 2; }
    inline int describe(double) { return 3; }
    inline int describe(const Vec &) { return 4; }
    struct Metres { double value; Metres(double value) : value(value) {} };
    inline double in_metres(const Metres &length) { return length.value; }
    struct Extent { int width, height; };
    inline int area(Extent size) { return size.width * size.height; }
    struct Animal { virtual ~Animal() = default; int legs = 4; int count_legs() const { return legs; } };
    struct Pet { virtual ~Pet() = default; int age() const { return 1; } };
    struct Dog : Animal, Pet {};
    inline int legs_of(const Animal &animal) { return animal.legs; }
    inline std::unique_ptr<Animal> adopt() { return std::make_unique<Dog>(); }
    struct Tally {
        static constexpr int most = 7;
        static inline int total = 0;
        std::atomic<int> hits{0};
        static int zero() { return 0; }
    };
  nanobind: |
    m.def("offset", &offset, "a"_a, "b"_a = 2, "c"_a = 3.0);
    m.def("describe", nb::overload_cast<const std::vector<long> &>(&describe));
    m.def("describe", nb::overload_cast<const std::string &>(&describe));
    m.def("describe", nb::overload_cast<double>(&describe)).def("describe", nb::overload_cast<const Vec &>(&describe));
    nb::class_<Metres>(m, "Metres").def(nb::init_implicit<double>());
    nb::class_<Extent>(m, "Extent").def(nb::init<int, int>(), "width"_a, "height"_a);
    m.def("area", [](std::pair<int, int> size) { return area({size.first, size.second}); });
    nb::class_<Animal>(m, "Animal").def_rw("legs", &Animal::legs).def("count_legs", &Animal::count_legs);
    nb::class_<Dog, Animal>(m, "Dog").def(nb::init<>()).def("age", &Dog::age);
    nb::class_<Tally>(m, "Tally").def(nb::init<>()).def_rw_static("total", &Tally::total).def_static("zero", &Tally::zero)
        .def_prop_ro("hits", [](const Tally &self) { return self.hits.load(); }).attr("most") = Tally::most;
  setup: |
    class Puppy(Dog): pass
    class Point(Vec):
        def __init__(self): super().__init__(1.0, 2.0)
    v, dog, puppy, tally, numbers = Vec(1.0, 2.0), Dog(), Puppy(), Tally(), [1, 2, 3]
  calls:
    Two defaults: offset(1)
    A keyword after a default: offset(1, c=2.0)
    Keywords out of order: offset(c=2.0, b=1, a=1)
    "Overloads: an object": describe(v)
    "Overloads: a list": describe(numbers)
    "Overloads: a conversion": describe(1)
    An implicit constructor: in_metres(1.5)
    A tuple for a value class: area((3, 3))
    An aggregate by keywords: Extent(width=1, height=2)
    A derived argument: legs_of(dog)
    An inherited method: dog.count_legs()
    A second base's method: dog.age()
    An inherited field: dog.legs
    The most derived class of a result: adopt()
    A static method: Tally.zero()
    A static member: Tally.total
    A constant: Tally.most
    An atomic field: tally.hits
    Construct a Python subclass: Puppy()
    The same with `__init__`: Point()
    A method of one: puppy.count_legs()

- title: Operators
  covers:
    - Arithmetic, bitwise, comparison, `<=>`, `()`
    - "`[]`"
    - "`operator bool` or a safe-bool conversion; a conversion to an integer, a float or a string"
    - Several conversions to integers, or to floats
    - A conversion to another type `T`, or to one of several integer or float types
    - "`operator<<` to a stream, `std::hash` or the rule `hash`, `begin` and `end` or their `c` forms, `size` or `Size` beside those, `contains`"
    - "`=`, `++`, `--`, `!`, unary `*`, `->`"
  cpp: |
    struct Duo {
        double parts[2] = {1, 2};
        Duo operator+(const Duo &other) const { return {{parts[0] + other.parts[0], parts[1] + other.parts[1]}}; }
        Duo operator-() const { return {{-parts[0], -parts[1]}}; }
        Duo &operator*=(double factor) { return parts[0] *= factor, *this; }
        friend Duo operator*(double factor, Duo value) { return value *= factor; }
        Duo &operator++() { return ++parts[0], *this; }
        bool operator==(const Duo &other) const { return parts[0] == other.parts[0]; }
        double operator()(double x) const { return x * parts[0]; }
        double &operator[](std::size_t index) { return parts[index]; }
        std::size_t size() const { return 2; }
        const double *begin() const { return parts; }
        const double *end() const { return parts + 2; }
        explicit operator bool() const { return true; }
        explicit operator int() const { return 1; }
        explicit operator long() const { return 1; }
    };
    inline std::ostream &operator<<(std::ostream &out, const Duo &) { return out << "duo"; }
    template <> struct std::hash<Duo> { std::size_t operator()(const Duo &) const { return 1; } };
  nanobind: |
    auto at = [](Duo &self, std::size_t i) -> double & { return i < self.size() ? self[i] : throw nb::index_error(); };
    nb::class_<Duo>(m, "Duo").def(nb::init<>()).def(nb::self + nb::self).def(-nb::self).def(double() * nb::self)
        .def(nb::self *= double(), nb::rv_policy::none).def(nb::self == nb::self).def("__call__", &Duo::operator())
        .def("increment", &Duo::operator++, nb::rv_policy::none).def("__getitem__", at)
        .def("__setitem__", [at](Duo &self, std::size_t i, double value) { at(self, i) = value; })
        .def("__bool__", &Duo::operator bool).def("__int__", &Duo::operator long).def("as_Int", &Duo::operator int)
        .def("__hash__", [](const Duo &self) { return std::hash<Duo>()(self); })
        .def("__str__", [](const Duo &self) { std::ostringstream out; return out << self, out.str(); })
        .def("__iter__", [](const Duo &self) { return nb::make_iterator(nb::type<Duo>(), "Walk", self.begin(), self.end()); },
             nb::keep_alive<0, 1>());
  setup: d = Duo()
  calls:
    "`d + d`": d + d
    "`-d`": -d
    "`2.0 * d`": 2.0 * d
    "`d *= 1.0`": d *= 1.0
    "`d == d`": d == d
    "`d(1.0)`": d(1.0)
    "`d[1]`": d[1]
    "`d[1] = 2.0`": d[1] = 2.0
    "`if d`": "if d: pass"
    "`int(d)`": int(d)
    "`d.as_Int()`": d.as_Int()
    "`d.increment()`": d.increment()
    "`hash(d)`": hash(d)
    "`str(d)`": str(d)
    Iterate: "for part in d: pass"

- title: Calls into Python
  covers:
    - "`std::function`"
    - A function pointer, with or without a `void *` for its data
    - "`std::ostream &`, `std::istream &`, and their `&&`"
  cpp: |
    inline int apply(const std::function<int(int)> &function, int times) {
        int total = 0;
        while (times--) total += function(1);
        return total;
    }
    inline void visit(const std::function<void(const Vec &)> &function) { function(Vec(1, 2)); }
    inline void tell(const std::function<void(const std::string &)> &function) { function("hello"); }
    inline int apply_c(int (*function)(int, void *), void *user) { return function(1, user); }
    inline std::function<int(int)> incrementer() { return [](int value) { return value + 1; }; }
    struct Shape {
        virtual ~Shape() = default;
        virtual int sides(int) const { return 0; }
        virtual std::string name() const { return "shape"; }
    };
    inline int sides_of(const Shape &shape) { return shape.sides(1); }
    inline std::size_t name_length(const Shape &shape) { return shape.name().size(); }
    inline void greet(std::ostream &out) { out << "hello"; }
    struct Refused : std::runtime_error { using std::runtime_error::runtime_error; };
    inline void fail() { throw std::runtime_error("failed"); }
    inline void refuse() { throw Refused("refused"); }
  helpers: |
    struct PythonShape : Shape {
        NB_TRAMPOLINE(Shape, 2);
        int sides(int scale) const override { NB_OVERRIDE(sides, scale); }
        std::string name() const override { NB_OVERRIDE(name); }
    };
  nanobind: |
    m.def("apply_c", [](nb::callable function) {
        return apply_c([](int value, void *user) { return nb::cast<int>((*static_cast<nb::callable *>(user))(value)); }, &function);
    });
    nb::class_<Shape, PythonShape>(m, "Shape").def(nb::init<>()).def("sides", &Shape::sides).def("name", &Shape::name);
    m.def("greet", [](nb::handle file) { std::ostringstream out; greet(out), file.attr("write")(out.str()); });
    nb::exception<Refused>(m, "Refused", PyExc_RuntimeError);
  setup: |
    import io
    identity, file, increment = lambda value: value, io.StringIO(), incrementer()
    def raising(value): raise KeyError
    class Square(Shape):
        def sides(self, scale): return 4
        def name(self): return "square"
    class Plain(Shape): pass
    square, plain = Square(), Plain()
  calls:
    A callback: apply(identity, 1)
    The same, 100 times: apply(identity, 100)
    A callback that gets an object: visit(identity)
    A callback that gets text: tell(identity)
    A function pointer: apply_c(identity)
    "`std::function` out": incrementer()
    Call that: increment(1)
    An override: sides_of(square)
    An override that returns text: name_length(square)
    A virtual that Python leaves alone: sides_of(plain)
    Construct an overrider: Square()
    A stream: greet(file)
    A standard exception: "try: fail()\nexcept RuntimeError: pass"
    The library's exception: "try: refuse()\nexcept RuntimeError: pass"
    A callback's exception: "try: apply(raising, 1)\nexcept KeyError: pass"
    A wrong argument: "try: sides_of(1)\nexcept TypeError: pass"
