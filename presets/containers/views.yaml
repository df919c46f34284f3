# Views of elements that something else owns.
containers:
  span:
    shape: view
    templates: std::span
    length: $1
    data: self.data()
    make: $Self($data, $n)
    preconditions:
      first: $a <= self.size()
      last: $a <= self.size()
      subspan: $a <= self.size() && ($b == std::dynamic_extent || $b <= self.size() - $a)

  abseil_span:
    shape: view
    templates: absl::Span
    data: self.data()
    make: $Self($data, $n)
    preconditions:
      first: $a <= self.size()
      last: $a <= self.size()
      subspan: $a <= self.size()
      remove_prefix: $a <= self.size()
      remove_suffix: $a <= self.size()

  array_ref:
    shape: view
    templates: [c10::ArrayRef, c10::HeaderOnlyArrayRef, llvm::ArrayRef]
    element: const $0
    data: self.data()
    make: $Self($data, $n)
    lone: true
    preconditions:
      slice: $a <= self.size() && $b <= self.size() - $a

  list_ref:
    shape: view
    templates: c10::IListRef
    element: const $0
    size: "self.isNone() ? 0 : self.size()"
    at: $T(*std::next(self.begin(), $i))
    make: $Self(typename $Self::unboxed_type($data, $n))

  initializer_list:
    shape: view
    templates: std::initializer_list
    element: const $0
    data: self.begin()
    at: self.begin()[$i]
    make: bs::initializer<$Self>($data, $n)
