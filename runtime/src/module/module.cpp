// Creates the module, its submodules and everything in them.
#include "module/module.hpp"
#include "lifetimes/forks.hpp"
#include "objects/pool.hpp"
#include "objects/throwables.hpp"

#include <string_view>

namespace bindsmith {

namespace {

void find_shared_state() {
    void *&shared_globals = shared_data("globals"), *&shared_graph = shared_data("graph");
    for (Size i = 0; i < std::size(small_ints); ++i) small_ints[i] = check(PyLong_FromLong(least_small_int + long(i)));
    if (!shared_graph) shared_graph = new Graph;
    graph = static_cast<Graph *>(shared_graph);
    globals = shared_globals ? static_cast<Globals *>(shared_globals) : new Globals;
    if (!importer) {
        importer = &find_this_thread(), importer_id = importer->id;
        if (is_main_thread()) importer_state = PyGILState_GetThisThreadState();
    }
    if (shared_globals) return;
    globals->exports = check(PyDict_New());
    create_metaclass();
    create_descriptor_types();
    join_collector();
    watch_forks();
    shared_globals = globals;
}

void scan_library(const Module &definition) {
    Frees frees = definition.watches_frees ? Frees::intercepted : Frees::left_alone;
    Concurrency found = scan_libraries(shared_data("libraries"), frees);
    if (definition.may_lock) found = std::max(found, Concurrency::locks);
    library.set_concurrency(found);
    globals->libraries.push_back(&library);
    globals->has_threads |= found == Concurrency::threads;
    globals->has_groups |= found != Concurrency::none;
}

// What a module's heirs take over.
struct Heritage {
    Throwables &throwables;
    Library &library;
    Object *&status_error;
};

Ref text_of(std::string_view text) {
    Object *made = check(PyUnicode_FromStringAndSize(text.data(), text.size()));
    PyUnicode_InternInPlace(&made);
    return Ref(made);
}

void *find_address(Object *table, Object *key) {
    Object *address = PyDict_GetItem(table, key);
    return address ? PyLong_AsVoidPtr(address) : nullptr;
}
void store_address(Object *table, Object *key, const void *address) {
    check(PyDict_SetItem(table, key, checked(PyLong_FromVoidPtr(const_cast<void *>(address)))));
}

// A module's variables are descriptors on its class, where dir() would not look.
Object *list_module(Object *self, Object *) {
    return catching([&] {
        Ref names = checked(PyDict_Keys(PyModule_GetDict(self)));
        Object *name, *member;
        for (Py_ssize_t position = 0; PyDict_Next(Py_TYPE(self)->tp_dict, &position, &name, &member);)
            if (Py_IS_TYPE(member, globals->static_property_type)) check(PyList_Append(names, name));
        return names.release();
    });
}

void add_variable(Object *module, const Property &property) {
    static PyMethodDef methods[] = {{"__dir__", list_module, METH_NOARGS, nullptr}, {}};
    PyType_Slot slots[] = {{Py_tp_methods, methods}, {}};
    if (PyModule_CheckExact(module))
        check(PyObject_SetAttrString(module, "__class__",
                                     make_type("bindsmith.module", 0, 0, slots, as_object(&PyModule_Type))));
    check(PyObject_SetAttrString(as_object(Py_TYPE(module)), property.name, make_static_property(property)));
}

Object *python_class(const Type &type) {
    return type.kind == Kind::object ? visible_class(static_cast<const Class &>(type)) : as_object(type.python);
}

// Nothing that an import makes is garbage, so collecting would only take time.
struct CollectorPause {
    bool was_enabled = PyGC_Disable();
    ~CollectorPause() {
        if (was_enabled) PyGC_Enable();
    }
};

class Builder {
public:
    Builder(const Module &definition, Object *module, Object *submodules)
        : definition(definition), module(module), submodules(submodules) {}

