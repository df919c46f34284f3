// Undoes c_begin.hpp.
}

#undef restrict
#undef _Bool
#undef _Noreturn
#undef _Static_assert
#undef catch
#undef class
#undef delete
#undef friend
#undef namespace
#undef new
#undef operator
#undef private
#undef protected
#undef public
#undef template
#undef this
#undef try
#undef typename
#undef using
#undef virtual
