# Sequences that own their elements. docs/containers.md explains the keys.
containers:
  vector:
    shape: sequence
    templates: [std::vector, absl::InlinedVector, c10::SmallVector, llvm::SmallVector]
    data: self.data()
    make: $Self($data, $data + $n)
    append: self.push_back($value)
    pop: self.pop_back()
    reserve: self.reserve($n)
    resize: self.resize($n)
    preconditions:
      pop_back_val: self.size() > 0
      pop_back_n: $a <= self.size()
      truncate: $a <= self.size()
      set_size: $a <= self.size()

  bit_vector:
    shape: sequence
    templates: std::vector
    first_argument: bool
    set: self[$i] = $value
    append: self.push_back($value)
    pop: self.pop_back()
    reserve: self.reserve($n)

  array:
    shape: sequence
    templates: std::array
    length: $1
    data: self.data()

  valarray:
    shape: sequence
    templates: std::valarray
    data: "self.size() ? &self[0] : nullptr"
    make: $Self($data, $n)
    own: resize
    preconditions:
      min: self.size() > 0
      max: self.size() > 0
      sum: self.size() > 0

  bitset:
    shape: sequence
    templates: std::bitset
    element: bool
    length: $0
    at: self.test($i)
    set: self.set($i, $value)
    own: count

  deque:
    shape: sequence
    templates: std::deque
    append: self.push_back($value)
    pop: self.pop_back()
    insert: self.insert(self.begin() + $i, $value)
    erase: self.erase(self.begin() + $i, self.begin() + $i + $n)
    preconditions:
      pop_front: self.size() > 0

  list:
    shape: sequence
    templates: std::list
    each: self
    at: "*($i < self.size() / 2 ? std::next(self.begin(), $i) : std::prev(self.end(), self.size() - $i))"
    append: self.push_back($value)
    pop: self.pop_back()
    insert: self.insert(std::next(self.begin(), $i), $value)
    erase: self.erase(std::next(self.begin(), $i), std::next(self.begin(), $i + $n))
    preconditions:
      pop_front: self.size() > 0

  forward_list:
    shape: sequence
    templates: std::forward_list
    size: std::distance(self.begin(), self.end())
    each: self
    at: "*std::next(self.begin(), $i)"
    make: $Self(std::make_move_iterator($data), std::make_move_iterator($data + $n))
    insert: self.insert_after(std::next(self.before_begin(), $i), $value)
    erase: self.erase_after(std::next(self.before_begin(), $i), std::next(self.begin(), $i + $n))
    preconditions:
      pop_front: "!self.empty()"

  queue:
    shape: sequence
    templates: [std::queue, std::stack]
    at: "*std::next(bs::underlying(self).begin(), $i)"
    append: self.push($value)
    pop: bs::underlying(self).pop_back()
    own: pop
    preconditions:
      pop: self.size() > 0
      top: self.size() > 0

  # Its elements are read-only and come in the heap's order, with the top first.
  priority_queue:
    shape: sequence
    templates: std::priority_queue
    element: const $0
    at: bs::underlying(self)[$i]
    append: self.push($value)
    preconditions:
      pop: self.size() > 0
      top: self.size() > 0

  boxed_list:
    shape: sequence
    templates: c10::List
    at: $T(self.get($i))
    set: self.set($i, $value)
    append: self.push_back($value)
    pop: self.pop_back()
    reserve: self.reserve($n)
