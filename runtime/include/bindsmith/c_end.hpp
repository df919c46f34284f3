// Undoes c_begin.hpp.
}

#undef restrict
#undef _Alignas
#undef _Alignof
#undef _Bool
#undef _Noreturn
#undef _Static_assert
#undef _Thread_local
#undef catch
#undef class
#undef concept
#undef delete
#undef explicit
#undef export
#undef friend
#undef mutable
#undef namespace
#undef new
#undef operator
#undef private
#undef protected
#undef public
#undef requires
#undef template
#undef this
#undef try
#undef typeid
#undef typename
#undef using
#undef virtual
