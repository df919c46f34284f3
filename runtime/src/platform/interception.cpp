// Points the free, realloc and operator delete entries of a module and its libraries at the watchpoints' hooks.
//
// A static library is part of the module, and so are its entries. No relocation type is read, so this is the same for
// every 64-bit processor.
#include <optional>

#include "platform/images.hpp"
#include "platform/watchpoints.hpp"

namespace bindsmith::interception {
namespace {

using namespace elf;

bool starts_with(const char *text, const char *prefix) { return !std::strncmp(text, prefix, std::strlen(prefix)); }

// The compiler links these to every module, whatever its preset binds.
bool is_of_toolchain(const char *library) {
    for (const char *prefix :
         {"ld-linux", "libc.so", "libm.so", "libdl.so", "libpthread.so", "librt.so", "libgcc_s.so", "libstdc++.so",
          "libc++", "libunwind.so", "libasan.so", "libubsan.so", "libtsan.so", "libclang_rt.", "libpython"})
        if (starts_with(library, prefix)) return true;
    return false;
}

class Interceptor {
public:
    Interceptor() {
        dl_iterate_phdr(add_image, &images);
        heap = definer_of("malloc_usable_size");
    }

    void intercept_all() {
        const Image &module = *image_at(images, reinterpret_cast<void *>(add_image));
        intercept(module);
        for (const Elf64_Dyn *entry = module.dynamic; entry->d_tag != DT_NULL; ++entry) {
            const char *needed =
                entry->d_tag == DT_NEEDED ? module.table<char>(DT_STRTAB) + entry->d_un.d_val : nullptr;
            if (!needed || is_of_toolchain(needed)) continue;
            for (const Image &image : images)
                if (image.is_named(needed) && &image != heap) intercept(image);
        }
    }

private:
    void intercept(const Image &image) {
        // The first relocations name no symbol.
        intercept(image, DT_RELA, image.number(DT_RELACOUNT), image.number(DT_RELASZ) / sizeof(Elf64_Rela));
        intercept(image, DT_JMPREL, 0, image.number(DT_PLTRELSZ) / sizeof(Elf64_Rela));
    }

    [[gnu::no_sanitize_address]] void intercept(const Image &image, Elf64_Sxword table, size_t first, size_t end) {
        auto *relocations = image.table<Elf64_Rela>(table);
        auto *symbols = image.table<Elf64_Sym>(DT_SYMTAB);
        auto *names = image.table<char>(DT_STRTAB);
        for (size_t at = first; at < end; ++at) {
            const Elf64_Sym &symbol = symbols[ELF64_R_SYM(relocations[at].r_info)];
            const char *name = names + symbol.st_name;
            std::optional<Freeing> freeing = freeing_of(name);
            Address place = image.base + relocations[at].r_offset;
            if (!freeing || !image.writable.holds(place) || place % alignof(Address)) continue;
            void *target = *reinterpret_cast<void **>(place);
            Address address = reinterpret_cast<Address>(target);
            // Under lazy binding, an entry leads to a stub until its first call. That call would overwrite the hook.
            if (table == DT_JMPREL && image.whole.holds(address) && address != image.base + symbol.st_value)
                target = dlsym(RTLD_DEFAULT, name);
            // A variable such as `void (*release)(void *) = free` may have been given another allocator's since.
            bool is_variable = table == DT_RELA && !image.relro.holds(place);
            if (!target || (is_variable && target != dlsym(RTLD_DEFAULT, name))) continue;
            overwrite(image, place, reinterpret_cast<Address>(hook_for(target, *freeing)));
        }
    }

    std::optional<Freeing> freeing_of(const char *name) {
        // The global operators delete and delete[]. An alignment or std::nothrow may follow; a placement form may not.
        if (name[0] == '_' && (starts_with(name, "_ZdlPv") || starts_with(name, "_ZdaPv"))) {
            const char *rest = name + std::strlen("_ZdlPv");
            bool has_size = *rest == 'm';
            rest += has_size;
            if (*rest && !starts_with(rest, "St11align_val_t") && std::strcmp(rest, "RKSt9nothrow_t")) return {};
            if (has_size) return Freeing::with_size;
            // The standard library's other forms call the plain one, which a program may have replaced.
            return deletes_by_free(name) && deletes_by_free("_ZdlPv") ? Freeing::by_malloc : Freeing::of_unknown;
        }
        if (name[0] == 'f' && !std::strcmp(name, "free"))
            return definer_of(name) == heap ? Freeing::by_malloc : Freeing::of_unknown;
        if (name[0] == 'r' && !std::strcmp(name, "realloc") && definer_of(name) == heap) return Freeing::by_realloc;
        return {};
    }

    bool deletes_by_free(const char *name) {
        const Image *definer = definer_of(name);
        if (!definer || definer == heap) return definer;
        const char *slash = std::strrchr(definer->path, '/');
        return is_of_toolchain(slash ? slash + 1 : definer->path) && definer_of("free") == heap;
    }

    const Image *definer_of(const char *name) { return image_at(images, dlsym(RTLD_DEFAULT, name)); }

    Images images;
    const Image *heap;  // defines the malloc that can tell the size of a block
};

}  // namespace
}  // namespace bindsmith::interception

void bindsmith::intercept_frees() { interception::Interceptor().intercept_all(); }
