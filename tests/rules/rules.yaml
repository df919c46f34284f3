module: ruled
headers: library.hpp
snake_case: true
skip:
  - shop::detail::*
  - shop::Shop::secret*
  - shop::Shop::open(const std::string &)
  - shop::IntBox::wipe
  - shop::nothing
instantiate:
  - shop::larger<int>
  - shop::larger<std::string>
  - shop::Box<double>
  - shop::size_of<double>
  - shop::Shop::convert<double>
  - shop::Anything::Anything(double)
rules:
  shop::Shop: {name: Store}
  shop::Shop::operator->*: {name: arrow}
  shop::Item::price: {readonly: true}
  shop::Item::tag: {returns: part}
  shop::Shop::discard: {destroys: item}
  shop::Shop::stock: {takes: item}
  shop::Shop::newTag: {returns: owned}
  shop::Shop::sample: {returns: static}
  shop::Shop::firstTag: {returns: copy}
  shop::Shop::remember: {keeps: tag}
  shop::Shop::priceOf: {nullable: 1}
  shop::describe: {returns: owned}
  shop::Mixin: {flatten: true}
  shop::Mixin::has: {nullable: item}
  shop::Concrete::fixed: {overridable: false}
  shop::Idea: {abstract: true}
  shop::Receipt: {requires: "!self.isNull()", hash: "self.isNull() ? 0 : self.read()"}
  shop::Receipt::read: {requires: "!self.isNull()"}
  shop::{isBlank,issue}: {nullable: receipt}
  shop::areaOf: {nullable: extent}
