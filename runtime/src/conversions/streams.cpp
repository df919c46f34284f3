// Python files as the streams of C++ and C. A stream swallows exceptions, so the call in progress raises them instead.
#include "bindsmith/streams.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <istream>
#include <ostream>
#include <string>

#include "calls/call.hpp"
#include "lifetimes/wrapper.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
namespace {

// The name of a method or an attribute.
struct Name {
    explicit Name(const char *text) : interned(PyUnicode_InternFromString(text)) {}
    bool is_in(Object *object) const { return PyObject_HasAttr(object, interned); }
    Object *const interned;
};

class FileBuffer : public std::streambuf {
public:
    explicit FileBuffer(const Value &source) : file(source) {
        static const Name encoding("encoding");
        is_text = encoding.is_in(source.source);
    }

protected:
    template <class Action> bool with_file(Action action) noexcept {
        Locked locked;
        try {
            if (locked) file.begin_errand(), action(file.get());
            return bool(locked);
        } catch (...) {
            defer_exception();
            return false;
        }
    }

    // As lseek does. A file that cannot seek is no error of the call's.
    virtual long long seek(long long offset, int whence) {
        long long position = -1;
        with_file([&](Object *source) {
            Ref pending = PyErr_Occurred() ? take_error() : Ref();
            if (Ref answer{PyObject_CallMethod(source, "seek", "Li", offset, whence)})
                position = PyLong_AsLongLong(answer);
            PyErr_Clear();
            if (pending) restore_error(std::move(pending));
        });
        return position;
    }
    // The positions in a text file are not counts of bytes, so C++ would misread them.
    pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode) override {
        return is_text ? -1
                       : seek(offset, from == std::ios::beg   ? SEEK_SET
                                      : from == std::ios::cur ? SEEK_CUR
                                                              : SEEK_END);
    }
    pos_type seekpos(pos_type position, std::ios::openmode) override { return is_text ? -1 : seek(position, SEEK_SET); }

    Callable file;
    bool is_text;
    std::string bytes;
};

class WritingBuffer : public FileBuffer {
public:
    using FileBuffer::FileBuffer;
    using Stream = std::ostream;
    static constexpr const char *method = "write";

    // For a file that may be kept for longer than Python would expect.
    void flush_file() {
        if (std::exchange(has_written, false))
            with_file([](Object *target) {
                if (!PyErr_Occurred() && PyObject_HasAttrString(target, "flush"))
                    checked(PyObject_CallMethod(target, "flush", nullptr));
            });
    }

private:
    std::streamsize xsputn(const char *text, std::streamsize count) override {
        bool written = with_file([&](Object *target) {
            bytes.append(text, count);
            Py_ssize_t size = bytes.size(), used = size;  // the start of a character waits for its end
            Ref data = checked(is_text ? PyUnicode_DecodeUTF8Stateful(bytes.data(), size, "surrogateescape", &used)
                                       : PyBytes_FromStringAndSize(bytes.data(), size));
            bytes.erase(0, used);
            static const Name write(method);
            checked(PyObject_CallMethodOneArg(target, write.interned, data));
        });
        has_written = written;
        return written ? count : 0;
    }
    int overflow(int character) override {
        char byte = char(character);
        return character == EOF || xsputn(&byte, 1) ? traits_type::not_eof(character) : EOF;
    }

    bool has_written = false;
};

class ReadingBuffer : public FileBuffer {
public:
    using FileBuffer::FileBuffer;
    using Stream = std::istream;
    static constexpr const char *method = "read";

    ~ReadingBuffer() override { give_back(); }

    // Leaves the file just after what C++ has taken.
    void give_back() {
        if (!chunk_start) return;
        with_file([&](Object *source) {
            Ref start = std::move(chunk_start);
            if (!start || gptr() == egptr()) return;
            auto starts_unit = [&](char byte) { return !is_text || (byte & 0xC0) != 0x80; };
            Py_ssize_t taken = std::count_if(eback(), gptr(), starts_unit);
            Ref pending = PyErr_Occurred() ? take_error() : Ref();
            bool rewound = Ref(PyObject_CallMethod(source, "seek", "O", start.get())) &&
                           Ref(PyObject_CallMethod(source, method, "n", taken));
            if (!rewound) PyErr_Clear();  // it has been closed meanwhile
            if (pending) restore_error(std::move(pending));
        });
        chunk_start.release();
        setg(nullptr, nullptr, nullptr);
    }

