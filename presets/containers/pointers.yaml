# Classes that cross as the object that they point to.
containers:
  reference_wrapper:
    shape: pointer
    templates: std::reference_wrapper
    nullable: false
    at: std::addressof(self.get())
    make: $Self(*$value)

  boost_intrusive_ptr:
    shape: pointer
    templates: boost::intrusive_ptr
    counted: true
    at: self.get()
    make: $Self($value)

  c10_intrusive_ptr:
    shape: pointer
    templates: c10::intrusive_ptr
    counted: true
    at: self.get()
    make: "$value ? $Self::reclaim_copy($value) : $Self()"
