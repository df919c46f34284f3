// Points the free, realloc and operator delete entries of a module, its libraries and their plugins at the hooks.
// Their entries that load a plugin, start a thread, wait, jump or fail an assertion are replaced too.
//
// A static library is part of the module, and so are its entries. No relocation type is read, so this is the same for
// every 64-bit processor.
#include <algorithm>
#include <optional>

#include "platform/blocking.hpp"
#include "platform/compiler.hpp"
#include "platform/images.hpp"
#include "platform/jumps.hpp"
#include "platform/unwinding.hpp"
#include "platform/watchpoints.hpp"

namespace bindsmith::interception {
namespace {

using namespace elf;

// Not the placement forms of delete.
constexpr char hooked_names[][36] = {
    "_ZdlPv", "_ZdlPvm", "_ZdlPvSt11align_val_t", "_ZdlPvmSt11align_val_t",
    "_ZdaPv", "_ZdaPvm", "_ZdaPvSt11align_val_t", "_ZdaPvmSt11align_val_t",
    "_ZdlPvRKSt9nothrow_t", "_ZdlPvSt11align_val_tRKSt9nothrow_t",
    "_ZdaPvRKSt9nothrow_t", "_ZdaPvSt11align_val_tRKSt9nothrow_t",
    "free", "realloc", "reallocarray", "dlopen", "dlsym",
    "pthread_create", "pthread_join", "pthread_cond_destroy",
    "longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "__assert_fail",
};

template <class Test> bool any_hooked_name(const Test &test) {
    for (const char *name : hooked_names)
        if (test(name)) return true;
    return false;
}

bool is_hooked(const char *name, bool is_imported) {
    if (name[0] == '_' && name[1] == 'Z' && name[2] != 'd') return false;  // nearly all
    if (is_imported && is_blocking(name)) return true;
    return any_hooked_name([&](const char *hooked) { return *hooked == *name && !std::strcmp(hooked, name); });
}

bool starts_with(const char *text, const char *prefix) {
    while (*prefix && *text == *prefix) ++text, ++prefix;
    return !*prefix;
}

bool is_one_of(const char *name, std::initializer_list<const char *> prefixes) {
    for (const char *prefix : prefixes)
        if (starts_with(name, prefix)) return true;
    return false;
}

bool is_one_of(const Image &image, std::initializer_list<const char *> prefixes) {
    const char *slash = std::strrchr(image.path, '/');
    return is_one_of(slash ? slash + 1 : image.path, prefixes);
}

// A std::string may grow and die in there.
bool is_standard_library(const Image &image) { return is_one_of(image, {"libstdc++.so", "libc++"}); }

// These free nothing that a library lends out, and the hooks themselves rest on some of them.
bool is_of_system(const Image &image) {
    return is_one_of(image, {"ld-linux", "libc.so", "libm.so", "libdl.so", "libpthread.so", "librt.so", "libgcc_s.so",
                             "libunwind.so", "libasan.so", "libubsan.so", "libtsan.so", "libclang_rt.", "libpython"});
}

// The runtime itself loads libraries, locks and yields. So of a module, only the starting of a thread tells anything.
Concurrency concurrency_of(const char *name, bool is_module) {
    if (is_one_of(name, {"_ZNSt6thread15_M_start", "pthread_create", "thrd_create"})) return Concurrency::threads;
    if (is_module) return Concurrency::none;
    if (!std::strcmp(name, "dlopen")) return Concurrency::threads;  // a plugin may
    bool waits = is_one_of(name, {"pthread_mutex_", "pthread_rwlock_", "pthread_spin_", "pthread_once", "mtx_", "sem_",
                                  "sched_yield", "syscall", "accept", "recv", "epoll_",
                                  "_ZNSt3__15mutex", "_ZNSt3__115recursive_mutex"});
    return waits ? Concurrency::locks : Concurrency::none;
}

struct Scanned {
    const void *dynamic;  // Python never unloads a module, so this address stays the library's
    Frees frees;
    Concurrency concurrency;
};

void *open_plugin(const char *name, int mode);
void *find_in_plugin(void *handle, const char *name);

class Interceptor {
public:
    Interceptor() {
        dl_iterate_phdr(add_image, &images);
        heap = definer_of("malloc_usable_size");
    }

    Concurrency scan_module(std::vector<Scanned> &done, Frees frees) {
        mark_with_dependencies(images, module(), &Image::of_module);
        return scan_marked(done, frees);
    }

