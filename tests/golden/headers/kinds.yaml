instantiate:
  IntStack: lib::Stack<int>
containers:
  stack:
    shape: sequence
    templates: lib::Stack
    append: self.push($value)
    pop: self.drop()
    limit: "8"
    preconditions: {drop: self.size() > 0}
