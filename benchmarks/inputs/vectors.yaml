module: vectors
headers: vectors.hpp
skip: vectors::stock
instantiate:
  IntVector: std::vector<int>