    // A plugin may be unloaded, so it is not noted as done.
    void scan_plugin(const link_map &plugin) {
        Image *first = image_at(images, plugin.l_ld);
        if (!first || !*first->path) return;  // the program itself has no path
        mark_with_dependencies(images, module(), &Image::of_module);
        std::vector<Scanned> done;
        for (Image &image : images) {
            image.is_permanent = image.of_module || !*image.path || &image == heap || is_of_system(image);
            if (image.is_permanent) done.push_back({image.dynamic, Frees::intercepted});
        }
        mark_with_dependencies(images, *first, &Image::of_module);
        scan_marked(done, Frees::intercepted);
    }

private:
    Image &module() { return *image_at(images, reinterpret_cast<void *>(add_image)); }

    Concurrency scan_marked(std::vector<Scanned> &done, Frees frees) {
        Concurrency most = Concurrency::none;
        for (const Image &image : images) {
            if (!image.of_module || &image == heap || is_of_system(image)) continue;
            auto serves = [&](const Scanned &each) { return each.dynamic == image.dynamic && each.frees >= frees; };
            auto known = std::find_if(done.begin(), done.end(), serves);
            if (known == done.end()) {
                Scanned found{image.dynamic, frees, Concurrency::none};
                // The first relocations name no symbol.
                Size first = image.number(DT_RELACOUNT), step = sizeof(Elf64_Rela);
                scan(image, DT_RELA, first, image.number(DT_RELASZ) / step, found, &image == &module());
                scan(image, DT_JMPREL, 0, image.number(DT_PLTRELSZ) / step, found, &image == &module());
                known = done.insert(known, found);
            }
            if (!is_standard_library(image)) most = std::max(most, known->concurrency);
        }
        return most;
    }

    [[gnu::no_sanitize_address]] void scan(const Image &image, Elf64_Sxword table, size_t first, size_t end,
                                           Scanned &found, bool is_module) {
        auto *relocations = image.table<Elf64_Rela>(table);
        auto *symbols = image.table<Elf64_Sym>(DT_SYMTAB);
        auto *names = image.table<char>(DT_STRTAB);
        // Most of a large library's 100,000 entries are for its own symbols, whose names take long to fetch.
        bool may_have_own = any_hooked_name([&](const char *name) { return image.may_define(name); });
        size_t end_of_symbols = may_have_own ? SIZE_MAX : image.first_hashed_symbol();
        size_t passed = 0;  // a symbol's entries are next to each other
        for (size_t at = first; at < end; ++at) {
            size_t index = ELF64_R_SYM(relocations[at].r_info);
            if (index == passed || index >= end_of_symbols) continue;
            const Elf64_Sym &symbol = symbols[index];
            const char *name = names + symbol.st_name;
            if (symbol.st_shndx == SHN_UNDEF && found.concurrency != Concurrency::threads)
                found.concurrency = std::max(found.concurrency, concurrency_of(name, is_module));
            if (found.frees != Frees::intercepted || !is_hooked(name, symbol.st_shndx == SHN_UNDEF)) {
                passed = index;
                continue;
            }
            std::optional<Freeing> freeing = freeing_of(name);
            Address place = image.base + relocations[at].r_offset;
            void *replacement = replacement_for(name);
            if (!(freeing || replacement) || !image.writable.holds(place) || place % alignof(Address)) continue;
            if (freeing && name[0] != '_' && is_standard_library(image)) continue;  // its operator delete ends in this `free`
            void *target = *reinterpret_cast<void **>(place);
            Address address = reinterpret_cast<Address>(target);
            // Under lazy binding, an entry leads to a stub until its first call. That call would overwrite the hook.
            if (table == DT_JMPREL && image.whole.holds(address) && address != image.base + symbol.st_value)
                target = dlsym(RTLD_DEFAULT, name);
            // A variable such as `void (*release)(void *) = free` may have been given another allocator's since.
            bool is_variable = table == DT_RELA && !image.relro.holds(place);
            const Image *definer = image_at(images, target);
            // Before 2.34, glibc has a longjmp in two of its libraries.
            bool is_jump = std::strstr(name, "longjmp") && definer && is_of_system(*definer);
            if (!target || ((is_variable || replacement) && !is_jump && target != dlsym(RTLD_DEFAULT, name))) continue;
            // A free that was put off must not outlast the code that does it.
            if (definer && !definer->is_permanent) continue;
            if (freeing) replacement = hook_for(last_in_chain(name, target), *freeing);
            if (auto hook = reinterpret_cast<Address>(replacement); hook != address) overwrite(image, place, hook);
        }
    }