    void build() {
        for (const char *const *name = definition.imports; name && *name; ++name) inherit(*name);
        check_fingerprints();
        CollectorPause pause;
        for_each(&Shard::classes, [&](Class *type) {
            if (!(type->flags & Class::unnamed)) store_address(classes, text_of(type->path), type);
        });
        for_each(&Shard::enums,
                 [&](Enum *type) { type->imported_from ? import_type(*type) : create_enum(*type, name(type->path)); });
        for_each(&Shard::classes, [&](Class *type) { require(*type); });
        for_each(&Shard::classes, [&](Class *type) { publish(*type, type->flags & Class::unnamed); });
        for_each(&Shard::enums, [&](Enum *type) { publish(*type, false); });
        for (Class *type : created) complete_class(*type);
        for (Class *type : created)
            if (type->pointee) add_forwarders(*type);
        for (const Shard *const *shard = definition.shards; *shard; ++shard)
            for (const Scope *scope = (*shard)->scopes; scope && scope->path; ++scope) fill(*scope);
        for_each(&Shard::enums, [&](Enum *type) { export_enumerators(*type); });
        for (const Shard *const *shard = definition.shards; *shard; ++shard)
            for (const Alias *alias = (*shard)->aliases; alias && alias->path; ++alias)
                if (alias->type->python) place(alias->path, python_class(*alias->type), false);
        for (const Shard *const *shard = definition.shards; *shard; ++shard) add_templates((*shard)->instantiations);
        add_cxx_names(scope_at("cxx"));
        if (definition.error && !status_error) status_error = make_status_error(definition.error);
        if (definition.error) place(definition.error, status_error, true);
        static Heritage heritage{known_throwables, library, status_error};
        store_address(globals->exports, text_of(definition.name), &heritage);
        if (definition.extend) definition.extend(module);
    }

private:
    template <class Row, class Visit> void for_each(Row *const *Shard::*list, Visit visit) {
        for (const Shard *const *shard = definition.shards; *shard; ++shard)
            for (Row *const *row = (*shard)->*list; row && *row; ++row) visit(*row);
    }

    static std::string_view outer_path(std::string_view path) {
        return path.substr(0, path.rfind('.') + 1 ? path.rfind('.') : 0);
    }
    static std::string_view last_name(std::string_view path) { return path.substr(path.rfind('.') + 1); }
    static Ref export_key(const char *module, const char *path) {
        return checked(PyUnicode_FromFormat("%s.%s", module, path));
    }
    Class *class_at(std::string_view path) { return static_cast<Class *>(find_address(classes, text_of(path))); }

    void inherit(const char *name) {
        checked(PyImport_ImportModule(name));
        auto *heritage = static_cast<Heritage *>(find_address(globals->exports, text_of(name)));
        if (!heritage) return;
        known_throwables.insert(known_throwables.end(), heritage->throwables.begin(), heritage->throwables.end());
        library.inherit(heritage->library);
        if (!status_error) status_error = heritage->status_error;
    }

    template <class Row> void import_type(Row &row) {
        const char *origin = row.imported_from;
        auto *found = static_cast<Type *>(find_address(globals->exports, export_key(origin, row.path)));
        if (!found || found->kind != row.kind)
            fail(PyExc_ImportError,
                 "%s needs %s.%s, which that module does not share: build both again, with one bindsmith "
                 "and one pybind11",
                 definition.name, origin, row.path);
        row = static_cast<Row &>(*found);
        row.imported_from = origin;
    }

    Naming name(std::string_view path) {
        std::string_view space = outer_path(path);
        while (!space.empty() && class_at(space)) space = outer_path(space);
        return {checked(PyModule_GetNameObject(scope_at(space))), text_of(path.substr(space.size() + !space.empty())),
                text_of(last_name(path))};
    }

    void require(Class &type) {
        if (type.record) return;
        if (type.imported_from) return import_type(type);
        for (const Base *base = type.bases; base && base->type; ++base) require(*base->type);
        create_class(type, type.flags & Class::unnamed ? unscoped_naming(type.path) : name(type.path));
        created.push_back(&type);
    }