    long long seek(long long offset, int whence) override {
        bool is_push_back = whence == SEEK_CUR && offset < 0 && gptr() - eback() >= -offset;
        if (is_push_back) gbump(int(std::exchange(offset, 0)));
        give_back();
        long long position = FileBuffer::seek(offset, whence);
        if (position < 0) errno = ESPIPE;
        return position < 0 && is_push_back ? 0 : position;
    }

private:
    int underflow() override {
        bytes.clear();
        with_file([&](Object *source) {
            chunk_start = Ref(PyObject_CallMethod(source, "tell", nullptr));
            if (!chunk_start) PyErr_Clear();  // a pipe cannot take anything back, so nothing is read ahead
            Ref chunk = checked(PyObject_CallMethod(source, method, "i", chunk_start ? 8192 : 1));
            Call call;
            Value text = load_or_reject(string, chunk, call, "what read() returned");
            bytes.assign(text.text, text.size);
        });
        setg(bytes.data(), bytes.data(), bytes.data() + bytes.size());
        return bytes.empty() ? EOF : traits_type::to_int_type(bytes[0]);
    }

    Ref chunk_start;
};

template <class Buffer> Cost load_stream(const Type &, Object *source, Value *out, Call &call) {
    struct Open {
        explicit Open(const Value &file) : buffer(file) {}
        Buffer buffer;
        typename Buffer::Stream stream{&buffer};
    };
    static const Name method(Buffer::method);
    if (!method.is_in(source)) return mismatch;
    if (out && call.is_transient) out->pointer = &call.make<Open>(*out).stream;
    else if (out)
        out->pointer = &static_cast<Open *>(retain_storage(*out, call, new Open(*out), destroy<Open>))->stream;
    return cost::constructor;  // a bound class with a write() of its own is better matched elsewhere
}

// It has no buffer of its own, so that no write waits in a FILE that the library has stored.
class CFile {
public:
    explicit CFile(const Value &source) : in(source), out(source) {
        cookie_io_functions_t functions{
            [](void *self, char *bytes, Size count) -> ssize_t { return of(self).in.sgetn(bytes, count); },
            [](void *self, const char *bytes, Size count) -> ssize_t {
                return of(self).in.give_back(), of(self).out.sputn(bytes, count);
            },
            [](void *self, off64_t *offset, int whence) { return (*offset = of(self).in.seek(*offset, whence)) < 0 ? -1 : 0; },
            [](void *self) { return of(self).stream = nullptr, 0; },
        };
        if (!(stream = fopencookie(this, "r+", functions))) throw std::bad_alloc();
        setvbuf(stream, nullptr, _IONBF, 0);
    }
    ~CFile() {
        if (stream) give_back(), fclose(stream);
    }

    static void end_call(void *self) { of(self).give_back(), of(self).out.flush_file(); }

    FILE *stream;  // null once the library has closed it

private:
    static CFile &of(void *self) { return *static_cast<CFile *>(self); }

    // What has been read ahead or pushed back, unless another thread is in the FILE.
    void give_back() {
        if (stream && ftrylockfile(stream)) return;
        if (stream) fflush(stream);
        in.give_back();
        if (stream) funlockfile(stream);
    }

    ReadingBuffer in;
    WritingBuffer out;
};

// That of a plain file, which has then been flushed; else -1. A compressed file's would show other bytes.
int descriptor_of(Object *file) {
    Ref inner(Py_NewRef(file)), plain = attribute(checked(PyImport_ImportModule("io")), "FileIO");
    for (const char *name : {"buffer", "raw"})
        if (PyObject_HasAttrString(inner, name)) inner = attribute(inner, name);
    if (as_object(Py_TYPE(inner.get())) != plain.get()) return -1;
    // To flush a text file that is being iterated over would lose its place.
    if (checked(PyObject_CallMethod(file, "writable", nullptr)).get() == Py_True)
        checked(PyObject_CallMethod(file, "flush", nullptr));
    return check(PyObject_AsFileDescriptor(inner));
}

Cost load_c_file(const Type &, Object *source, Value *out, Call &call) {
    if (Wrapper *wrapper = wrapper_of(source); wrapper && wrapper->record->type == globals->address_class)
        return load(address, source, out, call);
    if (!PyObject_HasAttrString(source, "read") && !PyObject_HasAttrString(source, "write")) return mismatch;
    if (out) {
        int descriptor = descriptor_of(source);
        auto *file = static_cast<CFile *>(retain_storage(*out, call, new CFile(*out), destroy<CFile>));
        if (descriptor >= 0) set_descriptor(file->stream, descriptor);
        call.at_end(CFile::end_call, file);
        out->pointer = file->stream;
    }
    return cost::constructor;
}

}  // namespace

const Type c_file{Kind::other, load_c_file, "a file, or the address of a FILE"};
const Type output_stream{Kind::other, load_stream<WritingBuffer>, "a file open for writing"};
const Type input_stream{Kind::other, load_stream<ReadingBuffer>, "a file open for reading"};

}  // namespace bindsmith