    static void *replacement_for(const char *name) {
        if (!std::strcmp(name, "dlopen")) return reinterpret_cast<void *>(open_plugin);
        if (!std::strcmp(name, "pthread_create")) return reinterpret_cast<void *>(start_thread);
        if (!std::strcmp(name, "pthread_join")) return reinterpret_cast<void *>(join_thread);
        if (!std::strcmp(name, "pthread_cond_destroy")) return reinterpret_cast<void *>(destroy_condition);
        if (!std::strcmp(name, "__assert_fail")) return reinterpret_cast<void *>(fail_library_assertion);
        if (is_blocking(name)) return hook_for_blocking(name);
        if (std::strstr(name, "longjmp")) return hook_for_jump();
        return std::strcmp(name, "dlsym") ? nullptr : reinterpret_cast<void *>(find_in_plugin);
    }

    // The standard library's other forms of delete only call the plain one, and would meet a second hook on the way.
    void *last_in_chain(const char *name, void *target) {
        const Image *definer = image_at(images, target);
        if (name[0] != '_' || !definer || !is_standard_library(*definer)) return target;
        return dlsym(RTLD_DEFAULT, std::strstr(name, "align_val_t") ? "_ZdlPvSt11align_val_t" : "_ZdlPv");
    }

    std::optional<Freeing> freeing_of(const char *name) {
        if (starts_with(name, "_Zd")) {
            if (name[std::strlen("_ZdlPv")] == 'm') return Freeing::with_size;
            // The standard library's other forms call the plain one, which a program may have replaced.
            return deletes_by_free(name) && deletes_by_free("_ZdlPv") ? Freeing::by_malloc : Freeing::of_unknown;
        }
        if (!std::strcmp(name, "free")) return definer_of(name) == heap ? Freeing::by_malloc : Freeing::of_unknown;
        if (!starts_with(name, "realloc") || definer_of("realloc") != heap) return {};
        return std::strcmp(name, "realloc") ? Freeing::by_reallocarray : Freeing::by_realloc;
    }

    bool deletes_by_free(const char *name) {
        const Image *definer = definer_of(name);
        if (!definer || definer == heap) return definer;
        return (is_standard_library(*definer) || is_of_system(*definer)) && definer_of("free") == heap;
    }

    const Image *definer_of(const char *name) { return image_at(images, dlsym(RTLD_DEFAULT, name)); }

    Images images;
    const Image *heap;  // defines the malloc that can tell the size of a block
};

// ---- Plugins ----

// Set once, before any hook is. The module's own entries for these lead to the hooks.
decltype(&dlopen) real_dlopen;
decltype(&dlsym) real_dlsym;
thread_local void *latest_plugin;  // in which a library may look up thousands of names

[[gnu::noinline]] void *watch_plugin(void *handle) {
    link_map *map;
    if (!handle || handle == latest_plugin || dlinfo(latest_plugin = handle, RTLD_DI_LINKMAP, &map)) return handle;
    Interceptor().scan_plugin(*map);
    dlerror();
    return handle;
}

// Where the loader searches depends on who calls it, so only a tail call will do for a name that is no plain path.
// That plugin is watched from its first lookup.
BINDSMITH_WITH_TAIL_CALLS void *open_plugin(const char *name, int mode) {
    latest_plugin = nullptr;
    bool is_path = name && std::strchr(name, '/') && !std::strchr(name, '$');
    if (is_path && !(mode & RTLD_NOLOAD)) return watch_plugin(real_dlopen(name, mode));
    BINDSMITH_TAIL_CALL return real_dlopen(name, mode);
}

BINDSMITH_WITH_TAIL_CALLS void *find_in_plugin(void *handle, const char *name) {
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT) watch_plugin(handle);
    BINDSMITH_TAIL_CALL return real_dlsym(handle, name);
}

}  // namespace
}  // namespace bindsmith::interception

bindsmith::Concurrency bindsmith::scan_libraries(void *&shared, Frees frees) {
    using namespace interception;
    if (!real_dlopen) {
        auto find = [](auto &real, const char *name) {
            real = reinterpret_cast<std::remove_reference_t<decltype(real)>>(dlsym(RTLD_DEFAULT, name));
        };
        find(real_dlopen, "dlopen"), find(real_dlsym, "dlsym");
        find(real_pthread_create, "pthread_create"), find(real_pthread_join, "pthread_join");
        find(real_pthread_cond_destroy, "pthread_cond_destroy");
    }
    if (!shared) shared = new std::vector<Scanned>;
    return Interceptor().scan_module(*static_cast<std::vector<Scanned> *>(shared), frees);
}
