containers:
  set:
    shape: set
    templates:
      - std::set
      - std::unordered_set
      - absl::flat_hash_set
      - absl::node_hash_set
      - absl::btree_set
      - ska::flat_hash_set
    count: self.count($key)
    insert: self.insert($key)
    erase: self.erase($key)
    preconditions:
      bucket_size: $a < self.bucket_count()

  multiset:
    shape: set
    templates: [std::multiset, std::unordered_multiset]
    multiple: true
    count: self.count($key)
    insert: self.insert($key)
    erase: self.erase($key)
    preconditions:
      bucket_size: $a < self.bucket_count()

  map:
    shape: map
    templates:
      - std::map
      - std::unordered_map
      - absl::flat_hash_map
      - absl::node_hash_map
      - absl::btree_map
      - ska::flat_hash_map
    count: self.count($key)
    insert: self.emplace($key, $value)
    erase: self.erase($key)
    preconditions:
      bucket_size: $a < self.bucket_count()

  multimap:
    shape: map
    templates: [std::multimap, std::unordered_multimap]
    multiple: true
    count: self.count($key)
    matches: self.equal_range($key)
    insert: self.emplace($key, $value)
    erase: self.erase($key)
    preconditions:
      bucket_size: $a < self.bucket_count()

  boxed_map:
    shape: map
    templates: c10::Dict
    entry_key: entry.key()
    entry_value: entry.value()
    count: self.contains($key)
    insert: self.insert_or_assign($key, $value)
    erase: self.erase($key)
