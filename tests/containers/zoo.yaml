module: zoo
headers: zoo.hpp
namespaces: zoo
instantiate:
  IntVector: std::vector<int>
  DoubleVector: std::vector<double>
  BoolVector: std::vector<bool>
  StringVector: std::vector<std::string>
  PaddedVector: std::vector<zoo::Padded>
  ComplexVector: std::vector<std::complex<float>>
  TicketVector: std::vector<zoo::Ticket>
  OwnedPetVector: std::vector<std::unique_ptr<zoo::Pet>>
  PetDeque: std::deque<zoo::Pet *>
  ItemDeque: std::deque<zoo::Item>
  ItemList: std::list<zoo::Item>
  IntForwardList: std::forward_list<int>
  IntArray: std::array<int, 3>
  Bits: std::bitset<5>
  DoubleValarray: std::valarray<double>
  IntQueue: std::queue<int>
  IntStack: std::stack<int>
  IntHeap: std::priority_queue<int>
  IntSpan: std::span<int>
  ItemSpan: std::span<const zoo::Item>
  IntSet: std::set<int>
  StringHashSet: std::unordered_set<std::string>
  IntMultiset: std::multiset<int>
  IntStringMap: std::map<int, std::string>
  StringRowMap: std::unordered_map<std::string, std::vector<long>>
  IntMultimap: std::multimap<int, int>
  Entry: std::pair<std::string, zoo::Item>
  OptionalInt: std::optional<int>
  Text: std::basic_string<char16_t>
  TextView: std::string_view
  Number: std::variant<int, double>
