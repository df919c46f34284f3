# Intrusive pointers. Each crosses as its target, whose class must be listed under the preset's `counted`.
containers:
  boost_intrusive_ptr:
    shape: pointer
    templates: boost::intrusive_ptr
    at: self.get()
    make: $Self($value)

  c10_intrusive_ptr:
    shape: pointer
    templates: c10::intrusive_ptr
    at: self.get()
    make: "$value ? $Self::reclaim_copy($value) : $Self()"
