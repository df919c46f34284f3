// Makes a library's `step`, `gamma` or `error` its own, and not the C library's.
//
// The dynamic loader looks for a symbol in the interpreter and its libraries first, and only then in those of a module.
// A program linked to the same libraries would have it the other way round. So when the module is loaded, each such
// reference, in it and in its libraries, is pointed at the definition that the program would get.
#include "platform/images.hpp"

namespace bindsmith::own_symbols {
namespace {

using namespace elf;

void mark_with_dependencies(Images &images, Image &image, bool Image::*mark) {
    image.*mark = true;
    for (const Elf64_Dyn *entry = image.dynamic; entry && entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag != DT_NEEDED) continue;
        const char *needed = image.table<char>(DT_STRTAB) + entry->d_un.d_val;
        for (Image &other : images) {
            if (!other.is_named(needed)) continue;
            if (!(other.*mark)) mark_with_dependencies(images, other, mark);
            break;
        }
    }
}

class Rebinder {
public:
    Rebinder() {
        dl_iterate_phdr(add_image, &images);
        Image &module = *image_at(images, reinterpret_cast<void *>(add_image));
        module_path = module.path;
        mark_with_dependencies(images, images.front(), &Image::of_interpreter);
        mark_with_dependencies(images, module, &Image::of_module);
        // Not the executable, nor what LD_PRELOAD adds: those replace a symbol on purpose.
        for (Image &image : images)
            if (image.of_interpreter && &image != &images.front()) interpreters.push_back(image.whole);
    }

    void rebind_all() {
        for (const Image &image : images) {
            if (!image.of_module || image.of_interpreter) continue;
            // The first relocations name no symbol.
            rebind(image, DT_RELA, image.number(DT_RELACOUNT), image.number(DT_RELASZ) / sizeof(Elf64_Rela));
            rebind(image, DT_JMPREL, 0, image.number(DT_PLTRELSZ) / sizeof(Elf64_Rela));
        }
    }

private:
    [[gnu::no_sanitize_address]] void rebind(const Image &image, Elf64_Sxword table, size_t first, size_t end) {
        auto *relocations = image.table<Elf64_Rela>(table);
        auto *symbols = image.table<Elf64_Sym>(DT_SYMTAB);
        auto *versions = image.table<Elf64_Versym>(DT_VERSYM);
        auto *names = image.table<char>(DT_STRTAB);
        for (size_t at = first; at < end; ++at) {
            size_t index = ELF64_R_SYM(relocations[at].r_info);
            // A reference that is meant for the C library asks for one of its versions.
            if (!index || (versions && versions[index] > VER_NDX_GLOBAL)) continue;
            Address place = image.base + relocations[at].r_offset, addend = relocations[at].r_addend;
            if (!image.writable.holds(place) || place % alignof(Address)) continue;
            if (!is_interpreters(*reinterpret_cast<Address *>(place) - addend)) continue;
            if (ELF64_ST_TYPE(symbols[index].st_info) == STT_TLS) continue;
            if (void *own = own_definition(names + symbols[index].st_name))
                overwrite(image, place, reinterpret_cast<Address>(own) + addend);
        }
    }

    bool is_interpreters(Address address) const {
        for (const Range &range : interpreters)
            if (range.holds(address)) return true;
        return false;
    }

    void *own_definition(const char *name) {
        // The process must have one C++ runtime and one Python.
        if (name[0] == '_' || (name[0] == 'P' && name[1] == 'y')) return nullptr;
        if (!handle && !(handle = dlopen(module_path, RTLD_NOW | RTLD_NOLOAD))) return nullptr;
        void *definition = dlsym(handle, name);
        Image *definer = image_at(images, definition);
        // It must have one heap too, so a library that replaces malloc is left as it is.
        if (!definer || definer->of_interpreter || definer == image_at(images, dlsym(handle, "malloc"))) return nullptr;
        return definition;
    }

    Images images;
    std::vector<Range> interpreters;
    const char *module_path;
    void *handle = nullptr;  // stays open, since Python never unloads a module
};

// Before the constructors of the module's variables.
[[gnu::constructor(101)]] void rebind_on_load() { Rebinder().rebind_all(); }

}  // namespace
}  // namespace bindsmith::own_symbols