    // The class or module at a path. A missing module is created.
    Object *scope_at(std::string_view path) {
        if (path.empty()) return module;
        if (Class *type = class_at(path)) return require(*type), visible_class(*type);
        Ref full_name = checked(PyUnicode_FromFormat("%U.%U", module_name, text_of(path).get()));
        if (Object *known = PyDict_GetItem(submodules, full_name)) return known;
        Ref made = checked(PyModule_NewObject(full_name));
        check(PyDict_SetItem(submodules, full_name, made));
        check(PyDict_SetItem(PyImport_GetModuleDict(), full_name, made));
        place(path, made, true);
        return made;
    }

    static void put(Object *scope, Object *name, Object *value, bool replaces) {
        bool is_class = PyType_Check(scope);
        Object *members = is_class ? as_type(scope)->tp_dict : PyModule_GetDict(scope);
        if (replaces || !PyDict_GetItem(members, name)) check(PyDict_SetItem(members, name, value));
        if (is_class) PyType_Modified(as_type(scope));
    }
    void place(std::string_view path, Object *value, bool replaces) {
        put(scope_at(outer_path(path)), text_of(last_name(path)), value, replaces);
    }

    template <class Row> void publish(Row &row, bool is_unnamed) {
        if (row.imported_from) return;
        store_address(globals->exports, export_key(definition.name, row.path), static_cast<Type *>(&row));
        if (!is_unnamed) place(row.path, python_class(row), true);
    }

    void export_enumerators(const Enum &type) {
        if (type.flags & Enum::scoped || type.imported_from) return;
        Object *scope = scope_at(outer_path(type.path)), *name, *member;
        Ref members = attribute(as_object(type.python), "_member_map_");
        for (Py_ssize_t position = 0; PyDict_Next(members, &position, &name, &member);) put(scope, name, member, false);
    }

    void add_templates(const Instantiation *rows) {
        Ref made;
        for (const Instantiation *row = rows; row && row->path; ++row) {
            if (row == rows || std::strcmp(row->path, row[-1].path)) place(row->path, made = make_template(row->path), false);
            add_instantiation(made, row->key, visible_class(*row->type));
        }
    }

    void fill(const Scope &row) {
        Object *scope = scope_at(row.path);
        for (const Function *const *function = row.functions; function && *function; ++function)
            put(scope, text_of((*function)->name), make_function(**function, scope), true);
        for (const Property *property = row.properties; property && property->name; ++property)
            if (property->flags & Property::constant)
                put(scope, text_of(property->name), read_property(nullptr, *property), true);
            else add_variable(scope, *property);
    }

    const Module &definition;
    Object *module;
    Object *submodules;  // a dict by full name
    Ref classes = checked(PyDict_New());
    std::vector<Class *> created;  // bases first
};

}  // namespace

Naming unscoped_naming(const char *name) { return {Ref(Py_NewRef(module_name)), text_of(name), text_of(name)}; }

Object *create_module(const Module &definition) {
    try {
        find_shared_state();
        find_watch_table(shared_data("watchpoints"), globals->has_pending_work);
        prepare_containers();
    } catch (const PythonError &error) {
        return error.restore(), nullptr;
    }
    // C++ has one copy of each class and variable, so a module that has left sys.modules comes back as the same object.
    static Object *built, *built_submodules;
    return catching([&] {
        if (built) {
            check(PyDict_Update(PyImport_GetModuleDict(), built_submodules));
            return Py_NewRef(built);
        }
        // A size of -1 would have Python copy the module's dict instead of asking again.
        auto *row = new PyModuleDef{PyModuleDef_HEAD_INIT, definition.name, definition.doc, 0, {}, {}, {}, {}, {}};
        Ref module = checked(PyModule_Create(row)), submodules = checked(PyDict_New());
        module_name = check(PyModule_GetNameObject(module));
#ifdef Py_GIL_DISABLED
        check(PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED));
#endif
        scan_library(definition);
        Builder(definition, module, submodules).build();
        built = Py_NewRef(module);
        built_submodules = submodules.release();
        return module.release();
    });
}

}  // namespace bindsmith
